"""An action is a torque, over each motor's range."""

from typing import Any

from actionscape.control.controller import TORQUE, JointController


class Torque(JointController):
    name = "torque"
    target_kind = TORQUE

    @staticmethod
    def span(joints: Any) -> tuple:
        middle = (joints["max_control"] + joints["min_control"]) / 2
        return middle, joints["max_control"] - middle
