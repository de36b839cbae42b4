"""The time constant, in seconds, of a low-pass filter on the actions."""

import math
from typing import Annotated, Any

from pydantic import Field

from actionscape.config.fields import Real
from actionscape.control.settings.definition import ControlSetting


class Smoothing(ControlSetting):
    name = "smoothing"
    on_rig = False

    smoothing: Annotated[Real, Field(ge=0, le=10)] = 0.0

    def adjust(self, controller: Any) -> None:
        kept, steer = math.exp(-controller.simulator.timestep / self.smoothing), controller.steer
        controller.smoothed = controller.action * 0

        def smoothed() -> None:
            controller.smoothed += (1 - kept) * (controller.action - controller.smoothed)
            controller.steer_by(controller.smoothed, steer)

        def start(copies: Any) -> None:
            controller.smoothed[copies] = 0

        controller.steer = smoothed
        controller.after_start(start)
