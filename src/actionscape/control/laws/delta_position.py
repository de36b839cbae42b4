"""An action is a step from the current angle to the target."""

from typing import Any

from actionscape.control.controller import DELTA_POSITION, JointController

#: Of half the joint's range.
STEP = 0.2


class DeltaPosition(JointController):
    name = "delta_position"
    target_kind = DELTA_POSITION
    gain_names = ("kp", "kd")

    @staticmethod
    def span(joints: Any) -> tuple:
        return 0.0, STEP * joints["half_range"]
