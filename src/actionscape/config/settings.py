"""All that decides a stored result. It is typed from the config into jobs and figures, and stored as JSON."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ValidationError

from actionscape.catalog import CONTROL_SETTINGS, GAIN_SOURCES, LAWS, TASKS, task_named
from actionscape.config.fields import Section, Text
from actionscape.config.robot import RobotSettings
from actionscape.config.training import Training
from actionscape.control.controller import Controller
from actionscape.control.own_law import OWN_LAW
from actionscape.control.settings.definition import ControlSetting
from actionscape.errors import InputError
from actionscape.store.files import digest_of
from actionscape.tasks.definition import TaskDefinition


class Control(*CONTROL_SETTINGS.values()):  # type: ignore[misc]
    """A mode, with all but the gains that decides what its actions do."""

    mode: Text | Callable[..., Any]

    def changed(self) -> list[type[ControlSetting]]:
        """The settings that are not neutral."""
        kinds = CONTROL_SETTINGS.values()
        return [k for k in kinds if any(getattr(self, n) != field.default for n, field in k.model_fields.items())]

    def resolved(self, law: type[Controller], task: TaskDefinition) -> "Control":
        """With the task's defaults. Raises an `InputError` for what has no meaning."""
        law.check(task)
        if law.target_kind is None and (changed := self.changed()):
            raise InputError(f"mode {law.name} leaves the task's actions as they are, so it takes no {changed[0].name}")
        values = {name: getattr(self, name) for name in Control.model_fields}
        for kind in CONTROL_SETTINGS.values():
            values |= kind.suited(self, law, task)
        return Control(**values)


def default_variant(task: TaskDefinition, law: type[Controller], source: str | None = None) -> dict[str, Any]:
    """The keys that a variant has under this task unless it is given them. `source` is its gains', if it names one."""
    # A law takes those of the built-in one that it derives from.
    like = next((name for kind in law.__mro__ if (name := getattr(kind, "name", "")) in task.by_mode), "")
    keys = {} if law.target_kind is None else {**task.by_mode.get("all", {}), **task.by_mode.get(like, {})}
    keys["gains"] = dict(task.defaults.get("gains", {}))
    if source is None and task.robot_task and LAWS.get(law.name) is law:
        keys["gains"]["source"] = "inertia"
    # Such gains are unstable if the torque is held for a whole action.
    if law.gain_names and (known := GAIN_SOURCES.get(str(source))) and known.reads_model:
        keys["rate"] = "physics"
    return keys


class TaskSettings(Section):
    name: str
    kwargs: dict[str, Any]
    robot: RobotSettings | None = None

    @property
    def definition(self) -> TaskDefinition:
        return task_named(self.name, self.robot)


class GainSettings(Section):
    #: None for a mode without gains, and `given` for `values`.
    source: str | None = None
    scale: float = 1.0
    generations: int | None = None
    frequency: float | None = None
    damping_ratio: float | None = None
    values: dict[str, list[float]] = {}


class ConditionSettings(Section):
    task: TaskSettings
    control: Control
    gains: GainSettings

    @property
    def needs_trial(self) -> bool:
        """Whether only building the task can tell what it uses, and whether it works."""
        law, source = LAWS.get(str(self.control.mode)), GAIN_SOURCES.get(str(self.gains.source))
        is_own = self.task.name not in TASKS or self.task.robot is not None or law is None
        return (
            is_own
            or bool(source and source.reads_model)
            or any(kind.needs_trial(self.control) for kind in self.control.changed())
        )

    def definitions(self) -> list[Any]:
        """The code of ours that it names."""
        law, source = LAWS.get(str(self.control.mode)), GAIN_SOURCES.get(str(self.gains.source))
        task = self.task.definition
        return [
            *(f"actionscape.tasks.{name}" for name in (task.simulator, task.robot_task) if name),
            law or OWN_LAW,
            *self.control.changed(),
            *([source.find] if source else []),
        ]

    def stored(self) -> dict[str, Any]:
        return self.model_dump(exclude_unset=True)

    def digest(self) -> str:
        """A new setting does not change it, as long as that has its default."""
        return digest_of(self.model_dump(exclude_defaults=True))

    def parsed(self, stored: Mapping[str, Any]) -> "ConditionSettings | None":
        """None if these are no settings of its kind."""
        try:
            return self.model_validate(stored)
        except ValidationError:
            return None

    def matches(self, stored: Mapping[str, Any]) -> bool:
        if digest_of(stored) == digest_of(self.stored()):
            return True
        return (then := self.parsed(stored)) is not None and then.digest() == self.digest()


class RunSettings(ConditionSettings):
    seed: int
    training: Training

    def definitions(self) -> list[Any]:
        learner = self.training.learner
        return [*super().definitions(), learner.build, learner.describe, learner.snapshot]
