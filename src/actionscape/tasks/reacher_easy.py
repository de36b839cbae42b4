"""dm_control's reacher-easy."""

import math

import numpy as np

from actionscape.runtime.compiled import exact_kernel
from actionscape.tasks.physics import MujocoTask


@exact_kernel
def _observe(
    observation: np.ndarray,
    reward: np.ndarray,
    state: np.ndarray,
    geom_xpos: np.ndarray,
    goal: np.ndarray,
    qpos: int,
    qvel: int,
    finger: int,
    reach: float,
) -> None:
    for copy in range(len(state)):
        squared_distance = 0.0
        for axis in range(2):
            to_target = goal[copy, axis] - geom_xpos[copy, finger, axis]
            observation[copy, axis] = state[copy, qpos + axis]
            observation[copy, 2 + axis] = to_target
            observation[copy, 4 + axis] = state[copy, qvel + axis]
            squared_distance += to_target**2
        reward[copy] = math.sqrt(squared_distance) <= reach


class ReacherEasy(MujocoTask):
    best_copies = 64
    # Upstream moves the target in the model. Nothing touches it, so the copies can share one model.
    goal_size = 2
    observe = staticmethod(_observe)

    def _observed(self) -> tuple:
        finger, target = (self.batch.model.geom(name) for name in ("finger", "target"))
        reach = float(finger.size[0] + target.size[0])
        return (self.state, self.batch.bind("geom_xpos"), self.goal, self.qpos_at, self.qvel_at, finger.id, reach)

    def _draw_goal(self) -> np.ndarray:
        return self._handle.data.geom("target").xpos[:2]
