import gymnasium
import numpy as np
import pytest
import shimmy  # noqa: F401
import toy_envs
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_env_for_sb3

from actionscape import make_env
from actionscape.errors import DivergedError, InputError
from actionscape.tasks.registry import Task

UPSTREAM = {
    "pendulum": lambda: gymnasium.make("Pendulum-v1"),
    "reacher": lambda: gymnasium.make("Reacher-v5", reward_control_weight=0),
    **{
        name: lambda name=name: gymnasium.wrappers.FlattenObservation(gymnasium.make(f"dm_control/{name}-v0"))
        for name in ("reacher-easy", "finger-spin", "cheetah-run", "walker-walk")
    },
}
ROUNDING = {"rtol": 2e-7, "atol": 1e-9}


@pytest.mark.parametrize("copies", [1, 3])
@pytest.mark.parametrize("task", UPSTREAM)
def test_follows_upstream_over_whole_episodes(task, copies):
    simulator, upstream, rng = Task(task).simulator(copies), UPSTREAM[task](), np.random.default_rng(0)
    total_reward = 0
    for seed in (7, None):
        simulator.reset(seed, copies)
        # Held for a few steps, so that the robots get somewhere.
        controls = rng.uniform(-1, 1, (simulator.horizon // 5, *simulator.control.shape)).repeat(5, axis=0)
        observations, rewards, running = [simulator.observation.copy()], [], []
        for control in controls:
            simulator.control[:] = control
            running.append(simulator.step())
            observations.append(simulator.observation.copy())
            rewards.append(simulator.reward.copy())
        for copy in range(copies):
            first, _ = upstream.reset(seed=None if copy else seed)
            seen, reward, terminated, truncated, _ = zip(*map(upstream.step, controls[:, copy]), strict=True)
            np.testing.assert_allclose(np.array(observations)[:, copy], [first, *seen], **ROUNDING)
            np.testing.assert_allclose(np.array(rewards)[:, copy], reward, **ROUNDING)
            assert [not flag for flag in truncated] == running
            assert not any(terminated)
        total_reward += np.abs(rewards).sum()
    assert total_reward > 0 or task == "finger-spin"


def test_finger_spin_rewards_a_spinning_hinge_as_upstream_does():
    simulator, upstream = Task("finger-spin").simulator(1), UPSTREAM["finger-spin"]()
    simulator.reset(0)
    upstream.reset(seed=0)
    simulator.batch.qvel[0, 2] = upstream.unwrapped.physics.data.qvel[2] = -17
    upstream.unwrapped.physics.forward()
    ours = [(simulator.step(), simulator.reward[0])[1] for _ in range(60)]
    assert ours == [upstream.step(np.zeros(2))[1] for _ in range(60)]
    assert set(ours) == {0, 1}


@pytest.mark.filterwarnings("ignore:.*(infinity|render modes|spec)")
@pytest.mark.parametrize("task", [*UPSTREAM, "joint-reacher", "Hopper-v5"])
@pytest.mark.parametrize("mode", ["torque", "velocity", "position"])
def test_passes_both_checkers(task, mode):
    gains = {"torque": {}, "velocity": {"kd": 0.1}, "position": {"kp": 1, "kd": 0.05}}[mode]
    env = make_env(task, mode, gains)
    check_env(env, skip_render_check=True)
    check_env_for_sb3(env)
    assert env.action_space == gymnasium.spaces.Box(-1, 1, env.action_space.shape, np.float32)


@pytest.mark.parametrize("task", ["cheetah-run", "Hopper-v5"])
def test_repeats_share_their_starts_and_a_reset_forgets_the_last_episode(task):
    simulator = Task(task).simulator(6)

    def first_steps():
        simulator.reset(3, episodes=2, repeats=2)
        simulator.control[:] = 0.5
        for _ in range(5):
            simulator.step()
        return simulator.observation[:4].copy()

    observations = first_steps()
    np.testing.assert_array_equal(observations[:2], observations[2:])
    assert not np.array_equal(observations[0], observations[1])
    np.testing.assert_array_equal(first_steps(), observations)


def test_joint_reacher_follows_equations_3_and_4():
    env, body = make_env("joint-reacher"), gymnasium.make("Reacher-v5").unwrapped
    body.reset(seed=4)
    target = env.reset(seed=4)[0][2:4]
    for _ in range(50):
        observation, reward, _, truncated, _ = env.step(np.float32([0.5, -0.25]))
        body.step(np.float32([0.5, -0.25]))
        q, difference = body.data.qpos[:2].copy(), target - body.data.qpos[:2]
        q[0], difference[0] = np.angle(np.exp(1j * np.array([q[0], difference[0]])))
        np.testing.assert_allclose(observation, [*q, *target, *body.data.qvel[:2], *difference], atol=1e-5)
        assert reward == pytest.approx(-np.linalg.norm(2 / np.pi * difference), abs=1e-5)
    assert truncated
    assert body.data.qpos[0] > 2 * np.pi


def test_joint_reacher_targets_span_the_joint_ranges():
    env = make_env("joint-reacher")
    targets = np.array([env.reset(seed=seed)[0][2:4] for seed in range(400)])
    np.testing.assert_allclose([-targets.min(axis=0), targets.max(axis=0)], [[np.pi, 3.0]] * 2, atol=0.08)


def test_copying_the_target_is_optimal_under_ideal_control():
    env = make_env("joint-reacher", "ideal_position")
    observation, _ = env.reset(seed=0)
    assert env.step(np.zeros(2))[1] < -0.1
    for _ in range(49):
        observation, reward, *_ = env.step(observation[2:4] / [np.pi, 3.0])
        # No reward is above zero.
        assert reward == pytest.approx(0, abs=1e-6)
        assert not observation[4:6].any()


@pytest.mark.parametrize("task", ["reacher", "walker-walk", "pendulum", "Hopper-v5", "cartpole-swingup"])
def test_diverged_physics_is_an_error(task):
    env = make_env(task)
    env.reset(seed=0)
    with pytest.raises(DivergedError):
        env.step(np.full(env.action_space.shape, np.nan))


@pytest.mark.parametrize(
    ("task", "mode", "cause"),
    [
        ("quadruped-walk", "position", "servos, and its actuator 'lift_front_left'"),
        ("point_mass-easy", "torque", "actuator 't1' drives a tendon"),
        ("MountainCarContinuous-v0", "velocity", "no MuJoCo model"),
        ("CartPole-v1", "position", r"Discrete\(2\)"),
        ("cartpole", "torque", "Discrete"),
        ("walker-walk", "ideal_position", "only on pendulum"),
        ("walker_walk", "torque", "did you mean 'walker-walk'"),
        ("Hoper-v5", "torque", "did you mean 'Hopper-v5'"),
        ("reacher", "postion", "did you mean 'position'"),
    ],
)
def test_a_mode_without_a_meaning_is_refused_with_the_cause(task, mode, cause):
    with pytest.raises(InputError, match=cause):
        make_env(task, mode)


def test_images_are_refused():
    images = gymnasium.spaces.Box(0, 255, (8, 8, 3), np.uint8)
    with pytest.raises(InputError, match=r"\(8, 8, 3\).*images"):
        Task(lambda: toy_envs.Countdown(observation_space=images)).simulator(1)


@pytest.mark.parametrize("task", ["MountainCarContinuous-v0", "CartPole-v1", "dm_control/quadruped-walk-v0", "Ant-v5"])
def test_native_mode_is_the_upstream_environment(task):
    ours, theirs = make_env(task, "native"), gymnasium.wrappers.FlattenObservation(gymnasium.make(task))
    assert ours.action_space == theirs.action_space
    np.testing.assert_allclose(ours.reset(seed=1)[0], theirs.reset(seed=1)[0], **ROUNDING)
    theirs.action_space.seed(0)
    for _ in range(30):
        action = theirs.action_space.sample()
        action = action.astype(np.float32) if action.shape else action
        got, expected = ours.step(action), theirs.step(action)
        np.testing.assert_allclose(got[0], expected[0], **ROUNDING)
        assert got[1:4] == pytest.approx(expected[1:4])
        if expected[2]:
            break
