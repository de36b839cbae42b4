"""An environment from `make_env` behaves as one from `gymnasium.make`."""

import copy
import os
import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import pytest
import stable_baselines3
import toy_robots
from gymnasium import spaces
from stable_baselines3.common.vec_env import DummyVecEnv

from actionscape import PPO, landscape, make_env
from actionscape.control.env import ControlledEnv
from actionscape.errors import InputError

PD = {"mode": "position", "gains": {"kp": 1, "kd": 0.05}}
COPIERS = {"deepcopy": copy.deepcopy, "pickle": lambda env: pickle.loads(pickle.dumps(env))}


def play(env, steps, seed=0):
    """Observations, rewards and ends under random actions, through unseeded resets."""
    env.action_space.seed(seed)
    seen = []
    for _ in range(steps):
        observation, *rest, _ = env.step(env.action_space.sample())
        seen.append([*observation, *rest])
        if any(rest[1:]):
            env.reset()
    return np.array(seen)


def python(script, **variables):
    environment = {key: value for key, value in os.environ.items() if key not in ("MUJOCO_GL", "DISPLAY")}
    return subprocess.run([sys.executable, "-c", script], env=environment | variables, capture_output=True, text=True)


@pytest.mark.parametrize("copier", COPIERS)
@pytest.mark.parametrize(
    ("task", "arguments"),
    [
        *[(task, PD) for task in ("pendulum", "reacher", "reacher-easy", "finger-spin", "walker-walk", "Hopper-v5")],
        ("joint-reacher", {"mode": "ideal_position"}),
        ("cartpole", {"mode": "native"}),
        ("Ant-v5", PD | {"rate": "physics"}),
        ("finger-turn_easy", PD | {"rate": "physics"}),
        ("Wheels-v0", {"chance": "np_random"}),
    ],
)
@pytest.mark.slow
def test_a_copy_carries_on_as_the_original_does(task, arguments, copier):
    env = make_env(task, **arguments)
    unused = COPIERS[copier](env)
    for one in (env, unused):
        one.reset(seed=3)
    np.testing.assert_array_equal(play(unused, 7), play(env, 7))
    twin = COPIERS[copier](env)
    np.testing.assert_array_equal(play(twin, 60), play(env, 60))
    for one in (env, twin):
        one.reset()
    np.testing.assert_array_equal(play(twin, 3), play(env, 3))


def test_a_pickled_environment_of_ones_own_carries_on_in_another_process():
    env = make_env(f"{toy_robots.__file__}:Wheels-v0", **PD)
    env.reset(seed=0)
    play(env, 5)
    Path("env.pkl").write_bytes(pickle.dumps(env))
    script = "import pickle; print(pickle.load(open('env.pkl', 'rb')).step([1, 0])[1])"
    assert float(python(script).stdout) == env.step([1, 0])[1]


def test_what_cannot_be_pickled_is_built_anew_or_refused():
    env = make_env("WheelsComposed-v0", **PD)
    twin = copy.deepcopy(env)
    for one in (env, twin):
        one.reset(seed=0)
    np.testing.assert_array_equal(play(twin, 3), play(env, 3))
    with pytest.raises(InputError, match="only before it is used"):
        copy.deepcopy(env)


def swing(env):
    env.unwrapped.state = np.array([1.0, -2.0])


def push(env):
    env.unwrapped.model.dof_damping[:] = 3
    env.unwrapped.set_state(env.unwrapped.data.qpos + 0.01, env.unwrapped.data.qvel + 1)


def push_physics(env):
    physics = env.unwrapped.physics
    physics.model.opt.gravity[2], physics.data.qvel[:] = -3, 1
    physics.forward()


