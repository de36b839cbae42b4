"""An action is a step of the hand, which damped least squares turns into targets for the joints."""

from actionscape.control.controller import DELTA_POSITION
from actionscape.control.laws.hand import HandController
from actionscape.control.laws.position import Position
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np

    from actionscape.tasks.joints import joint_limits

#: In m.
DAMPING = 0.05


class HandIk(HandController):
    name = "hand_ik"
    target_kind = DELTA_POSITION
    tuned_as = Position

    def prepare(self) -> None:
        self._stops, _ = joint_limits(self.joints), self.dynamics.hand

    def aim(self) -> None:
        jacobian = self.dynamics.jacobian
        pull = np.linalg.solve(jacobian @ jacobian.mT + DAMPING**2 * np.eye(3), self.hand_step()[..., None])
        (self.position + (jacobian.mT @ pull)[..., 0]).clip(*self._stops, out=self.target)
