"""How often the law is evaluated: at each action of the `policy`, or at each step of the `physics`."""

from typing import Annotated

from actionscape.config.fields import one_of
from actionscape.control.controller import JointController
from actionscape.control.settings.definition import ControlSetting


class Rate(ControlSetting):
    name = "rate"

    rate: Annotated[str, one_of("policy", "physics")] = "policy"

    def adjust(self, controller: JointController) -> None:
        controller.drive_each_substep()
