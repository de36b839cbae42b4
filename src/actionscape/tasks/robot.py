"""A model with torque motors, and how a task's actions reach them."""

from dataclasses import dataclass

import mujoco
import numpy as np
from gymnasium import spaces

from actionscape.tasks.joints import JOINT, TOP_SPEED


@dataclass(frozen=True)
class Wiring:
    """`ctrl[motor] = scale * (action - neutral)`, with an entry for each of an action's."""

    motor: np.ndarray
    scale: np.ndarray
    neutral: np.ndarray
    #: The lowest and the highest `action - neutral` that changes the torque, as two rows.
    bounds: np.ndarray

    @classmethod
    def direct(cls, space: spaces.Space) -> "Wiring":
        """The action is `ctrl`."""
        assert isinstance(space, spaces.Box)
        size = space.low.size
        return cls(np.arange(size), np.ones(size), np.zeros(size), np.array([space.low, space.high], float))


@dataclass(frozen=True)
class Robot:
    model: mujoco.MjModel
    #: Steps of the physics for an action.
    substeps: int
    wiring: Wiring
    #: A whole `qpos`.
    rest: np.ndarray
    #: Why no law can track a target, and why none can run at each step of the physics.
    obstacle_to_tracking: str | None = None
    obstacle_to_substeps: str | None = None
    #: kp and kd of the servos that it was shipped with, NaN where it had none. With these, its motors are in SI
    #: units, and MuJoCo can compute a linear law.
    own_gains: np.ndarray | None = None
    #: A site.
    hand: int | None = None
    #: All of `ctrl`, and of `act`, at the start of an episode.
    idle: tuple[np.ndarray | float, np.ndarray | float] = (0.0, 0.0)
    #: The height of what it stands on.
    ground: float = 0.0

    @property
    def joint_ids(self) -> np.ndarray:
        return self.model.actuator_trnid[self.wiring.motor, 0]

    @property
    def strength(self) -> np.ndarray:
        """The torque at each joint for a control of 1."""
        model, motor = self.model, self.wiring.motor
        return model.actuator_gear[motor, 0] * model.actuator_gainprm[motor, 0] * self.wiring.scale

    def joints(self, qpos_at: int = 0, qvel_at: int = 0, ctrl_at: int = 0) -> np.ndarray:
        """The `JOINT` records, for a state in which qpos, qvel and ctrl start at these columns."""
        model, motor = self.model, self.wiring.motor
        joints, ids = np.zeros(len(motor), JOINT), self.joint_ids
        joints["position"] = qpos_at + model.jnt_qposadr[ids]
        joints["velocity"] = qvel_at + model.jnt_dofadr[ids]
        joints["control"] = ctrl_at + motor
        joints["rest"], joints["limited"] = self.rest[model.jnt_qposadr[ids]], model.jnt_limited[ids]
        joints["top_speed"] = TOP_SPEED
        joints["min_control"], joints["max_control"] = self.wiring.bounds
        joints["direction"] = np.sign(self.strength)
        for record, joint, force in zip(joints, ids, np.abs(self.strength) * joints["max_control"], strict=True):
            if model.jnt_limited[joint]:
                low, high = model.jnt_range[joint]
                record["centre"], record["half_range"] = (high + low) / 2, (high - low) / 2
            elif model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_HINGE:
                record["half_range"], record["wraps"] = np.pi, True
            else:
                # An unlimited slide spans a metre each way, or as far as its motor can stretch its spring.
                record["centre"] = model.qpos0[model.jnt_qposadr[joint]]
                record["half_range"] = (
                    force / model.jnt_stiffness[joint] if 0 < force < model.jnt_stiffness[joint] else 1
                )
        return joints
