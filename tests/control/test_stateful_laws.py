"""A law with its own action size, state and reset."""

import copy

import gymnasium
import numpy as np
import pytest

from actionscape import PPO, landscape, make_env
from actionscape.control.laws.position import Position

GAINS = {"kp": 2.0, "kd": 0.2}


class Together(Position):
    """One action moves both joints' targets on from where they were."""

    def action_size(self):
        return 1

    def prepare(self):
        self.travel = np.zeros((self.simulator.copies, 1))

    def reset(self, copies):
        self.travel[copies] = 0

    def aim(self):
        self.travel += 0.05 * self.action
        self.target[:] = self.travel * [1, -1]


@pytest.mark.parametrize("task", ["reacher", "Reacher-v5"])
def test_it_follows_a_plain_loop_in_each_episode_and_in_a_copy(task):
    env, plain = make_env(task, Together, GAINS), gymnasium.make("Reacher-v5").unwrapped
    assert env.action_space.shape == (1,)
    for seed in range(2):
        env.reset(seed=seed), plain.reset(seed=seed)
        for step in range(1, 21):
            env = copy.deepcopy(env) if step == 10 else env
            torque = 2 * (0.05 * step * np.array([1, -1]) - plain.data.qpos[:2]) - 0.2 * plain.data.qvel[:2]
            np.testing.assert_allclose(env.step([1])[0], plain.step(torque.clip(-1, 1))[0], atol=1e-4)


def test_a_restart_resets_the_state_of_that_copy_alone():
    controller = make_env("reacher", Together, GAINS).setup.controller(3)
    controller.simulator.reset(0, 3)
    controller.action[:] = 1
    controller.step()
    controller.simulator.restart([1])
    assert controller.travel.ravel().tolist() == pytest.approx([0.05, 0, 0.05])


def test_it_is_tuned_trained_and_analysed():
    env = make_env("pendulum", type("One", (Together,), {"aim": lambda self: np.copyto(self.target, self.action)}))
    assert env.setup.gains == make_env("pendulum", "position").setup.gains
    model = PPO("MlpPolicy", make_env("reacher", Together, GAINS), n_steps=64).learn(64)
    assert np.isfinite(landscape(model, grid=3, samples=100)["return"]).all()


@pytest.mark.parametrize("names", [("kp",), ("kp", "ki", "kd")])
def test_other_gains_than_the_linear_laws_need_a_torque(names):
    with pytest.raises(ValueError, match="needs its own torque"):
        make_env("reacher", type("Odd", (Position,), {"gain_names": names}), dict.fromkeys(names, 1))
