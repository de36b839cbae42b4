"""Gymnasium's Reacher-v5, without its control cost."""

import math

import mujoco
import numpy as np

from actionscape.runtime.compiled import exact_kernel
from actionscape.tasks.physics import MujocoTask


@exact_kernel
def _observe(
    observation: np.ndarray,
    reward: np.ndarray,
    state: np.ndarray,
    xpos: np.ndarray,
    qpos: int,
    qvel: int,
    fingertip: int,
    target: int,
) -> None:
    for copy in range(len(state)):
        for axis in range(2):
            observation[copy, axis] = math.cos(state[copy, qpos + axis])
            observation[copy, 2 + axis] = math.sin(state[copy, qpos + axis])
            observation[copy, 4 + axis] = state[copy, qpos + 2 + axis]
            observation[copy, 6 + axis] = state[copy, qvel + axis]
            observation[copy, 8 + axis] = xpos[copy, fingertip, axis] - xpos[copy, target, axis]
        squared_distance = 0.0
        for axis in range(3):
            squared_distance += (xpos[copy, fingertip, axis] - xpos[copy, target, axis]) ** 2
        reward[copy] = -math.sqrt(squared_distance)


class Reacher(MujocoTask):
    best_copies = 64
    # No pair of this model's geoms can collide.
    skipped = mujoco.mjtDisableBit.mjDSBL_CONTACT.value
    observe = staticmethod(_observe)

    def _observed(self) -> tuple:
        fingertip, target = (self.batch.model.body(name).id for name in ("fingertip", "target"))
        return self.state, self.batch.bind("xpos"), self.qpos_at, self.qvel_at, fingertip, target
