"""An action is a step of the hand, which operational-space control follows. Its gains are in 1/s² and 1/s."""

from typing import Any

from actionscape.control.controller import TORQUE
from actionscape.control.laws.hand import HandController
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np

#: Towards the rest pose, in the motions that leave the hand alone.
POSTURE_KP, POSTURE_KD = 10.0, 2 * 10.0**0.5
#: Keeps the hand's inertia finite where the arm cannot move it, as a share of its mean inverse.
REGULARISER = 1e-3


class HandImpedance(HandController):
    name = "hand_impedance"
    target_kind = TORQUE
    gain_size = 3

    def prepare(self) -> None:
        self.goal = self.dynamics.hand.copy()

    def aim(self) -> None:
        self.goal[:] = self.dynamics.hand + self.hand_step()

    def torque(self, _: Any, position: Any, velocity: Any, kp: Any, kd: Any) -> Any:  # type: ignore[override]
        dynamics = self.dynamics
        jacobian, inertia = dynamics.jacobian, dynamics.inertia
        mobility = jacobian @ np.linalg.solve(inertia, jacobian.mT)
        mobility += np.eye(3) * (REGULARISER / 3 * np.trace(mobility, axis1=1, axis2=2)[:, None, None] + 1e-12)
        wanted = kp * (self.goal - dynamics.hand) - kd * np.matvec(jacobian, velocity)
        posture = POSTURE_KP * (self.joints["rest"] - position) - POSTURE_KD * velocity
        # The posture's share of the hand's acceleration is taken back, which projects it into the null space.
        force = np.linalg.solve(mobility, (wanted - np.matvec(jacobian, posture))[..., None])
        return (jacobian.mT @ force)[..., 0] + np.matvec(inertia, posture) + dynamics.bias