@pytest.mark.parametrize(
    ("task", "upstream", "edit"),
    [
        ("pendulum", "Pendulum-v1", swing),
        ("Pendulum-v1", "Pendulum-v1", lambda env: env.set_wrapper_attr("g", 3.0)),
        ("reacher", "Reacher-v5", push),
        ("Hopper-v5", "Hopper-v5", push),
        ("walker-walk", "dm_control/walker-walk-v0", push_physics),
    ],
)
def test_the_upstream_environment_can_be_read_and_changed(task, upstream, edit):
    ours, theirs = make_env(task, "native"), gymnasium.wrappers.FlattenObservation(gymnasium.make(upstream))
    assert gymnasium.Wrapper(ours).get_wrapper_attr("dt") == theirs.unwrapped.dt
    assert not ours.has_wrapper_attr("nothing")
    seen = []
    for env in (ours, theirs):
        env.reset(seed=0)
        action = np.full(env.action_space.shape, 0.5, np.float32)
        env.step(action)
        edit(env)
        seen.append([env.step(action)[0] for _ in range(4)])
    np.testing.assert_allclose(*seen, rtol=1e-5, atol=1e-6)


def test_a_law_sees_a_state_that_was_set():
    env = make_env("Wheels-v0", **PD)
    env.reset(seed=0)
    env.unwrapped.set_state(np.array([0.5, -1]), np.zeros(2))
    env.step([0, 0])
    np.testing.assert_allclose(env.unwrapped.data.ctrl, [-0.5, 1])


def test_looking_at_a_built_in_task_does_not_change_its_training():
    def weights(look):
        env = make_env("reacher")
        if look:
            assert env.unwrapped.model.nu == 2
        return PPO("MlpPolicy", env, n_steps=128, n_epochs=1, seed=0).learn(128).policy.parameters_to_vector()

    np.testing.assert_array_equal(weights(True), weights(False))


def test_a_constant_of_a_built_in_task_cannot_be_set():
    with pytest.raises(InputError, match="name Pendulum-v1"):
        make_env("pendulum").unwrapped.g = 3.0


@pytest.mark.parametrize("task", ["reacher", "Wheels-v0"])
def test_the_analyses_get_the_robot_as_it_was_changed(task):
    env = make_env(task)
    env.unwrapped.model.dof_damping[:], env.unwrapped.model.opt.viscosity = 3, 0.5
    if task == "Wheels-v0":
        env.unwrapped.bonus = 7.0
    envs = env, ControlledEnv(env.setup), make_env(task)
    edited, analysed, untouched = ((one.reset(seed=0), play(one, 5))[1] for one in envs)
    np.testing.assert_array_equal(analysed, edited)
    assert not np.allclose(untouched, edited)


def test_the_analyses_tell_environments_apart_by_their_edits():
    envs = [make_env("Wheels-v0") for _ in range(2)]
    model = stable_baselines3.PPO("MlpPolicy", DummyVecEnv([lambda env=env: env for env in envs]))
    envs[0].model.opt.viscosity = envs[1].model.opt.viscosity = 1
    assert np.isfinite(landscape(model, grid=3, samples=50, progress=False)["return"]).all()
    envs[1].model.opt.viscosity = 2
    with pytest.raises(InputError, match="differ"):
        landscape(model, grid=3, samples=50, progress=False)


@pytest.mark.parametrize("task", ["pendulum", "Pendulum-v1"])
def test_reset_takes_the_upstream_options(task):
    asked = {"seed": 1, "options": {"x_init": 0.2, "y_init": 0.1}}
    np.testing.assert_allclose(
        make_env(task, "native").reset(**asked)[0], gymnasium.make("Pendulum-v1").reset(**asked)[0]
    )


@pytest.mark.slow
def test_without_a_display_tasks_run_and_the_choice_of_renderer_is_left_alone():
    script = """
import os, actionscape
for task in ("finger-spin", "Hopper-v5"):
    env = actionscape.make_env(task)
    env.reset()
    env.step(env.action_space.sample())
import mujoco
print(os.getenv("MUJOCO_GL"), hasattr(mujoco, "GLContext"))
"""
    done = python(script)
    assert done.stdout.split() == ["None", "True"]
    assert "GLFW" not in done.stderr


