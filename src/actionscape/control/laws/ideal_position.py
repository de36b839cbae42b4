"""An action is the next angle itself, and the physics is skipped."""

from actionscape.catalog import TASKS
from actionscape.control.laws.position import Position
from actionscape.errors import InputError
from actionscape.runtime.deferred import deferred
from actionscape.tasks.definition import TaskDefinition

with deferred():
    from actionscape.tasks.joints import joint_limits


class IdealPosition(Position):
    name = "ideal_position"
    gain_names = ()

    @classmethod
    def check(cls, task: TaskDefinition) -> None:
        if not task.posable:
            posable = ", ".join(name for name, known in TASKS.items() if known.posable)
            raise InputError(f"ideal_position skips the physics, which has a meaning only on {posable}")

    def prepare(self) -> None:
        # Off centre, targets pass the nearer limit, and no physics holds the joint back.
        self._stops = joint_limits(self.joints) if (self.action_range[:, 0] != self.joints["centre"]).any() else None

    def drive(self) -> None:
        if self._stops:
            self.target.clip(*self._stops, out=self.target)

    def step(self) -> bool:
        self.steer()
        return self.simulator.jump(self.target)  # type: ignore[attr-defined]
