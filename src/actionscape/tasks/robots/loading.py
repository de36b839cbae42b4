"""From an MJCF file as its makers ship it to a robot whose compared joints take torques in SI units."""

import math
from pathlib import Path

import mujoco
import numpy as np

from actionscape.config.robot import RobotSettings
from actionscape.control.gains import for_each_joint
from actionscape.errors import InputError, unknown
from actionscape.tasks import anatomy
from actionscape.tasks.actuators import is_enabled, is_on_scalar_joint, is_servo
from actionscape.tasks.robot import Robot, Wiring
from actionscape.tasks.robots.ground import add_floor, has_ground, set_down
from actionscape.tasks.robots.hand import find_hand, joints_that_move
from actionscape.tasks.robots.task import RobotTask

HAND = "actionscape/hand"
_POSES = ("home", "stand", "standing", "rest")
_SCALAR = (mujoco.mjtJoint.mjJNT_HINGE.value, mujoco.mjtJoint.mjJNT_SLIDE.value)


def load_robot(settings: RobotSettings, task: RobotTask) -> Robot:
    spec, has_hand, has_floor = _read(settings.file), task.has_hand, task.has_floor
    task.build(spec)
    shipped = _compiled(spec, settings.file)
    joints, rest = _joints(shipped, settings), _rest_pose(shipped, settings)
    base, ground = anatomy.free_base(shipped, joints), 0.0
    if has_floor and not has_ground(shipped, rest, base):
        add_floor(spec)
    if has_hand or settings.hand:
        body, point = find_hand(shipped, settings.hand, joints, rest)
        spec.bodies[body].add_site(name=HAND, pos=point)
        if not len(movers := joints_that_move(shipped, body, joints)):
            raise InputError("no driven joint moves its hand; set robot.hand or robot.joints")
        if has_hand and not settings.joints:
            joints = movers
    limits, gains = anatomy.torque_limits(shipped, joints, rest), anatomy.servo_gains(shipped, joints)
    if settings.torque_limit:
        limits = np.outer([-1, 1], for_each_joint("robot.torque_limit", settings.torque_limit, len(joints)))
    held = _joints_to_hold(shipped, joints)
    _replace_actuators(spec, shipped, [*joints, *held])
    # Room in the state for the torques that were applied.
    spec.nuserdata += len(joints)
    model = _compiled(spec, settings.file)
    added = np.arange(model.nactuator - len(joints) - len(held), model.nactuator)
    anatomy.as_torque_motors(
        model, added, np.hstack([limits, anatomy.torque_limits(shipped, held, rest)]) if len(held) else limits
    )
    motors, dofs = added[: len(joints)], model.jnt_dofadr[joints]
    # It also bounds any gravity compensation that the model has.
    model.jnt_actfrclimited[joints], model.jnt_actfrcrange[joints] = True, limits.T
    # Some makers write a servo's kd as its joint's damping.
    is_damped_by_joint = gains[1] == 0
    gains[1, is_damped_by_joint] = model.dof_damping[dofs[is_damped_by_joint]]
    model.dof_damping[dofs[is_damped_by_joint]] = 0
    substeps = _set_timing(model, settings, task)
    mujoco.mj_setConst(model, mujoco.MjData(model))
    if has_floor and base is not None:
        ground = set_down(model, rest, base)
    wiring = Wiring(motors, np.ones(len(joints)), np.zeros(len(joints)), limits)
    hand = model.site(HAND).id if has_hand or settings.hand else None
    idle = _holding_ctrl(model, rest, added[len(joints) :], added, settings)
    return Robot(model, substeps, wiring, rest, own_gains=gains, hand=hand, idle=idle, ground=ground)


def _read(file: str) -> mujoco.MjSpec:
    if file.startswith("menagerie:"):
        import mujoco_menagerie

        name, _, entry = file.removeprefix("menagerie:").strip().partition("/")
        try:
            file = str(mujoco_menagerie.get(name).xml(entry or None))
        except mujoco_menagerie.MenagerieError as cause:
            raise InputError(f"robot: {cause}") from None
    if not (path := Path(file).expanduser()).is_file():
        raise InputError(f"robot: there is no file {file} in {Path.cwd()}")
    try:
        return mujoco.MjSpec.from_file(str(path))
    except ValueError as cause:
        raise InputError(f"robot: MuJoCo cannot read {file}: {' '.join(str(cause).split())}") from None