@pytest.mark.slow
def test_frames_are_those_of_the_upstream_environment():
    script = """
import copy, gymnasium, mujoco, numpy as np, actionscape
mujoco.GLContext(8, 8).make_current()
print("can draw", flush=True)
size = {"width": 64, "height": 64}
for task, name, kwargs in [
    ("reacher", "Reacher-v5", size),
    ("Hopper-v5", "Hopper-v5", size),
    ("reacher-easy", "dm_control/reacher-easy-v0", {"render_kwargs": size}),
]:
    frames = []
    for make in (lambda **k: actionscape.make_env(task, **k), lambda **k: gymnasium.make(name, **k)):
        env = make(render_mode="rgb_array", **kwargs)
        env.reset(seed=0)
        first = env.render().astype(int)
        for _ in range(10):
            env.step(np.ones(env.action_space.shape, np.float32))
        frames.append(env.render().astype(int))
        copy.deepcopy(env)
        env.close()
    print(np.abs(frames[0] - frames[1]).sum() < 0.2 * np.abs(frames[1] - first).sum())
"""
    done = python(script, MUJOCO_GL="egl")
    if not done.stdout:
        pytest.skip("there is no EGL here")
    assert done.stdout.split()[2:] == ["True"] * 3, done.stderr


class Strict(gymnasium.Env):
    observation_space = spaces.Box(0, 1, (1,))
    received = []

    def __init__(self, space):
        self.action_space = space

    def reset(self, *, seed=None, options=None):
        return np.zeros(1, np.float32), {}

    def step(self, action):
        assert self.action_space.contains(action)
        self.received.extend(np.ravel(action))
        return np.zeros(1, np.float32), 0.0, False, False, {}


gymnasium.register("Strict-v0", Strict, max_episode_steps=16)


@pytest.mark.parametrize(
    ("space", "ends"),
    [
        (spaces.Box(-0.1, 0.1, (2, 1), np.float64), (-0.1, 0.1)),
        (spaces.Discrete(3, start=-1), (-1, 1)),
        (spaces.MultiDiscrete([2, 3], start=[5, 6]), (5, 8)),
    ],
)
def test_actions_fill_their_space_and_never_leave_it(space, ends):
    model = stable_baselines3.PPO("MlpPolicy", make_env("Strict-v0", "native", space=space), n_steps=64, seed=0)
    uses = [lambda: model.learn(64), lambda: landscape(model, grid=3, samples=64, progress=False)]
    for use in uses[: 1 if isinstance(space, spaces.MultiDiscrete) else 2]:
        Strict.received.clear()
        use()
        assert (min(Strict.received), max(Strict.received)) == ends


@pytest.mark.slow
def test_the_analyses_get_edits_made_in_place_and_deep_inside():
    def centre(model, env):
        return landscape(model, env, grid=3, samples=100, progress=False)["return"][1, 1]

    def lean(env):
        env.unwrapped.init_qpos[2] = 0.15
        return env

    def slow(env):
        env.unwrapped.task._move_speed = 0
        return env

    for task, edit in (("Hopper-v5", lean), ("walker-run", slow)):
        make = partial(make_env, task, "native", max_episode_steps=20)
        model = stable_baselines3.PPO("MlpPolicy", make(), seed=0)
        each_edited = centre(model, lambda: gymnasium.Wrapper(edit(make())))  # noqa: B023
        assert centre(model, edit(make())) == pytest.approx(each_edited)
        assert centre(model, make()) != pytest.approx(each_edited, rel=0.05)
    with pytest.raises(AttributeError, match="task is fixed in the built-in task walker-walk"):
        slow(make_env("walker-walk"))


def test_a_generator_that_is_assigned_draws_the_starts():
    ours, theirs = make_env("Hopper-v5"), gymnasium.make("Hopper-v5")
    ours.unwrapped.np_random, theirs.unwrapped.np_random = np.random.default_rng(0), np.random.default_rng(0)
    np.testing.assert_allclose(ours.reset()[0], theirs.reset()[0], rtol=1e-6)
