"""Each controller in the numbers that one would put on a robot."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from actionscape.config.conditions import Condition
from actionscape.control.controller import TORQUE
from actionscape.errors import InputError
from actionscape.figures.definition import Exhibit, compared
from actionscape.figures.stored import StoredCondition
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np
    import pandas as pd

    from actionscape.control.setup import Setup
    from actionscape.store.gains import read_gains
    from actionscape.tasks.anatomy import joint_names

_COLUMNS = ["task", "mode", "joint", "kp", "kd", "centre", "limit", "torque_limit"]


def controllers_table(conditions: list[StoredCondition]) -> pd.DataFrame:
    frames = [frame.assign(task=one.task, mode=one.label) for one in conditions for frame in _rows(one)]
    table = pd.concat(frames, ignore_index=True)
    return table.reindex(columns=[*_COLUMNS, *table.columns.difference(_COLUMNS, sort=False)])


def _rows(one: StoredCondition) -> list[pd.DataFrame]:
    """Those of the joints; then those of the hand's axes, for what acts along them."""
    controller: Any = Setup.of(one.settings["gains"], read_gains(one.files["gains"][0])).controller(1)
    joints, simulator = controller.joints, controller.simulator
    # The one task without a model has one joint, which it drives in N·m.
    names, strength = ["joint0"], np.ones(1)
    with suppress(InputError):
        robot = simulator.robot()
        names, strength = joint_names(robot.model, robot.joint_ids), robot.strength
    bound = np.maximum(-joints["min_control"], joints["max_control"]) * np.abs(strength)
    at_joints = pd.DataFrame({"joint": names, "torque_limit": np.where(bound < 1e9, bound, np.inf)})
    at_hand = pd.DataFrame({"joint": ["hand x", "hand y", "hand z"]}) if controller.moves_hand else at_joints
    for name, values in zip(controller.gain_names, controller.gains[:, 0], strict=True):
        # Only kp and kd are known to be factors of the torque.
        if controller.gain_size:
            at_hand[name] = values
        else:
            at_joints[name] = values * (np.abs(strength) if name in ("kp", "kd") else 1)
    centre, limit = controller.action_range.T
    if controller.target_kind == TORQUE and not controller.moves_hand:
        centre, limit = centre * strength + 0.0, limit * np.abs(strength)
    at_hand["centre"], at_hand["limit"] = centre, limit
    hz = 1 / simulator.timestep
    frames = [at_joints, at_hand] if controller.moves_hand else [at_joints]
    return [frame.assign(clip=controller.action_space.high[0], policy_hz=hz) for frame in frames]


def _with_a_law(conditions: list[Condition]) -> list[Condition]:
    return [condition for condition in compared(conditions) if condition.settings.control.mode != "native"]


CONTROLLERS = Exhibit(
    "controllers", controllers_table, ("gains",), select=_with_a_law, target="gains", builds_tasks=True
)
