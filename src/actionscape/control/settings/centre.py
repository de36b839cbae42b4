"""The position target of action 0: the `rest` pose, the `middle` of each joint's range, or numbers."""

import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from actionscape.config.fields import Real, as_numbers
from actionscape.control.controller import POSITION, Controller, JointController
from actionscape.control.gains import for_each_joint
from actionscape.control.settings.definition import ControlSetting
from actionscape.errors import InputError
from actionscape.runtime.deferred import deferred
from actionscape.tasks.definition import TaskDefinition

with deferred():
    import numpy as np

    from actionscape.tasks.joints import joint_limits


def _centre(value: Any) -> Any:
    if not isinstance(value, str) or re.match(r"[-+.\d]", value.strip()):
        return value if value is None else as_numbers(value)
    if value.strip().lower() not in ("rest", "middle"):
        raise ValueError(f"should be rest, middle or numbers, not {value!r}")
    return value.strip().lower()


class Centre(ControlSetting):
    name = "centre"

    #: In a config, none stands for the task's default. Once that is filled in, it stands for the middle.
    centre: Annotated[
        Annotated[list[Real], Field(min_length=1)] | Literal["rest", "middle"] | None, BeforeValidator(_centre)
    ] = None

    def suited(self, law: type[Controller], task: TaskDefinition) -> dict[str, Any]:
        if law.target_kind != POSITION:
            if self.centre is not None:
                raise InputError(f"centre is the target angle of action 0, which mode {law.name} does not have")
            return {}
        if isinstance(self.centre, list):
            for_each_joint("centre", self.centre, task.joints)
        centre = self.centre or task.centre
        return {"centre": None if centre == "middle" else centre}

    def needs_trial(self) -> bool:
        return isinstance(self.centre, list)

    def adjust(self, controller: JointController) -> None:
        joints = controller.joints
        low, high = joint_limits(joints)
        if controller.target_kind != POSITION:
            # The source of a user's law may not have shown what its actions are.
            if self.centre != "rest":
                raise InputError(f"centre gives positions, but the actions of mode {controller.name} are no positions")
            return
        is_rest = self.centre == "rest"
        centre = (
            joints["rest"].clip(low, high) if is_rest else np.array(for_each_joint("centre", self.centre, len(low)))
        )
        # The slack admits a limit that was typed to three decimals.
        for j in np.flatnonzero((centre < low - 1e-3) | (centre > high + 1e-3)):
            raise InputError(
                f"centre {centre[j]:g} is outside the range of joint {j}, {low[j]:g} to {high[j]:g} (rad or m)"
            )
        controller.action_range[:, 0] = centre
        # To the farther limit, so that no pose is out of reach.
        controller.action_range[:, 1] += joints["limited"] * np.abs(centre - joints["centre"])
