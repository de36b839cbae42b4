"""What a model says of a robot's joints, and the defaults for what it leaves open. docs/any-robot.md states them."""

import mujoco
import numpy as np

from actionscape.tasks.actuators import force_limits, is_enabled, is_on_scalar_joint, is_servo

#: What a joint without a torque limit can reach beyond holding its load, in rad/s² or m/s².
ACCELERATION = 20.0
POSES = 64
#: These count at the joint by the square of the gear.
GEARED_FIELDS = ("actuator_armature", "actuator_damping", "actuator_dampingpoly")
#: What makes an actuator a torque motor.
MOTOR_FIELDS = {
    "actuator_gaintype": mujoco.mjtGain.mjGAIN_FIXED.value,
    "actuator_biastype": mujoco.mjtBias.mjBIAS_AFFINE.value,
    "actuator_gainprm": np.eye(1, mujoco.mjNGAIN),
    "actuator_biasprm": 0,
    "actuator_gear": np.eye(1, 6),
    "actuator_ctrllimited": False,
    "actuator_forcelimited": True,
    "actuator_forcerange": 0,
}


def joint_names(model: mujoco.MjModel, joints: np.ndarray) -> list[str]:
    return [model.joint(joint).name or f"joint{joint}" for joint in joints]


def lineage(model: mujoco.MjModel, body: int) -> list[int]:
    """A body and all above it but the world."""
    return [int(body), *lineage(model, model.body_parentid[body])] if body else []


def beyond(model: mujoco.MjModel, body: int) -> np.ndarray:
    """For each body, whether it is this one or hangs from it."""
    return np.array([body in lineage(model, other) for other in range(model.nbody)])


def is_solid(model: mujoco.MjModel) -> np.ndarray:
    """For each shape, whether it collides."""
    return (model.geom_contype | model.geom_conaffinity) > 0


def free_base(model: mujoco.MjModel, joints: np.ndarray) -> int | None:
    """The free joint that carries these joints."""
    roots = model.body_rootid[model.jnt_bodyid]
    free = np.flatnonzero((model.jnt_type == mujoco.mjtJoint.mjJNT_FREE.value) & np.isin(roots, roots[joints]))
    return int(free[0]) if len(free) else None


def posed(model: mujoco.MjModel, qpos: np.ndarray, data: mujoco.MjData | None = None) -> mujoco.MjData:
    data = data or mujoco.MjData(model)
    data.qpos[:] = qpos
    mujoco.mj_fwdPosition(model, data)
    mujoco.mj_fwdVelocity(model, data)
    return data


def nearby_pose(
    model: mujoco.MjModel, joints: np.ndarray, rest: np.ndarray, spread: float, rng: np.random.Generator
) -> np.ndarray:
    """Uniform within `spread` rad of rest, or a tenth as many metres, and within the joints' ranges."""
    at, qpos = model.jnt_qposadr[joints], rest.copy()
    spreads = np.where(model.jnt_type[joints] == mujoco.mjtJoint.mjJNT_SLIDE.value, spread / 10, spread)
    low, high = np.where(model.jnt_limited[joints], model.jnt_range[joints].T, [[-np.inf], [np.inf]])
    qpos[at] = rng.uniform((rest[at] - spreads).clip(low, high), (rest[at] + spreads).clip(low, high))
    for follower, leader, terms in couplings(model):
        (y, x), zero = model.jnt_qposadr[[follower, leader]], model.qpos0
        if leader in joints:
            qpos[y] = zero[y] + np.polyval(terms[::-1], qpos[x] - zero[x])
        elif follower in joints and terms[1]:
            qpos[x] = zero[x] + (qpos[y] - zero[y] - terms[0]) / terms[1]
    return qpos


