"""One view of the MuJoCo simulation inside a Gymnasium or a dm_control environment."""

from dataclasses import dataclass
from typing import Any

import gymnasium
import mujoco
import numpy as np

#: The warnings after which MuJoCo restarts the simulation, or zeroes its controls, and carries on.
FAILURES = slice(mujoco.mjtWarning.mjWARN_BADQPOS.value, mujoco.mjtWarning.mjWARN_BADCTRL.value + 1)


@dataclass(frozen=True)
class MujocoHandle:
    """Good until the next reset, at which an environment may compile a new model."""

    model: mujoco.MjModel
    data: mujoco.MjData
    #: Steps of the physics for an action, as the environment states them.
    substeps: int
    #: The dm_control `Physics`, or the Gymnasium environment.
    owner: Any
    is_dm_control: bool

    def failed(self) -> bool:
        return bool(self.data.warning.number[FAILURES].any())

    def errors(self) -> tuple[type[Exception], ...]:
        """What a step raises when the physics fails."""
        if not self.is_dm_control:
            return ()
        from dm_control.rl.control import PhysicsError

        return (PhysicsError,)


def find_mujoco(env: gymnasium.Env) -> MujocoHandle | None:
    core: Any = env.unwrapped
    if hasattr(core, "physics") and hasattr(core, "control_timestep"):
        physics = core.physics
        substeps = round(core.control_timestep() / physics.timestep())
        return MujocoHandle(physics.model.ptr, physics.data.ptr, substeps, physics, is_dm_control=True)
    # Under Gymnasium's names, or else under any.
    held = [getattr(core, "model", None), getattr(core, "data", None), *vars(core).values()]
    models, datas = ([one for one in held if isinstance(one, kind)] for kind in (mujoco.MjModel, mujoco.MjData))
    if models and datas:
        return MujocoHandle(models[0], datas[0], getattr(core, "frame_skip", 1), core, is_dm_control=False)
    return None


def layers(env: Any) -> list[gymnasium.Env]:
    """An environment's wrappers from the outside in, and then itself."""
    return [env, *layers(env.env)] if isinstance(env, gymnasium.Wrapper) else [env]


def arrays_of(struct: Any) -> dict[str, np.ndarray]:
    """The live arrays of an `MjModel` or an `MjData`."""
    fields = {name: getattr(struct, name) for name in dir(struct) if not name.startswith("_")}
    return {name: array for name, array in fields.items() if isinstance(array, np.ndarray) and array.size}
