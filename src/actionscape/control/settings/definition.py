"""The base of all control settings."""

from typing import Any, ClassVar

from actionscape.config.fields import Section
from actionscape.control.controller import Controller, JointController
from actionscape.tasks.definition import TaskDefinition


class ControlSetting(Section):
    """Its fields are keys of a variant and arguments of `make_env`. At their defaults none of its code runs."""

    name: ClassVar[str]
    #: Whether it counts where gains are tuned, which is done without actions.
    on_rig: ClassVar[bool] = True

    def adjust(self, controller: JointController) -> None:
        raise NotImplementedError

    def suited(self, law: type[Controller], task: TaskDefinition) -> dict[str, Any]:
        """Values that the law or the task puts in place of its own. Raises an `InputError` if it has no meaning."""
        return {}

    def needs_trial(self) -> bool:
        """Whether only the model can tell if it is valid."""
        return False
