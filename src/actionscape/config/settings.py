"""All that decides a stored result. It is typed from the config into jobs and figures, and stored as JSON."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic import ValidationError

from actionscape.catalog import CONTROL_SETTINGS, GAIN_SOURCES, LAWS, TASKS, task_named
from actionscape.config.fields import Section, Text
from actionscape.config.training import Training
from actionscape.control.controller import Controller
from actionscape.control.own_law import OWN_LAW
from actionscape.control.settings.definition import ControlSetting
from actionscape.errors import InputError
from actionscape.store.files import digest_of


class Control(*CONTROL_SETTINGS.values()):  # type: ignore[misc]
    """A mode, with all but the gains that decides what its actions do."""

    mode: Text | Callable[..., Any]

    def changed(self) -> list[type[ControlSetting]]:
        """The settings that are not neutral."""
        kinds = CONTROL_SETTINGS.values()
        return [k for k in kinds if any(getattr(self, n) != field.default for n, field in k.model_fields.items())]

    def resolved(self, law: type[Controller], task: str) -> "Control":
        """With the task's defaults. Raises an `InputError` for what has no meaning."""
        law.check(task)
        if law.target_kind is None and (changed := self.changed()):
            raise InputError(f"mode {law.name} leaves the task's actions as they are, so it takes no {changed[0].name}")
        values = {name: getattr(self, name) for name in Control.model_fields}
        for kind in CONTROL_SETTINGS.values():
            values |= kind.suited(self, law, task_named(task))
        return Control(**values)


class TaskSettings(Section):
    name: str
    kwargs: dict[str, Any]


class GainSettings(Section):
    #: None for a mode without gains, and `given` for `values`.
    source: str | None = None
    scale: float = 1.0
    generations: int | None = None
    values: dict[str, list[float]] = {}


class ConditionSettings(Section):
    task: TaskSettings
    control: Control
    gains: GainSettings

    @property
    def needs_trial(self) -> bool:
        """Whether only building the task can tell what it uses, and whether it works."""
        is_own = self.task.name not in TASKS or self.control.mode not in LAWS
        return is_own or any(kind.needs_trial(self.control) for kind in self.control.changed())

    def definitions(self) -> list[Any]:
        """The code of ours that it names."""
        law, source = LAWS.get(str(self.control.mode)), GAIN_SOURCES.get(str(self.gains.source))
        return [
            f"actionscape.tasks.{task_named(self.task.name).simulator}",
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
