"""dm_control's cheetah-run."""

import numpy as np

from actionscape.runtime.compiled import exact_kernel
from actionscape.tasks.physics import MujocoTask

RUN_SPEED = 10.0


@exact_kernel
def _observe(
    observation: np.ndarray, reward: np.ndarray, state: np.ndarray, torso_velocity: np.ndarray, qpos: int
) -> None:
    for copy in range(len(state)):
        # All positions but the distance run, then the velocities, which follow them in the state.
        for i in range(observation.shape[1]):
            observation[copy, i] = state[copy, qpos + 1 + i]
        reward[copy] = min(max(torso_velocity[copy, 0] / RUN_SPEED, 0.0), 1.0)


class CheetahRun(MujocoTask):
    observe = staticmethod(_observe)

    def _observed(self) -> tuple:
        return self.state, self.batch.bind("sensordata"), self.qpos_at