def _compiled(spec: mujoco.MjSpec, file: str) -> mujoco.MjModel:
    try:
        # Where all inertia must come from shapes, MuJoCo will drop none.
        if spec.compiler.inertiafromgeom != mujoco.mjtInertiaFromGeom.mjINERTIAFROMGEOM_TRUE.value:
            spec.discard_visual()
        # Fusing would renumber the bodies.
        spec.compiler.fusestatic = False
        model = spec.compile()
    except ValueError as cause:
        raise InputError(f"robot: MuJoCo cannot compile {file}: {' '.join(str(cause).split())}") from None
    if model.opt.disableflags & mujoco.mjtDisableBit.mjDSBL_ACTUATION.value:
        raise InputError(f"robot: {file} disables all actuation")
    if model.nu != model.nactuator:
        raise InputError(f"robot: {file} has an actuator with several controls, which is not supported")
    return model


def _joints(model: mujoco.MjModel, settings: RobotSettings) -> np.ndarray:
    """Those that are named; or else those with an actuator, in its order; or else all that move by themselves."""
    scalar = np.flatnonzero(np.isin(model.jnt_type, _SCALAR))
    if settings.joints:
        known = dict(zip(anatomy.joint_names(model, scalar), scalar, strict=True))
        for name in settings.joints:
            if name not in known or settings.joints.count(name) > 1:
                cause = f"{name} is listed twice" if name in known else unknown("hinge or slide", name, known)
                raise InputError(f"robot.joints: {cause}")
        return np.array([known[name] for name in settings.joints])
    joints = np.array(list(dict.fromkeys(model.actuator_trnid[is_on_scalar_joint(model) & is_enabled(model), 0])), int)
    if not model.nactuator:
        followers = model.eq_obj1id[model.eq_type == mujoco.mjtEq.mjEQ_JOINT.value]
        roots = model.body_rootid[model.jnt_bodyid[scalar]]
        joints = np.setdiff1d(scalar[roots == np.bincount(roots, minlength=1).argmax()], followers)
    if not len(joints):
        raise InputError("it has no actuator on a hinge or slide joint; name the joints to drive in robot.joints")
    return joints


def _joints_to_hold(model: mujoco.MjModel, compared: np.ndarray) -> np.ndarray:
    """Those that would hang limp: a position servo holds its joint by itself."""
    if not model.nactuator:
        return np.setdiff1d(_joints(model, RobotSettings(file="-")), compared)
    driven = np.setdiff1d(model.actuator_trnid[is_on_scalar_joint(model) & is_enabled(model), 0], compared)
    return driven[np.isnan(anatomy.servo_gains(model, driven)[0])]


def _keyframe(model: mujoco.MjModel, settings: RobotSettings) -> int | None:
    names = [model.key(key).name for key in range(model.nkey)]
    if isinstance(settings.pose, str):
        if settings.pose not in names:
            raise InputError(
                f"robot.pose: {unknown('keyframe', settings.pose, names) if names else 'it has no keyframe'}"
            )
        return names.index(settings.pose)
    return next((names.index(name) for name in _POSES if name in names), 0 if names else None)


def _rest_pose(model: mujoco.MjModel, settings: RobotSettings) -> np.ndarray:
    key, scalar = _keyframe(model, settings), np.flatnonzero(np.isin(model.jnt_type, _SCALAR))
    rest = (model.qpos0 if key is None else model.key_qpos[key]).copy()
    given, known = settings.pose if isinstance(settings.pose, dict) else {}, anatomy.joint_names(model, scalar)
    for name in given.keys() - set(known):
        raise InputError(f"robot.pose: {unknown('hinge or slide', name, known)}")
    unposed = {}
    for joint, name in zip(scalar, known, strict=True):
        at, (low, high) = model.jnt_qposadr[joint], model.jnt_range[joint]
        rest[at] = given.get(name, rest[at])
        if model.jnt_limited[joint] and not low - 1e-3 <= rest[at] <= high + 1e-3:
            if name in given:
                raise InputError(f"robot.pose: {name} rests at {rest[at]:g}, outside {low:g} to {high:g} (rad or m)")
            rest[at] = (low + high) / 2 if key is None else np.clip(rest[at], low, high)
            if key is None and anatomy.free_base(model, np.array([joint])) is not None:
                unposed[name] = f"{name}: {rest[at]:.3g}"
    if unposed:
        middles = ", ".join(unposed.values())
        raise InputError(
            f"it has no pose within its joints' ranges; set robot.pose, say to their middles: {{{middles}}}"
        )
    return rest


