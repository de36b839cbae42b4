"""One joint whose motor is weaker than its control range says."""

from pathlib import Path

import gymnasium
import numpy as np
from gymnasium.envs.mujoco import MujocoEnv


class Lever(MujocoEnv):
    def __init__(self):
        observations = gymnasium.spaces.Box(-np.inf, np.inf, (2,), np.float64)
        super().__init__(str(Path(__file__).with_name("lever.xml")), 5, observations)

    def reset_model(self):
        self.set_state(self.np_random.uniform(-0.1, 0.1, 1), np.zeros(1))
        return self.state_vector()

    def step(self, action):
        self.do_simulation(action, self.frame_skip)
        return self.state_vector(), -abs(self.data.qpos[0] - 0.5), False, False, {}


gymnasium.register("Lever-v0", Lever, max_episode_steps=20)
