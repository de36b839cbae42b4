"""The tasks for any robot: their episodes, their settings, and a task of a user's own."""

import copy

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from setups import ARM, QUADRUPED, planned

from actionscape import RobotTask, make_env
from actionscape.errors import InputError


def test_a_walker_stands_on_an_added_floor_and_a_fall_ends_its_episode():
    def episode(mode):
        env, over, steps = make_env("walk", mode, robot=QUADRUPED), False, 0
        env.reset(seed=1)
        while not over:
            *_, terminated, truncated, info = env.step(np.zeros(12))
            over, steps = terminated or truncated, steps + 1
        return steps < 100, terminated, info["is_success"]

    assert episode("position") == (False, False, False)
    assert episode("torque") == (True, True, False)


def test_a_walker_that_moves_as_commanded_succeeds_whichever_way_it_faces():
    env = make_env("walk", "position", robot=QUADRUPED, gait=0)
    env.reset(seed=1)
    task, base = env.task, env.task.joint(0)
    forwards, sideways, turn = task.command[0] * task.scale
    # Facing along y.
    base.qpos[0, 3:], base.qvel[0] = [0.5**0.5, 0, 0, 0.5**0.5], [-sideways, forwards, 0, 0, 0, turn]
    env.simulator.refresh()
    assert task.reward()[0] > 0.98 and task.success()[0]
    base.qvel[0] *= -1
    assert task.reward()[0] < 0.6 and not task.success()[0]


@pytest.mark.parametrize(("key", "commanded"), [("turn", [True, True, False]), ("speed", [False, False, True])])
def test_a_walker_can_be_spared_a_kind_of_command(key, commanded):
    env = make_env("walk", "position", robot=QUADRUPED, **{key: 0})
    env.reset(seed=1)
    assert list(env.task.command[0] != 0) == commanded and 0 < env.step(np.zeros(12))[1] < 1
    with pytest.raises(InputError, match="cannot be negative"):
        make_env("walk", robot=QUADRUPED, **{key: -1})


@pytest.mark.filterwarnings("ignore:.*(infinity|render modes|spec|symmetric)")
@pytest.mark.parametrize(("task", "robot"), [("reach", ARM), ("walk", QUADRUPED)])
def test_an_environment_passes_the_checker_copies_mid_episode_and_starts_alike_under_each_mode(task, robot):
    env = make_env(task, "delta_target", robot=robot, smoothing=0.05, delay=0.04)
    check_env(env, skip_render_check=True)
    first = env.reset(seed=3)[0]
    np.testing.assert_array_equal(make_env(task, robot=robot).reset(seed=3)[0], first[: -env.action_space.shape[0]])
    action = np.full(env.action_space.shape, 0.3)
    for _ in range(5):
        env.step(action)
    twin = copy.deepcopy(env)
    for _ in range(5):
        ours, theirs = env.step(-action), twin.step(-action)
        np.testing.assert_allclose(np.r_[ours[:2]], np.r_[theirs[:2]], atol=1e-5)
    np.testing.assert_array_equal(env.reset()[0], twin.reset()[0])


class Late(RobotTask):
    """It reads a field only now and then."""

    bonus = 1.0

    def observation(self):
        return [self.position]

    def reward(self):
        return self.bonus * self.body("palm").xipos[:, 2] if self.velocity.any() else np.zeros(self.copies)


def test_an_own_task_reads_current_values_and_takes_kwargs():
    env = make_env(Late, robot=ARM, bonus=2)
    env.reset(seed=0)
    assert env.step(np.ones(4))[1] == pytest.approx(2 * env.data.body("palm").xipos[2])
    with pytest.raises(InputError, match="did you mean 'bonus'"):
        make_env(Late, robot=ARM, bonos=2)
    with pytest.raises(InputError, match="one value for each copy"):
        make_env(type("Flat", (Late,), {"reward": lambda self: self.position}), robot=ARM)


def test_a_task_brings_defaults_that_any_layer_of_a_config_overrides():
    config = """
    compare: [{task: walk, robot: a.xml, modes: [position, other, native], kwargs: {speed: 2}}]
    variants: {other: {mode: position, rate: policy, kwargs: {turn: 0}, robot: {timestep: 0.002}, gains: {scale: 2}}}
    training: {steps: 300000, ppo: {gamma: 0.99}}
    """
    usual, other, native = planned(config).conditions
    assert (usual.training.steps, usual.training.ppo.gamma) == (300_000, 0.99) and usual.training.envs > 1
    assert planned("compare: [{task: walk, robot: a.xml, modes: torque}]").conditions[0].training.steps > 300_000
    assert [one.settings.control.rate for one in (usual, other, native)] == ["physics", "policy", "policy"]
    assert (other.settings.gains.source, other.settings.gains.scale) == ("inertia", 2)
    task = other.settings.task
    assert (task.kwargs, task.robot.file, task.robot.timestep) == ({"speed": 2, "turn": 0}, "a.xml", 0.002)