def _replace_actuators(spec: mujoco.MjSpec, model: mujoco.MjModel, joints: list[int]) -> None:
    """The new ones come last, and take over the old ones' names, by which sensors find them."""
    old, names, keys = list(spec.actuators), anatomy.joint_names(model, np.array(joints)), list(spec.keys)
    kept = [
        n for n in range(model.nactuator) if not (is_on_scalar_joint(model)[n] and model.actuator_trnid[n, 0] in joints)
    ]
    group = next(group for group in range(32) if not model.opt.disableactuator >> group & 1)
    for joint, name in zip(joints, names, strict=True):
        spec.joints[joint].name = name
        new = spec.add_actuator(spec.default, trntype=mujoco.mjtTrn.mjTRN_JOINT, target=name, group=group)
        new.set_to_motor()
        new.ctrllimited = new.forcelimited = new.actlimited = False
        new.inheritrange = new.delay = new.nsample = 0
        own_name = ""
        for first in (old[number] for number in anatomy.actuators_of(model, joint)[:1]):
            new.gear, new.armature, new.damping, own_name = first.gear, first.armature, first.damping, first.name
        for number in np.flatnonzero(is_on_scalar_joint(model) & (model.actuator_trnid[:, 0] == joint)):
            spec.delete(old[number])
        new.name = own_name
    for key, ctrl in zip(keys, model.key_ctrl, strict=True):
        key.ctrl, key.act = [*ctrl[kept], *np.zeros(len(joints))], []


def _set_timing(model: mujoco.MjModel, settings: RobotSettings, task: RobotTask) -> int:
    """The steps of the physics for an action."""
    seconds, own = 1 / task.policy_hz, model.opt.timestep
    substeps = math.ceil(seconds / (settings.timestep or max(own, min(2.5 * own, task.coarsest_timestep))) - 1e-6)
    if settings.timestep and not math.isclose(substeps * settings.timestep, seconds, rel_tol=1e-4):
        raise InputError(
            f"robot.timestep must divide the {seconds:g} s between two actions, as {seconds / substeps:.5g} does"
        )
    model.opt.timestep = seconds / substeps
    anatomy.use_implicit_damping(model)
    return substeps


def _holding_ctrl(
    model: mujoco.MjModel, rest: np.ndarray, held: np.ndarray, added: np.ndarray, settings: RobotSettings
) -> tuple[np.ndarray, np.ndarray]:
    """The `ctrl` and `act` with which all other actuators stay at rest. The `held` ones become servos."""
    key, gain, bias = _keyframe(model, settings), model.actuator_gainprm[:, 0], model.actuator_biasprm
    if len(held):
        # Full torque at 0.1 rad, and a time constant of 50 ms.
        stiffness = 10 * np.abs(model.actuator_forcerange[held]).max(axis=1)
        bias[held, 1], bias[held, 2] = -stiffness, -0.05 * stiffness
    lengths, holds = anatomy.posed(model, rest).actuator_length, is_servo(model) & (bias[:, 1] < 0) & (gain != 0)
    ctrl = np.where(holds, -(bias[:, 0] + bias[:, 1] * lengths) / np.where(holds, gain, 1), 0)
    if key is not None:
        ctrl = np.where(holds | np.isin(np.arange(model.nu), added), ctrl, model.key_ctrl[key])
    act, has_state = np.zeros(model.na), holds & (model.actuator_actnum == 1)
    act[model.actuator_actadr[has_state]] = ctrl[has_state]
    # Its ctrl is the speed of its target.
    ctrl[has_state & (model.actuator_dyntype == mujoco.mjtDyn.mjDYN_INTEGRATOR.value)] = 0
    return ctrl, act
