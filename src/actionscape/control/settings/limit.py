"""How far an action of 1 moves the target, in place of the mode's default."""

from typing import Annotated

from actionscape.config.fields import Nullable, Positive
from actionscape.control.controller import JointController
from actionscape.control.settings.definition import ControlSetting


class Limit(ControlSetting):
    name = "limit"

    limit: Annotated[Positive | None, Nullable] = None

    def adjust(self, controller: JointController) -> None:
        controller.action_range[:, 1] = self.limit
