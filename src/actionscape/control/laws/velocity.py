"""An action is a target velocity."""

from typing import Any

from actionscape.control.controller import VELOCITY, JointController


class Velocity(JointController):
    name = "velocity"
    target_kind = VELOCITY
    gain_names = ("kd",)

    @staticmethod
    def span(joints: Any) -> tuple:
        return 0.0, joints["top_speed"]