def loads(model: mujoco.MjModel, joints: np.ndarray, rest: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The largest inertia that each joint moves, and the largest torque of gravity on it, over poses around rest.

    A floating robot stays near its rest pose, which alone counts, and keeps its like joints alike.
    """
    rng, data, dofs, found = np.random.default_rng(0), None, model.jnt_dofadr[joints], []
    others = 0 if free_base(model, joints) is not None else POSES
    for qpos in (rest, *(nearby_pose(model, joints, rest, 1.5, rng) for _ in range(others))):
        data = posed(model, qpos, data)
        # The diagonal is the last entry of each sparse row.
        found.append([data.M[model.M_rowadr[dofs] + model.M_rownnz[dofs] - 1], np.abs(data.qfrc_bias[dofs])])
    inertia, gravity = np.max(found, axis=0)
    return inertia, gravity


def levers(model: mujoco.MjModel, joints: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """At rest, from each hinge to the farthest shape that it moves. For a slide, 1."""
    data, found = posed(model, rest), []
    for joint in joints:
        moved = beyond(model, model.jnt_bodyid[joint])
        shapes = moved[model.geom_bodyid] & is_solid(model)
        distances = np.linalg.norm(np.vstack([data.geom_xpos[shapes], data.xipos[moved]]) - data.xanchor[joint], axis=1)
        # A capsule reaches well past its centre.
        distances[: shapes.sum()] += np.where(
            model.geom_type == mujoco.mjtGeom.mjGEOM_CAPSULE.value, model.geom_size[:, 1], 0
        )[shapes]
        found.append(1.0 if model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_SLIDE.value else distances.max())
    return np.array(found)


def carried_mass(model: mujoco.MjModel, joints: np.ndarray) -> float:
    """That of a floating robot. A fixed base carries its own."""
    base = free_base(model, joints)
    return 0.0 if base is None else float(model.body_subtreemass[model.jnt_bodyid[base]])


def actuators_of(model: mujoco.MjModel, joint: int) -> np.ndarray:
    return np.flatnonzero(is_on_scalar_joint(model) & is_enabled(model) & (model.actuator_trnid[:, 0] == joint))


def couplings(model: mujoco.MjModel) -> list[tuple[int, int, np.ndarray]]:
    """Each joint that is a polynomial of another, that other, and the coefficients from the constant up."""
    is_coupling = (
        (model.eq_type == mujoco.mjtEq.mjEQ_JOINT.value) & model.eq_active0.astype(bool) & (model.eq_obj2id >= 0)
    )
    return [(model.eq_obj1id[n], model.eq_obj2id[n], model.eq_data[n, :5]) for n in np.flatnonzero(is_coupling)]


def torque_limits(model: mujoco.MjModel, joints: np.ndarray, rest: np.ndarray) -> np.ndarray:
    """The lowest and the highest torque at each joint, as two rows."""
    forces, (inertia, gravity) = force_limits(model), loads(model, joints, rest)
    weight = carried_mass(model, joints) * np.linalg.norm(model.opt.gravity)
    assumed = np.maximum(
        2 * gravity + ACCELERATION * inertia + 2 * model.dof_frictionloss[model.jnt_dofadr[joints]],
        weight * levers(model, joints, rest),
    )
    limits = []
    for joint, default in zip(joints, assumed, strict=True):
        stated = model.jnt_actfrcrange[joint] if model.jnt_actfrclimited[joint] else np.array([-np.inf, np.inf])
        if len(mine := actuators_of(model, joint)) and not np.isnan(forces[:, mine]).any():
            stated = stated.clip(*np.sort(forces[:, mine] * model.actuator_gear[mine, 0], axis=0).sum(axis=1))
        limits.append(stated if np.isfinite(stated).all() else np.array([-1, 1]) * float(f"{default:.3g}"))
    return np.array(limits).T


def servo_gains(model: mujoco.MjModel, joints: np.ndarray) -> np.ndarray:
    """kp and kd at each joint, as two rows; NaN without a position servo."""
    gains = np.full((2, len(joints)), np.nan)
    for column, joint in enumerate(joints):
        servos = [actuator for actuator in actuators_of(model, joint) if is_servo(model)[actuator]]
        if (total := -(model.actuator_gear[servos, 0] ** 2) @ model.actuator_biasprm[servos, 1:3])[0] > 0:
            gains[:, column] = np.abs(total)
    return gains


def as_torque_motors(model: mujoco.MjModel, actuators: np.ndarray, limits: np.ndarray) -> None:
    """In place. Each takes its `ctrl` in N·m or N, to which a position and a velocity term can be added."""
    for field in GEARED_FIELDS:
        getattr(model, field)[actuators] = (
            getattr(model, field)[actuators].T * model.actuator_gear[actuators, 0] ** 2
        ).T
    for field, value in (MOTOR_FIELDS | {"actuator_forcerange": limits.T}).items():
        getattr(model, field)[actuators] = value


def use_implicit_damping(model: mujoco.MjModel) -> None:
    """Under the explicit integrators a servo's usual kd is unstable."""
    if model.opt.integrator in (mujoco.mjtIntegrator.mjINT_EULER.value, mujoco.mjtIntegrator.mjINT_RK4.value):
        model.opt.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST.value
