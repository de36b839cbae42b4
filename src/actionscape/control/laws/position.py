"""An action is a target angle."""

from typing import Any, ClassVar

from actionscape.control.controller import POSITION, JointController


class Position(JointController):
    name = "position"
    target_kind = POSITION
    gain_names: ClassVar[tuple[str, ...]] = ("kp", "kd")

    @staticmethod
    def span(joints: Any) -> tuple:
        return joints["centre"], joints["half_range"]
