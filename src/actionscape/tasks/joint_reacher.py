"""Reacher's arm with its target, observation and reward in joint space (the first paper's Appendix D)."""

import math

import gymnasium
import numpy as np
from gymnasium import spaces

from actionscape.runtime.compiled import exact_kernel
from actionscape.tasks.reacher import Reacher


@exact_kernel
def _observe(
    observation: np.ndarray, reward: np.ndarray, state: np.ndarray, goal: np.ndarray, qpos: int, qvel: int
) -> None:
    for copy in range(len(state)):
        squared_distance = 0.0
        for joint in range(2):
            angle = state[copy, qpos + joint]
            difference = goal[copy, joint] - angle
            if joint == 0:  # The shoulder turns without limit.
                angle = (angle + math.pi) % (2 * math.pi) - math.pi
                difference = (difference + math.pi) % (2 * math.pi) - math.pi
            observation[copy, joint] = angle
            observation[copy, 2 + joint] = goal[copy, joint]
            observation[copy, 4 + joint] = state[copy, qvel + joint]
            observation[copy, 6 + joint] = difference
            squared_distance += difference**2
        reward[copy] = -2 / math.pi * math.sqrt(squared_distance)


class JointReacher(Reacher):
    goal_size = 2
    observe = staticmethod(_observe)

    def _observation_space(self, upstream: gymnasium.Env) -> spaces.Box:
        return spaces.Box(-np.inf, np.inf, (8,))

    def _observed(self) -> tuple:
        self._half_ranges = self.joints()["half_range"]
        return self.state, self.goal, self.qpos_at, self.qvel_at

    def _draw_goal(self) -> np.ndarray:
        return self._half_ranges * self.upstream.unwrapped.np_random.uniform(-1, 1, 2)
