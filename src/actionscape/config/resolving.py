"""From a config to its conditions."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from actionscape.catalog import EXTRAS, GAIN_SOURCES, LAWS, TASKS, task_named
from actionscape.config.conditions import Condition, located
from actionscape.config.fields import validated
from actionscape.config.overlays import overlaid
from actionscape.config.own_laws import check_gain_names, declared_law
from actionscape.config.reading import typed
from actionscape.config.robot import RobotSettings
from actionscape.config.schema import Budgets, Comparison, Gains, Study, Variant
from actionscape.config.settings import ConditionSettings, GainSettings, TaskSettings, default_variant
from actionscape.control.gains import checked_gains
from actionscape.control.own_law import is_own_law
from actionscape.errors import InputError, unknown


def resolve(config: Mapping[str, Any]) -> tuple[Study, list[Condition]]:
    _refuse_numbers_as_gains(config, "")
    study = validated(Study, config)
    shared = _budgets_in(config)
    for name, variant in study.variants.items():
        validated(Variant, overlaid(shared, variant), f"variants.{name}")
    conditions: list[Condition] = []
    for number, entry in enumerate(study.compare):
        where = f"compare[{number}]"
        _refuse_numbers_as_gains(entry, f"{where}.")
        added = Entry(study, overlaid(shared, entry), where).conditions
        if any(known.task_label.lower() == added[0].task_label.lower() for known in conditions):
            raise InputError(f"{where}: {added[0].task_label} is listed twice; merge the entries, or give one a label")
        conditions += added
    return study, conditions


def _budgets_in(layer: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in layer.items() if key in Budgets.model_fields}


def _refuse_numbers_as_gains(layer: Mapping[str, Any], prefix: str) -> None:
    gains = layer.get("gains")
    for key in gains if isinstance(gains, Mapping) else ():
        if key in ("kp", "kd"):
            raise InputError(f"{prefix}gains.{key}: numbers belong to one mode, so give them in a variant")
        if key not in Gains.model_fields:
            raise InputError(f"{prefix}gains: {unknown('key', key, Gains.model_fields)}")


class Entry:
    """One entry of `compare`."""

    def __init__(self, study: Study, layer: dict[str, Any], where: str) -> None:
        self._study, self._inherited, self.where = study, _budgets_in(layer), where
        self.config = entry = validated(Comparison, layer, where)
        has_kwargs = bool(entry.kwargs) or any(study.variants.get(mode, {}).get("kwargs") for mode in entry.modes)
        self.task = TaskSettings(name=_task_name(entry.task, has_kwargs), kwargs={}, robot=entry.robot)
        short_name = self.task.name.rpartition(":")[2]
        self._task_label = entry.label or re.sub(r"[^\w.+-]+", "_", short_name).lstrip("_.+-") or "task"
        self._kwargs = _as_stored(entry.kwargs, f"{where}.kwargs")
        self.main = [self.condition(name, f"{where}.modes") for name in entry.modes]
        self.conditions = list(self.main)
        for extra in (extra for name, extra in EXTRAS.items() if name in entry.extras):
            for added in extra.variants(self):
                self.conditions.append(replace(added, role=extra.name, is_compared=extra.is_compared))
        labels = [condition.label.lower() for condition in self.conditions]
        if twice := next((label for label in labels if labels.count(label) > 1), None):
            raise InputError(f"{where}.modes: {twice} is listed twice")

    def condition(self, name: str, where: str) -> Condition:
        """Of a mode or a variant."""
        name, variants = unicodedata.normalize("NFC", name), self._study.variants
        labels = {label.lower(): label for label in (*LAWS, *variants)}
        if name.lower() not in labels:
            raise InputError(f"{where}: {unknown('mode', name, labels.values())}")
        label = name if name in variants else labels[name.lower()]
        own = variants.get(label) or {"mode": label}
        where = (
            f"variants.{label} on {self._task_label}"
            if label in variants
            else f"{self.where} ({self._task_label}, {label})"
        )
        variant = validated(Variant, given := overlaid(self._inherited, own), where)
        with located(where):
            law = declared_law(variant.mode if is_own_law(variant.mode) else variant.mode.lower())
        task = task_named(self.task.name, self.task.robot or variant.robot)
        source = variant.gains.source if "source" in variant.gains.model_fields_set else None
        variant = validated(Variant, overlaid({**task.defaults, **default_variant(task, law, source)}, given), where)
        learner = variant.training.learner
        with located(where):
            # Shared settings may be meant for the other variants.
            for key in (own.get("training") or {}).get(learner.section.key) or ():
                if key in learner.unused:
                    raise InputError(f"training.{learner.section.key}.{key} has no meaning for {learner.name}")
            if is_own_law(variant.mode):
                check_gain_names(variant.mode, own.get("gains") or {})
            else:
                variant = variant.model_copy(update={"mode": variant.mode.lower()})
        return self._resolved(label, variant, label, where)

    def derived(self, base: Condition, suffix: str, **changes: Any) -> Condition:
        """`base` with these keys of a variant laid over it."""
        variant = validated(Variant, overlaid(base.variant.model_dump(), changes), base.where)
        return self._resolved(f"{base.base}-{suffix}", variant, base.base, base.where)

    def _resolved(self, label: str, variant: Variant, base: str, where: str) -> Condition:
        """Checks all that can be checked without a simulator."""
        with located(where):
            task = self._task_of(variant)
            control = variant.resolved(declared_law(variant.mode), task.definition)
            settings = ConditionSettings(task=task, control=control, gains=_gains(variant, task))
            training = variant.training.resolved()
            if variant.analyses and (obstacle := training.learner.obstacle_to_analyses(training)):
                raise InputError(f"the analyses cannot honour {obstacle}; to train with it, set analyses: []")
        return Condition(self._task_label, label, variant, settings, training, base, where)

    def _task_of(self, variant: Variant) -> TaskSettings:
        name, robot = self.task.name, self.task.robot
        kwargs = _as_stored(overlaid(self._kwargs, _as_stored(variant.kwargs, "kwargs")), "kwargs")
        if variant.robot is not None:
            own = variant.robot if isinstance(variant.robot, dict) else {"file": variant.robot}
            robot = validated(RobotSettings, overlaid(robot.model_dump() if robot else {}, own), "robot")
        if (known := TASKS.get(name)) and bool(known.robot_task) != bool(robot):
            raise InputError(f"{name} has its own robot" if robot else f"{name} needs a robot, as in robot: arm.xml")
        if known and kwargs and not robot:
            raise InputError(f"kwargs: {name} takes none; name {known.upstream} to pass some")
        return TaskSettings(name=name, kwargs=kwargs, **{"robot": robot} if robot else {})


def _gains(variant: Variant, task: TaskSettings) -> GainSettings:
    gains, law = variant.gains, LAWS.get(variant.mode)
    if given := gains.model_extra:
        # A trial shows which gains a law of the user's takes.
        checked_gains(given, law.gain_names if law else tuple(given), task.definition.joints, variant.mode)
        return GainSettings(source="given", scale=gains.scale, values=given)
    if law and not law.gain_names:
        return GainSettings()
    source = GAIN_SOURCES[gains.source]
    source.check(task.name, variant.mode)
    return GainSettings(**gains.model_dump(include={"source", "scale", *source.keys}))


def _task_name(name: str, has_kwargs: bool) -> str:
    if name.startswith("dm_control/") and name[11:].removesuffix("-v0").islower() and not has_kwargs:
        name = name[11:].removesuffix("-v0")
    return name.lower() if name.lower() in TASKS else name


def _as_stored(value: Any, where: str) -> Any:
    """An environment's arguments as results store them, in JSON, so that training and analyses build the same task."""
    if isinstance(value, Mapping):
        for key in value:
            if not isinstance(found := _as_stored(key, f"{where}.{key}"), str):
                raise InputError(f"{where}.{key}: should be a valid string, not {found}; put the key in quotes")
        return {str(key): _as_stored(value[key], f"{where}.{key}") for key in sorted(value)}
    if isinstance(value, list):
        return [_as_stored(item, f"{where}[{number}]") for number, item in enumerate(value)]
    if not isinstance(value, str | int | float | None):
        raise InputError(f"{where}: should be numbers, text or truth values; put {value} in quotes")
    try:
        return typed(value)
    except ValueError as doubt:
        raise InputError(f"{where}: {doubt}") from None
