"""Small environments with the awkward features that users' own ones have."""

from pathlib import Path

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.mujoco import MujocoEnv


class AwkwardArm(MujocoEnv):
    """A free joint before the arm, actuators in another order than joints, and an asymmetric control range."""

    def __init__(self):
        model = str(Path(__file__).parent / "data/awkward_arm.xml")
        super().__init__(model, 5, spaces.Box(-np.inf, np.inf, (2,), np.float64))

    def reset_model(self):
        self.set_state(np.r_[self.init_qpos[:7], 0.3, -1.0], np.r_[np.zeros(6), 0.5, -0.2])
        return self.data.qpos[7:].copy()

    def step(self, action):
        self.do_simulation(action, self.frame_skip)
        return self.data.qpos[7:].copy(), 0.0, False, False, {}


class Countdown(gymnasium.Env):
    """A reward of 1 a step, for a random number of steps; NaN from a given step on, or for a large action."""

    observation_space = spaces.Box(-np.inf, np.inf, (1,))
    action_space = spaces.Box(-100, 100, (1,))

    def __init__(self, breaks_at=np.inf, bears=np.inf, action_space=None, observation_space=None):
        self.breaks_at, self.bears, self.steps = breaks_at, bears, 0
        self.action_space = action_space or self.action_space
        self.observation_space = observation_space or self.observation_space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.left = self.np_random.integers(1, 20)
        return np.float32([self.left]), {}

    def step(self, action):
        self.left, self.steps = self.left - 1, self.steps + 1
        is_broken = self.steps >= self.breaks_at or np.abs(action).max() > self.bears
        return np.float32([self.left]), np.nan if is_broken else 1.0, self.left == 0, False, {}


gymnasium.register("AwkwardArm-v0", AwkwardArm, max_episode_steps=20)
gymnasium.register("Countdown-v0", Countdown, max_episode_steps=12)
