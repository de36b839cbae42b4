"""dm_control's walker-walk."""

import numpy as np

from actionscape.runtime.compiled import exact_kernel
from actionscape.tasks.physics import MujocoTask

STAND_HEIGHT, WALK_SPEED = 1.2, 1.0
TORSO = 1
XX, XZ, ZZ = 0, 2, 8


@exact_kernel
def _observe(
    observation: np.ndarray,
    reward: np.ndarray,
    state: np.ndarray,
    xpos: np.ndarray,
    xmat: np.ndarray,
    torso_velocity: np.ndarray,
    qvel: int,
) -> None:
    bodies = xmat.shape[1] - 1
    for copy in range(len(state)):
        height = xpos[copy, TORSO, 2]
        observation[copy, 0] = height
        for body in range(bodies):
            observation[copy, 1 + 2 * body] = xmat[copy, TORSO + body, XX]
            observation[copy, 2 + 2 * body] = xmat[copy, TORSO + body, XZ]
        for i in range(1 + 2 * bodies, observation.shape[1]):
            observation[copy, i] = state[copy, qvel + i - 1 - 2 * bodies]

        # A Gaussian that has fallen to 0.1 at half the standing height.
        standing = 0.1 ** ((max(STAND_HEIGHT - height, 0.0) / (STAND_HEIGHT / 2)) ** 2)
        upright = (1 + xmat[copy, TORSO, ZZ]) / 2
        moving = min(max(torso_velocity[copy, 0] / WALK_SPEED, 0.0), 1.0)
        reward[copy] = (3 * standing + upright) / 4 * (5 * moving + 1) / 6


class WalkerWalk(MujocoTask):
    best_copies = 16
    observe = staticmethod(_observe)

    def _observed(self) -> tuple:
        return self.state, *map(self.batch.bind, ("xpos", "xmat", "sensordata")), self.qvel_at
