"""How far an action of 1 moves the target, in place of the mode's default: one number, or one for each joint."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from actionscape.config.fields import Nullable, Positive, as_numbers
from actionscape.control.controller import DELTA_POSITION, POSITION, JointController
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
        is_distance = controller.target_kind in (POSITION, DELTA_POSITION) and not controller.moves_hand
        if is_distance and not isinstance(self.limit, list):
            # One number that suits a robot's hinges, in rad, is far too many metres for a short slide.
            controller.action_range[:, 1] = controller.action_range[:, 1].clip(
                max=controller.simulator.farthest_steps()
            )
