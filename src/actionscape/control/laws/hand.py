"""What the laws share whose action is a step of the hand."""

from typing import Any

from actionscape.control.controller import JointController
from actionscape.errors import InputError
from actionscape.tasks.definition import TaskDefinition

#: In m, along each of the world's axes.
STEP = 0.05


class HandController(JointController):
    gain_names = ("kp", "kd")
    moves_hand = True

    @classmethod
    def check(cls, task: TaskDefinition) -> None:
        if not task.robot_task:
            raise InputError(f"mode {cls.name} needs a task with the key robot, such as reach")

    @staticmethod
    def span(joints: Any) -> tuple:
        return [0.0] * 3, [STEP] * 3

    def action_size(self) -> int:
        return 3

    def hand_step(self) -> Any:
        return self.action_range[:, 1] * self.action
