"""The seconds after which an action reaches the law. The law's own feedback has no delay."""

from typing import Annotated, Any

from pydantic import Field

from actionscape.config.fields import Real
from actionscape.control.settings.definition import ControlSetting
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np


class Delay(ControlSetting):
    name = "delay"
    on_rig = False

    delay: Annotated[Real, Field(ge=0, le=2)] = 0.0

    def needs_trial(self) -> bool:
        return True

    def adjust(self, controller: Any) -> None:
        simulator, steer = controller.simulator, controller.steer
        actions = int(self.delay / simulator.timestep + 1e-6)
        rest = self.delay - actions * simulator.timestep
        is_within_step = rest > 1e-6 * simulator.timestep
        #: The newest first. Before an episode's first action there were zeros.
        controller.waiting = np.zeros((actions + 1, *controller.action.shape), np.float32)

        def deliver() -> None:
            controller.steer_by(controller.waiting[-1], steer)

        def queue() -> None:
            controller.waiting[1:] = controller.waiting[:-1].copy()
            controller.waiting[0] = controller.action
            (controller.carry_on_driving if is_within_step else deliver)()

        def start(copies: Any) -> None:
            controller.waiting[:, copies] = 0
            if is_within_step:
                controller.steer_alone(copies, lambda: controller.steer_by(0, steer))

        if is_within_step:
            simulator.call_at(rest, deliver)
        controller.steer = queue
        controller.after_start(start)
