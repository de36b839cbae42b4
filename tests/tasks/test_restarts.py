"""Copies that end and restart one by one."""

import gymnasium
import numpy as np
import pytest
from stable_baselines3.common.env_util import make_vec_env

from actionscape import make_env
from actionscape.learning.vec_env import BatchedEnv
from actionscape.tasks.pendulum import Pendulum
from actionscape.tasks.registry import Task

FAST = 4.0


class EndsWhenFast(Pendulum):
    fixed_length = False

    def _ends(self):
        return self.state[:, 1] > FAST


def stepped(simulator, steps):
    seen = []
    for _ in range(steps):
        simulator.control[:] = 0.3
        simulator.step()
        seen.append(simulator.observation.copy())
    return np.array(seen)


@pytest.mark.parametrize("task", ["pendulum", "joint-reacher", "walker-walk", "Swimmer-v5"])
def test_a_restart_gives_one_copy_a_whole_new_episode_and_leaves_the_others_alone(task):
    simulator, undisturbed = (Task(task).simulator(3) for _ in range(2))
    for one in (simulator, undisturbed):
        one.reset(0, 3)
        stepped(one, 10)
    simulator.restart([1])
    assert not np.array_equal(simulator.observation[1], undisturbed.observation[1])
    rest = simulator.horizon - 10
    np.testing.assert_array_equal(stepped(simulator, rest)[:, ::2], stepped(undisturbed, rest)[:, ::2])
    assert simulator.over.tolist() == [True, False, True]
    assert np.ptp(stepped(simulator, 9)[:, ::2], axis=0).max() == 0, "the others wait"
    assert not simulator.step()
    assert simulator.length.tolist() == [simulator.horizon] * 3
    assert not simulator.terminated.any()


def test_a_batch_with_early_ends_is_what_sb3_makes_of_separate_environments(monkeypatch):
    class Separate(gymnasium.Wrapper):
        def step(self, action):
            observation, reward, _, truncated, info = super().step(action)
            return observation, reward, bool(self.unwrapped.state[1] > FAST), truncated, info

    setup = make_env("pendulum", "native").setup
    monkeypatch.setattr(Task, "simulator", lambda task, copies: EndsWhenFast(task.upstream(), copies, 200))
    ours, theirs = BatchedEnv(setup, 4), make_vec_env(lambda: Separate(gymnasium.make("Pendulum-v1")), 4)
    ours.seed(0), ours.reset(), theirs.reset()
    actions, started, endings = np.float32([[1], [-2], [0], [-0.5]]), range(4), set()
    for _ in range(450):
        for copy in started:
            theirs.envs[copy].unwrapped.state = ours.simulator.state[copy, :2].copy()
        (_, *got, infos), (_, *expected, their_infos) = ours.step(actions), theirs.step(actions)
        np.testing.assert_allclose(got, expected, atol=1e-4)
        for copy in (started := np.flatnonzero(got[1])):
            one, other = infos[copy], their_infos[copy]
            np.testing.assert_allclose(one["terminal_observation"], other["terminal_observation"], atol=1e-4)
            assert one["episode"] == pytest.approx({key: other["episode"][key] for key in "rl"})
            assert one["TimeLimit.truncated"] == other["TimeLimit.truncated"]
            endings.add(one["TimeLimit.truncated"])
    assert endings == {True, False}
