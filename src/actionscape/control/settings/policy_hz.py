"""The policy's actions in each second, in place of the task's own rate."""

from typing import Annotated

from actionscape.config.fields import Nullable, Positive
from actionscape.control.controller import JointController
from actionscape.control.settings.definition import ControlSetting


class PolicyRate(ControlSetting):
    name = "policy_hz"

    policy_hz: Annotated[Positive | None, Nullable] = None

    def needs_trial(self) -> bool:
        return True

    def adjust(self, controller: JointController) -> None:
        controller.simulator.set_rate(float(self.policy_hz or 0))
