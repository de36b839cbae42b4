from pathlib import Path

import gymnasium
import numpy as np
from gymnasium.envs.mujoco import MujocoEnv


class Arm(MujocoEnv):
    """Lift the hand to a point. The episode ends when it gets there."""

    def __init__(self, tolerance: float = 0.03) -> None:
        self.tolerance = tolerance
        observations = gymnasium.spaces.Box(-np.inf, np.inf, (6,), np.float64)
        super().__init__(str(Path(__file__).with_name("arm.xml")), 5, observations)

    def reset_model(self) -> np.ndarray:
        self.goal = self.np_random.uniform([0.1, -0.3], [0.4, 0.2])
        self.set_state(self.np_random.uniform(-0.1, 0.1, 2), np.zeros(2))
        return self.observe()

    def step(self, action: np.ndarray) -> tuple:
        self.do_simulation(action, self.frame_skip)
        observation = self.observe()
        distance = float(np.linalg.norm(observation[-2:]))
        return observation, -distance, distance < self.tolerance, False, {}

    def observe(self) -> np.ndarray:
        return np.concatenate([self.data.qpos, self.data.qvel, self.goal - self.data.site("hand").xpos[::2]])


gymnasium.register("Arm-v0", Arm, max_episode_steps=100)
