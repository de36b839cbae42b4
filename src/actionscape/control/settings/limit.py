"""How far an action of 1 moves the target, in place of the mode's default: one number, or one for each joint."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from actionscape.config.fields import Nullable, Positive, as_numbers
from actionscape.control.controller import JointController
from actionscape.control.gains import for_each_joint
from actionscape.control.settings.definition import ControlSetting


def _one_or_several(value: Any) -> Any:
    return numbers[0] if len(numbers := as_numbers(value)) == 1 else numbers


class Limit(ControlSetting):
    name = "limit"

    limit: Annotated[
        Positive | Annotated[list[Positive], Field(min_length=1)] | None, Nullable, BeforeValidator(_one_or_several)
    ] = None

    def needs_trial(self) -> bool:
        return isinstance(self.limit, list)

    def adjust(self, controller: JointController) -> None:
        controller.action_range[:, 1] = for_each_joint("limit", self.limit, len(controller.action_range))
