"""An action is a step from the last target to the next, which the policy therefore observes."""

from typing import Any

from actionscape.control.laws.delta_position import DeltaPosition
from actionscape.runtime.deferred import deferred

with deferred():
    from actionscape.tasks.joints import joint_limits


class DeltaTarget(DeltaPosition):
    name = "delta_target"

    def prepare(self) -> None:
        self._stops = joint_limits(self.joints)

    def reset(self, copies: Any) -> None:
        self.target[copies] = self.position[copies].clip(*self._stops)

    def aim(self) -> None:
        (self.target + self.action_range[:, 1] * self.action).clip(*self._stops, out=self.target)

    def observed(self) -> Any:  # type: ignore[override]
        target, position, _ = self.read()
        return target - position
