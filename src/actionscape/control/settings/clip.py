"""The bound on actions. Beyond 1, `limit` sets how far the policy explores, and not how far it can reach."""

from actionscape.config.fields import Positive
from actionscape.control.controller import JointController
from actionscape.control.settings.definition import ControlSetting
from actionscape.runtime.deferred import deferred

with deferred():
    from gymnasium import spaces


class Clip(ControlSetting):
    name = "clip"

    clip: Positive = 1.0

    def adjust(self, controller: JointController) -> None:
        controller.action_space = spaces.Box(-self.clip, self.clip, controller.action_space.shape)
