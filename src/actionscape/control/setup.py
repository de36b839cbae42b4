"""All that it takes to build any number of copies of a controlled task."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from actionscape.catalog import GAIN_SOURCES, TASKS
from actionscape.config.settings import ConditionSettings, Control, GainSettings
from actionscape.control.controller import TORQUE, Controller
from actionscape.control.own_law import find_law
from actionscape.errors import InputError
from actionscape.tasks.entropy import fixed_entropy
from actionscape.tasks.registry import Task
from actionscape.tasks.simulator import Simulator


@dataclass(frozen=True)
class Setup:
    task: Task
    control: Control
    #: By name: one number for all joints, or one for each.
    gains: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, settings: ConditionSettings, gains: Mapping[str, Any] | None = None) -> "Setup":
        """By default with the gains that the settings give, if any."""
        task = Task(settings.task.name, settings.task.kwargs, fixed_entropy, settings.task.robot)
        return cls(task, settings.control, settings.gains.values if gains is None else gains)

    @property
    def law(self) -> type[Controller]:
        return find_law(self.control.mode)

    def __post_init__(self) -> None:
        if self.law.target_kind is not None and not self.task.replaces_servos:
            object.__setattr__(self, "task", replace(self.task, replaces_servos=True, surveyed=[]))

    def for_rig(self) -> "Setup":
        """With the law and the settings under which its gains are tuned."""
        control = (
            self.control.model_copy(update={"mode": self.law.tuned_as.name, "limit": None})
            if self.law.tuned_as
            else self.control
        )
        neutral = {
            n: field.default for kind in control.changed() if not kind.on_rig for n, field in kind.model_fields.items()
        }
        return replace(self, control=control.model_copy(update=neutral))

    def attach(self, simulator: Simulator) -> Any:
        controller: Any = self.law(simulator, self.gains)
        for kind in self.control.changed():
            kind.adjust(self.control, controller)
        controller.prepare()
        controller.finish()
        return controller

    def controller(self, copies: int) -> Controller:
        return self.attach(self.task.simulator(copies))

    def with_gains(self, gains: Mapping[str, Any]) -> "Setup":
        return replace(self, gains=gains)

    def find_gains(self, wanted: GainSettings, progress: bool = False) -> Mapping[str, Any]:
        """Unscaled."""
        if wanted.values or not self.law.gain_names:
            return wanted.values
        return GAIN_SOURCES[str(wanted.source)].find(self, wanted, progress)

    def trial(self, copies: int = 1) -> Controller:
        """Raises an `InputError` unless the mode can drive the task. Gains still to be tuned count as 1."""
        law, task = self.law, self.task
        if law.gain_names and not self.gains and law.target_kind == TORQUE:
            raise InputError(
                f"mode {law.name} tracks no target at the joints, so its gains cannot be tuned; give them as numbers"
            )
        controller = self.with_gains(self.gains or dict.fromkeys(law.gain_names, 1.0)).controller(copies)
        if task.entropy is fixed_entropy and task.name not in TASKS and not task.robot:
            from actionscape.tasks.copying import have_same_model

            if not have_same_model(controller.simulator.upstream, task.undrawn().upstream()):
                raise InputError(
                    "each copy of it is built with another model; draw it from self.np_random, or give it a fixed seed"
                )
        return controller
