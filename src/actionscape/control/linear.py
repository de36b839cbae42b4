"""The kernels of the linear laws: from an action to a target, and from a target to a torque."""

import numpy as np

from actionscape.control.controller import DELTA_POSITION, POSITION, TORQUE, VELOCITY
from actionscape.runtime.compiled import exact_kernel
from actionscape.tasks.angles import wrapped


@exact_kernel
def aim(
    kind: int, action: np.ndarray, action_range: np.ndarray, state: np.ndarray, joints: np.ndarray, target: np.ndarray
) -> None:
    for copy in range(len(state)):
        for j, joint in enumerate(joints):
            target[copy, j] = action_range[j, 0] + action_range[j, 1] * action[copy, j]
            if kind == DELTA_POSITION:
                target[copy, j] += state[copy, joint.position]


@exact_kernel
def drive(kind: int, target: np.ndarray, gains: np.ndarray, state: np.ndarray, joints: np.ndarray) -> None:
    """Write the linear law's output into the state. `gains` is [name, copy, joint], with kd last."""
    for copy in range(len(state)):
        for j, joint in enumerate(joints):
            velocity = state[copy, joint.velocity]
            if kind == TORQUE:
                output = target[copy, j]
            elif kind == VELOCITY:
                output = joint.direction * gains[0, copy, j] * (target[copy, j] - velocity)  # Eq. 1
            else:
                error = target[copy, j] - state[copy, joint.position]
                error = wrapped(error) if joint.wraps else error
                output = joint.direction * (gains[0, copy, j] * error - gains[1, copy, j] * velocity)  # Eq. 2
            # Written so that a NaN passes through, to be noticed.
            output = joint.min_control if output < joint.min_control else output
            state[copy, joint.control] = joint.max_control if output > joint.max_control else output


@exact_kernel
def command(kind: int, target: np.ndarray, gains: np.ndarray, state: np.ndarray, joints: np.ndarray) -> None:
    """As `drive`, but only the term with the target: MuJoCo adds the others at each step of the physics."""
    for copy in range(len(state)):
        for j, joint in enumerate(joints):
            goal, position = target[copy, j], state[copy, joint.position]
            if joint.wraps and kind >= POSITION:
                goal = position + wrapped(goal - position)
            state[copy, joint.control] = goal if kind == TORQUE else gains[0, copy, j] * goal


@exact_kernel
def aim_and_drive(
    kind: int,
    action: np.ndarray,
    action_range: np.ndarray,
    target: np.ndarray,
    gains: np.ndarray,
    state: np.ndarray,
    joints: np.ndarray,
) -> None:
    """Both in one call: with a single copy, the call costs more than the work."""
    aim(kind, action, action_range, state, joints, target)
    drive(kind, target, gains, state, joints)


@exact_kernel
def read_joints(kind: int, target: np.ndarray, state: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """Target, position and velocity, each [copy, joint], with a position target moved to its nearest turn."""
    reading = np.empty((3, len(state), len(joints)))
    for copy in range(len(state)):
        for j, joint in enumerate(joints):
            goal, position = target[copy, j], state[copy, joint.position]
            if joint.wraps and kind >= POSITION:
                goal = position + wrapped(goal - position)
            reading[0, copy, j], reading[1, copy, j] = goal, position
            reading[2, copy, j] = state[copy, joint.velocity]
    return reading
