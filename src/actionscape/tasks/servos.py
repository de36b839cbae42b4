"""An environment with servos, driven as one with torque motors.

Its own `step` gets the same action at all times. The torque goes into each actuator's bias, past any `ctrl`.
"""

import copy
from typing import Any

import gymnasium
import mujoco
import numpy as np
from gymnasium import spaces

from actionscape.errors import InputError
from actionscape.tasks import anatomy
from actionscape.tasks.actuators import is_enabled, is_on_scalar_joint, is_servo, named
from actionscape.tasks.handle import MujocoHandle, find_mujoco


def with_motors(env: gymnasium.Env) -> gymnasium.Env:
    """As it is if it has no servo."""
    handle = find_mujoco(env)
    return Servos(env, handle) if handle and is_servo(handle.model).any() else env


class Servos(gymnasium.Wrapper):
    """An action is a torque for each joint, in N·m or N."""

    def __init__(self, env: gymnasium.Env, handle: MujocoHandle) -> None:
        super().__init__(env)
        model, space = handle.model, env.action_space
        for actuator in np.flatnonzero(~is_on_scalar_joint(model) | (model.actuator_plugin >= 0) | ~is_enabled(model)):
            raise InputError(f"it has servos, and {named(model, actuator)} is no plain actuator on a hinge or slide")
        if not (isinstance(space, spaces.Box) and space.shape == (model.nactuator,) == (model.nu,)):
            raise InputError(f"its action space {space} is not one target for each of {model.nactuator} servos")
        if len(set(model.actuator_trnid[:, 0])) < model.nactuator:
            raise InputError("it has servos, and several actuators on one joint")
        joints, pose = model.actuator_trnid[:, 0], model.key_qpos[0] if model.nkey else model.qpos0
        self.own_gains, self.limits = anatomy.servo_gains(model, joints), anatomy.torque_limits(model, joints, pose)
        self.action_space = spaces.Box(*self.limits, dtype=np.float64)
        self._given = np.zeros(space.shape, space.dtype).clip(space.low, space.high)
        #: kp and kd of the law that MuJoCo computes, as two rows.
        self.gains = np.zeros_like(self.limits)
        #: What `reset` gives back to the model, in which a reset may let the robot settle.
        self._shipped: dict[str, np.ndarray] = {}
        self._model = model

    def reset(self, **arguments: Any) -> tuple:
        for field, values in self._shipped.items():
            getattr(self._model, field)[:] = values
        started, handle = self.env.reset(**arguments), find_mujoco(self.env)
        assert handle is not None
        self._model = model = handle.model
        self._shipped = {
            field: getattr(model, field).copy() for field in (*anatomy.MOTOR_FIELDS, *anatomy.GEARED_FIELDS)
        }
        self._replace_servos(model)
        model.actuator_gainprm[:] = 0
        return started

    def step(self, action: np.ndarray) -> tuple:
        self.command(action)
        return self.env.step(self._given.copy())

    def command(self, torques: np.ndarray) -> None:
        bias = self._model.actuator_biasprm
        bias[:, 0], bias[:, 1:3] = torques, -self.gains.T

    def model_with_motors(self) -> mujoco.MjModel:
        """A copy in which `ctrl` is the torque."""
        self._replace_servos(model := copy.copy(self._model))
        model.actuator_dyntype[:] = mujoco.mjtDyn.mjDYN_NONE.value
        return model

    def _replace_servos(self, model: mujoco.MjModel) -> None:
        anatomy.as_torque_motors(model, np.arange(model.nactuator), self.limits)
        anatomy.use_implicit_damping(model)
