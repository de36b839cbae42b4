"""What a MuJoCo model says of its actuators: which are torque motors, and how hard each can push."""

import mujoco
import numpy as np

from actionscape.errors import InputError


def named(model: mujoco.MjModel, actuator: int | np.integer) -> str:
    return f"its actuator {model.actuator(actuator).name or int(actuator)!r}"


def without_range(model: mujoco.MjModel, actuator: int | np.integer) -> InputError:
    """Gymnasium gives such an actuator the bounds 0 and 0."""
    return InputError(f"{named(model, actuator)} has no ctrlrange, so its only action is 0; give it one")


def check_motors(model: mujoco.MjModel) -> None:
    """Raises an `InputError` unless each actuator puts a fixed multiple of its `ctrl` on a hinge or slide."""
    if not model.nactuator:
        raise InputError("its model has no actuators")
    for actuator in range(model.nactuator):
        if fault := _fault(model, actuator):
            raise InputError(f"{named(model, actuator)} {fault}")


def _fault(model: mujoco.MjModel, actuator: int) -> str | None:
    if not _is_on_joint(model)[actuator]:
        kind = mujoco.mjtTrn(model.actuator_trntype[actuator]).name
        return f"drives a {kind.removeprefix('mjTRN_').lower()}, not a joint"
    if model.actuator_plugin[actuator] >= 0:
        return "is a plugin, such as a PID servo, not a torque motor"
    if not _is_motor(model)[actuator]:
        return "is a servo or has dynamics of its own, not a torque motor"
    joint = model.actuator_trnid[actuator, 0]
    if (kind := mujoco.mjtJoint(model.jnt_type[joint]).name) not in ("mjJNT_HINGE", "mjJNT_SLIDE"):
        return f"drives a {kind.removeprefix('mjJNT_').lower()} joint, not a hinge or slide"
    if not is_enabled(model)[actuator]:
        return "is disabled in the model's options"
    if model.actuator_gear[actuator, 0] * model.actuator_gainprm[actuator, 0] == 0:
        return "has a gear or gain of 0"
    if np.isnan(force_limits(model)[:, actuator]).any():
        return "shares its joint's actuatorfrcrange with another force, so its own limit is not fixed"
    return None


def force_limits(model: mujoco.MjModel) -> np.ndarray:
    """The lowest and the highest `actuator_force` that has an effect: infinite if none is set, NaN if not fixed."""
    limits = _range(model.actuator_forcerange, model.actuator_forcelimited)
    if not model.opt.disableflags & mujoco.mjtDisableBit.mjDSBL_CLAMPCTRL.value:
        gain = model.actuator_gainprm[:, :1]
        is_capped = _is_motor(
            model, (mujoco.mjtDyn.mjDYN_FILTER, mujoco.mjtDyn.mjDYN_FILTEREXACT)
        ) & model.actuator_ctrllimited.astype(bool)
        limits = _range(gain * model.actuator_ctrlrange, is_capped).clip(*limits)
    target, gear = model.actuator_trnid[:, 0], model.actuator_gear[:, 0]
    on_tendon = model.actuator_trntype == mujoco.mjtTrn.mjTRN_TENDON.value
    for actuator in np.flatnonzero(on_tendon):
        if model.tendon_actfrclimited[target[actuator]]:
            limits[:, actuator] = np.nan
    on_joint = _is_on_joint(model) & (gear != 0)
    for joint in np.flatnonzero(model.jnt_actfrclimited):
        mine, allowed = np.flatnonzero(on_joint & (target == joint)), model.jnt_actfrcrange[joint]
        together = np.sort(limits[:, mine] * gear[mine], axis=0).sum(axis=1)
        is_compensated = model.jnt_actgravcomp[joint] and model.body_gravcomp.any()
        if len(mine) == 1 and not is_compensated:
            limits[:, mine] = limits[:, mine].clip(*np.sort(allowed / gear[mine]))
        elif is_compensated or (together != together.clip(*allowed)).any():
            limits[:, mine] = np.nan
    return limits


def _range(ranges: np.ndarray, is_set: np.ndarray) -> np.ndarray:
    return np.where(is_set, np.sort(ranges).T, [[-np.inf], [np.inf]])


def _is_on_joint(model: mujoco.MjModel) -> np.ndarray:
    return np.isin(model.actuator_trntype, [mujoco.mjtTrn.mjTRN_JOINT.value, mujoco.mjtTrn.mjTRN_JOINTINPARENT.value])


def is_on_scalar_joint(model: mujoco.MjModel) -> np.ndarray:
    scalar = np.flatnonzero(
        np.isin(model.jnt_type, [mujoco.mjtJoint.mjJNT_HINGE.value, mujoco.mjtJoint.mjJNT_SLIDE.value])
    )
    return _is_on_joint(model) & np.isin(model.actuator_trnid[:, 0], scalar)


def is_enabled(model: mujoco.MjModel) -> np.ndarray:
    groups = model.actuator_group.astype(np.int64)
    is_group_off = (groups >= 0) & (groups <= 30) & (model.opt.disableactuator >> groups.clip(0, 30) & 1 > 0)
    return ~is_group_off & (not model.opt.disableflags & mujoco.mjtDisableBit.mjDSBL_ACTUATION.value)


def is_servo(model: mujoco.MjModel) -> np.ndarray:
    """Of position or velocity."""
    return (
        (model.actuator_biastype == mujoco.mjtBias.mjBIAS_AFFINE.value)
        & model.actuator_biasprm[:, 1:3].any(axis=1)
        & (model.actuator_plugin < 0)
    )


def _is_motor(model: mujoco.MjModel, or_with: tuple[mujoco.mjtDyn, ...] = ()) -> np.ndarray:
    return (
        (model.actuator_biastype == mujoco.mjtBias.mjBIAS_NONE.value)
        & (model.actuator_gaintype == mujoco.mjtGain.mjGAIN_FIXED.value)
        & np.isin(model.actuator_dyntype, [kind.value for kind in (mujoco.mjtDyn.mjDYN_NONE, *or_with)])
        & (model.actuator_plugin < 0)
    )
