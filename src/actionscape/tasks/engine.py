"""One view of the MuJoCo simulation inside a Gymnasium or a dm_control environment."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium
import mujoco
import numpy as np

#: The warnings after which MuJoCo restarts the simulation, or zeroes its controls, and carries on.
FAILURES = slice(mujoco.mjtWarning.mjWARN_BADQPOS.value, mujoco.mjtWarning.mjWARN_BADCTRL.value + 1)


@dataclass(frozen=True)
class Engine:
    model: mujoco.MjModel
    data: mujoco.MjData
    substeps: int
    #: The dm_control `Physics`, or the Gymnasium `MujocoEnv`.
    owner: Any
    is_dm_control: bool

    def failed(self) -> bool:
        return bool(self.data.warning.number[FAILURES].any())

    def call_between_substeps(self, new_control: Callable[[], np.ndarray]) -> None:
        """Make the environment ask for a new control before each step of the physics but the first."""
        if self.is_dm_control:
            advance = self.owner.step

            def step(nstep: int = 1) -> None:
                for substep in range(nstep):
                    if substep:
                        self.data.ctrl[:] = new_control()
                    advance()

            self.owner.step = step
        else:
            simulate = self.owner.do_simulation

            def do_simulation(ctrl: np.ndarray, n_frames: int) -> None:
                for substep in range(n_frames):
                    simulate(new_control() if substep else ctrl, 1)

            self.owner.do_simulation = do_simulation


def find_engine(env: gymnasium.Env) -> Engine | None:
    core: Any = env.unwrapped
    if isinstance(getattr(core, "model", None), mujoco.MjModel) and hasattr(core, "do_simulation"):
        return Engine(core.model, core.data, core.frame_skip, core, is_dm_control=False)
    if hasattr(core, "physics") and hasattr(core, "control_timestep"):
        physics = core.physics
        substeps = round(core.control_timestep() / physics.timestep())
        return Engine(physics.model.ptr, physics.data.ptr, substeps, physics, is_dm_control=True)
    return None
