"""dm_control's finger-spin."""

import math

import numpy as np

from actionscape.runtime.compiled import exact_kernel
from actionscape.tasks.physics import MujocoTask

SPIN_SPEED = 15.0


@exact_kernel
def _observe(
    observation: np.ndarray,
    reward: np.ndarray,
    sensors: np.ndarray,
    angles: int,
    speeds: int,
    tip: int,
    spinner: int,
    touch: int,
) -> None:
    for copy in range(len(sensors)):
        for i in range(2):
            observation[copy, i] = sensors[copy, angles + i]
            observation[copy, 2 + i] = sensors[copy, tip + 2 * i] - sensors[copy, spinner + 2 * i]
            observation[copy, 4 + i] = math.log1p(sensors[copy, touch + i])
        for i in range(3):
            observation[copy, 6 + i] = sensors[copy, speeds + i]
        reward[copy] = sensors[copy, speeds + 2] <= -SPIN_SPEED


class FingerSpin(MujocoTask):
    observe = staticmethod(_observe)

    def _observed(self) -> tuple:
        first_of_each_group = ("proximal", "proximal_velocity", "tip", "spinner", "touchtop")
        addresses = (int(self.batch.model.sensor(name).adr[0]) for name in first_of_each_group)
        return self.batch.bind("sensordata"), *addresses
