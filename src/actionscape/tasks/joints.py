"""The joints that a task's motors drive."""

from typing import TYPE_CHECKING

import numpy as np
from gymnasium import spaces

from actionscape.errors import InputError

if TYPE_CHECKING:
    import mujoco

#: One record a motor, in actuator order. The first three fields are columns of `Simulator.state`.
JOINT = np.dtype(
    [
        ("position", np.int64),
        ("velocity", np.int64),
        ("control", np.int64),
        ("centre", np.float64),
        ("half_range", np.float64),
        ("rest", np.float64),
        ("top_speed", np.float64),
        ("min_control", np.float64),
        ("max_control", np.float64),
        # -1 where a positive control drives the joint backwards.
        ("direction", np.float64),
        ("wraps", np.bool_),
        ("limited", np.bool_),
    ],
    align=True,
)

TOP_SPEED = 10.0


def motor_joints(
    model: "mujoco.MjModel", action_space: spaces.Space, qpos_at: int, qvel_at: int, ctrl_at: int
) -> np.ndarray:
    """The `JOINT` records of a model whose qpos, qvel and ctrl start at these columns of the state."""
    import mujoco

    joints = np.zeros(model.nactuator, JOINT)
    ids = [_driven_joint(model, actuator) for actuator in range(model.nactuator)]
    if not isinstance(action_space, spaces.Box) or action_space.shape != (len(ids),):
        raise InputError(f"its action space {action_space} is not one torque for each of {len(ids)} motors")
    joints["position"] = qpos_at + model.jnt_qposadr[ids]
    joints["velocity"] = qvel_at + model.jnt_dofadr[ids]
    joints["control"] = ctrl_at + np.arange(len(ids))
    joints["rest"], joints["limited"] = model.qpos0[model.jnt_qposadr[ids]], model.jnt_limited[ids]
    joints["top_speed"] = TOP_SPEED
    joints["min_control"], joints["max_control"] = action_space.low, action_space.high
    strength = model.actuator_gear[:, 0] * model.actuator_gainprm[:, 0]
    joints["direction"] = np.sign(strength)
    for record, joint, force in zip(joints, ids, np.abs(strength) * joints["max_control"], strict=True):
        if model.jnt_limited[joint]:
            low, high = model.jnt_range[joint]
            record["centre"], record["half_range"] = (high + low) / 2, (high - low) / 2
        elif model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_HINGE:
            record["half_range"], record["wraps"] = np.pi, True
        else:
            # An unlimited slide spans a metre each way, or as far as its motor can stretch its spring.
            record["centre"] = model.qpos0[model.jnt_qposadr[joint]]
            record["half_range"] = force / max(model.jnt_stiffness[joint], force)
    return joints


def _driven_joint(model: "mujoco.MjModel", actuator: int) -> int:
    import mujoco

    name = f"its actuator {model.actuator(actuator).name or actuator!r}"
    transmission = mujoco.mjtTrn(model.actuator_trntype[actuator])
    if transmission not in (mujoco.mjtTrn.mjTRN_JOINT, mujoco.mjtTrn.mjTRN_JOINTINPARENT):
        raise InputError(f"{name} drives a {transmission.name.removeprefix('mjTRN_').lower()}, not a joint")
    if (
        model.actuator_biastype[actuator] != mujoco.mjtBias.mjBIAS_NONE
        or model.actuator_gaintype[actuator] != mujoco.mjtGain.mjGAIN_FIXED
        or model.actuator_dyntype[actuator] != mujoco.mjtDyn.mjDYN_NONE
    ):
        raise InputError(f"{name} is a servo or has dynamics of its own, not a torque motor")
    joint = int(model.actuator_trnid[actuator, 0])
    kind = mujoco.mjtJoint(model.jnt_type[joint])
    if kind not in (mujoco.mjtJoint.mjJNT_HINGE, mujoco.mjtJoint.mjJNT_SLIDE):
        raise InputError(f"{name} drives a {kind.name.removeprefix('mjJNT_').lower()} joint, not a hinge or slide")
    return joint
