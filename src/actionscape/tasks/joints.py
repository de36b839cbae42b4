"""The joints that a task's motors drive."""

import numpy as np

#: One record a motor, in the order of the task's actions. The first three fields are columns of `Simulator.state`.
JOINT = np.dtype(
    [
        ("position", np.int64),
        ("velocity", np.int64),
        ("control", np.int64),
        # The middle of the range.
        ("centre", np.float64),
        ("half_range", np.float64),
        ("rest", np.float64),
        ("top_speed", np.float64),
        # Where the torque stops growing. A control is the task's action, less the action that gives no torque.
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
#: A bound this large stands for none: dm_control gives MuJoCo's largest number to a motor without a range.
NO_BOUND = 1e10


def joint_limits(joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    room = np.where(joints["limited"], joints["half_range"], np.inf)
    return joints["centre"] - room, joints["centre"] + room
