"""Gravity compensation by MuJoCo itself, within the joints' torque limits."""

import mujoco
import numpy as np

from actionscape.errors import InputError
from actionscape.tasks.robot import Robot


def compensate_gravity(model: mujoco.MjModel, robot: Robot) -> None:
    """In place."""
    joints, roots = robot.joint_ids, model.body_rootid
    bodies = np.isin(roots, roots[model.jnt_bodyid[joints]])
    all_joints = np.flatnonzero(bodies[model.jnt_bodyid])
    if (model.jnt_type[all_joints] <= mujoco.mjtJoint.mjJNT_BALL.value).any():
        raise InputError("gravity_compensation needs a fixed base and no ball joints; set it to false")
    data = mujoco.MjData(model)
    mujoco.mj_fwdPosition(model, data)
    actuated = {
        dof
        for row, n in zip(data.moment_rowadr, data.moment_rownnz, strict=True)
        for dof in data.moment_colind[row : row + n]
    }
    passive = [joint for joint in all_joints if model.jnt_dofadr[joint] not in actuated]
    model.body_gravcomp[bodies], model.jnt_actgravcomp[all_joints] = 1, True
    # A limit of 0 leaves a joint without a motor to gravity.
    model.jnt_actfrclimited[[*joints, *passive]] = True
    model.jnt_actfrcrange[joints], model.jnt_actfrcrange[passive] = robot.wiring.bounds.T, 0
    mujoco.mj_setConst(model, data)
