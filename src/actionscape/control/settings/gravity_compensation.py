"""Whether the torque that holds the robot against gravity is added to the law's."""

from actionscape.control.controller import JointController
from actionscape.control.settings.definition import ControlSetting


class GravityCompensation(ControlSetting):
    name = "gravity_compensation"

    gravity_compensation: bool = False

    def needs_trial(self) -> bool:
        return True

    def adjust(self, controller: JointController) -> None:
        controller.simulator.compensate_gravity()
