"""From a config to its conditions: each a task and a variant, with every setting resolved."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from actionscape.catalog import MODES, TASKS, check_mode, default_centre, is_own_law
from actionscape.config import stages
from actionscape.config.overlays import overlaid, validated
from actionscape.config.own_laws import check_gain_names, has_a_centre
from actionscape.config.reading import typed
from actionscape.config.schema import Budgets, Comparison, Schedule, Study, Training, Variant
from actionscape.errors import InputError, unknown
from actionscape.papers.published import has_published_gains, published_gains


@dataclass(frozen=True)
class Condition:
    #: Folder names.
    task_label: str
    label: str
    #: `{"name", "kwargs"}`
    task: dict[str, Any]
    variant: Variant
    #: `main` for what `modes` lists, or the extra experiment that added it.
    role: str
    #: The label of the variant from which an extra experiment derived it.
    base: str
    #: Its place in the config, for messages.
    where: str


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
        added = _Entry(study, overlaid(shared, entry), where).conditions()
        if any(known.task_label.lower() == added[0].task_label.lower() for known in conditions):
            raise InputError(f"{where}: {added[0].task_label} is listed twice; merge the entries, or give one a label")
        conditions += added
    return study, conditions


@contextmanager
def located(where: str) -> Iterator[None]:
    """Say where in the config an error arose."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{where}: {error}") from None


def _budgets_in(layer: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in layer.items() if key in Budgets.model_fields}


def _refuse_numbers_as_gains(layer: Mapping[str, Any], prefix: str) -> None:
    gains = layer.get("gains")
    for key in gains if isinstance(gains, Mapping) else ():
        if key in ("kp", "kd"):
            raise InputError(f"{prefix}gains.{key}: numbers belong to one mode, so give them in a variant")
        if key not in (known := ("source", "scale", "generations")):
            raise InputError(f"{prefix}gains: {unknown('key', key, known)}")


class _Entry:
    """One entry of `compare`."""

    def __init__(self, study: Study, layer: dict[str, Any], where: str) -> None:
        self.study, self.where = study, where
        self.entry = validated(Comparison, layer, where)
        self.inherited = _budgets_in(layer)
        self.task = {"name": _task_name(self.entry), "kwargs": _as_stored(self.entry.kwargs, f"{where}.kwargs")}
        short_name = self.task["name"].rpartition(":")[2]
        self.task_label = self.entry.label or re.sub(r"[^\w.+-]+", "_", short_name).lstrip("_.+-") or "task"
        if self.task["name"] in TASKS and self.entry.kwargs:
            raise InputError(f"{where}.kwargs: {short_name} takes none; name {TASKS[short_name].upstream} to pass some")

    def conditions(self) -> list[Condition]:
        conditions = [self._condition(name, f"{self.where}.modes") for name in self.entry.modes]
        main, extras = list(conditions), self.entry.extras
        if "published_gains" in extras:
            conditions += [published for base in main if (published := self._published(base))]
        if "large_batch" in extras:
            conditions += [self._large_batch(base) for base in main]
        if "gain_sweep" in extras:
            for name in self.entry.gain_sweep.modes:
                conditions += self._sweep(name, conditions)
        labels = [condition.label.lower() for condition in conditions]
        if twice := next((label for label in labels if labels.count(label) > 1), None):
            raise InputError(f"{self.where}.modes: {twice} is listed twice")
        for condition in conditions:
            with located(condition.where):
                _check(condition)
        return conditions

    def _condition(self, name: str, where: str) -> Condition:
        name = unicodedata.normalize("NFC", name)
        labels = {label.lower(): label for label in (*MODES, *self.study.variants)}
        if name.lower() not in labels:
            raise InputError(f"{where}: {unknown('mode', name, labels.values())}")
        label = name if name in self.study.variants else labels[name.lower()]
        own = self.study.variants.get(label)
        where = f"variants.{label} on {self.task_label}" if own else f"{self.where} ({self.task_label}, {label})"
        variant = validated(Variant, overlaid(self.inherited, own or {"mode": label}), where)
        # Shared settings may be meant for the other variants.
        for key in stages.MEANINGLESS[algorithm := variant.training.algorithm]:
            if key in (((own or {}).get("training") or {}).get("ppo") or {}):
                raise InputError(f"{where}: training.ppo.{key} has no meaning for {algorithm}")
        if is_own_law(variant.mode):
            with located(where):
                check_gain_names(variant.mode, (own or {}).get("gains") or {})
        else:
            variant = variant.model_copy(update={"mode": variant.mode.lower()})
        if variant.centre is None and has_a_centre(variant.mode):
            variant = variant.model_copy(update={"centre": default_centre(self.task["name"])})
        return Condition(self.task_label, label, self.task, variant, "main", label, where)

    def _derived(self, base: Condition, suffix: str, role: str, changes: dict[str, Any]) -> Condition:
        variant = validated(Variant, overlaid(base.variant.model_dump(), changes), base.where)
        return replace(base, label=f"{base.base}-{suffix}", role=role, variant=variant)

    def _published(self, base: Condition) -> Condition | None:
        gains = stages.gains_settings(base.variant)
        if not has_published_gains(self.task["name"], base.variant.mode) or gains["source"] != "tuned":
            return None
        return self._derived(base, "published", "published_gains", {"gains": {"source": "published", "scale": 1}})

    def _large_batch(self, base: Condition) -> Condition:
        budget, training = base.variant.large_batch, base.variant.training
        if training.algorithm != "ppo":
            raise InputError(f"{base.where}: large_batch needs the algorithm ppo")
        # As many copies as divide the batch and still finish an episode in each rollout.
        horizon = TASKS[self.task["name"]].horizon if self.task["name"] in TASKS else 1000
        envs = max(n for n in range(1, 65) if n == 1 or (budget.samples % n == 0 and budget.samples // n >= horizon))
        changes = {
            "steps": -(-budget.gradient_steps // training.ppo.n_epochs) * budget.samples,
            "envs": envs,
            "ppo": {"n_steps": budget.samples // envs, "batch_size": budget.samples},
        }
        seeds = min(base.variant.seeds, budget.seeds or base.variant.seeds)
        return self._derived(base, "large-batch", "large_batch", {"seeds": seeds, "analyses": [], "training": changes})

    def _sweep(self, name: str, existing: list[Condition]) -> list[Condition]:
        """The points that no other condition already stands at."""
        base, sweep = self._condition(name, f"{self.where}.gain_sweep.modes"), self.entry.gain_sweep
        source = stages.gains_settings(base.variant).get("source")
        if source is None:
            raise InputError(f"{self.where}.gain_sweep.modes: {base.label} has no gains to sweep")
        short = {"seeds": min(base.variant.seeds, sweep.seeds or base.variant.seeds), "analyses": []}
        points = [
            self._derived(base, f"x{scale:g}", "gain_sweep", short | {"gains": {"source": "tuned", "scale": scale}})
            for scale in sorted({1.0, *sweep.scales})
        ]
        if published := self._published(base):
            points.append(self._derived(published, "published", "gain_sweep", short))
        taken = [stages.gains_settings(c.variant) for c in existing if c.base == base.label and c.role != "large_batch"]
        return [point for point in points if stages.gains_settings(point.variant) not in taken]


def _task_name(entry: Comparison) -> str:
    name = entry.task
    if name.startswith("dm_control/") and name[11:].removesuffix("-v0").islower() and not entry.kwargs:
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


def _check(condition: Condition) -> None:
    """All that can be checked without a simulator."""
    variant, task = condition.variant, condition.task["name"]
    check_mode(task, variant.mode)
    _check_training(variant.training)
    given = variant.gains.model_extra or {}
    if given and variant.mode in MODES and set(given) != set(names := MODES[variant.mode]):
        raise InputError(f"gains: mode {variant.mode} takes {' and '.join(names) or 'none'}, not {' and '.join(given)}")
    if variant.centre is not None and not has_a_centre(variant.mode):
        raise InputError(f"centre is the target angle of action 0, which mode {variant.mode} does not have")
    for name, values in {**{f"gains.{name}": given[name] for name in given}, "centre": variant.centre}.items():
        if isinstance(values, list) and task in TASKS and len(values) not in (1, joints := TASKS[task].joints):
            raise InputError(f"{name} has {len(values)} numbers; give one, or one for each of {joints} joints")
    if stages.gains_settings(variant).get("source") == "published":
        published_gains(task, variant.mode)
    if variant.mode == "native" and (variant.limit or variant.rate != "policy"):
        raise InputError("mode native leaves the task's actions as they are, so it takes no limit and no rate")
    policy = variant.training.ppo.policy_kwargs
    obstacle = "use_sde" if variant.training.ppo.use_sde else None
    obstacle = obstacle if policy.activation_fn in ("Tanh", "ReLU") else f"activation_fn: {policy.activation_fn}"
    if obstacle and variant.analyses:
        raise InputError(f"the analyses cannot honour {obstacle}; to train with it, set analyses: []")


def _check_training(training: Training) -> None:
    """Not part of the schema: a shared setting need not suit a variant that is not used, or that overrides it."""
    ppo = training.ppo
    if training.algorithm == "ppo" and training.episodes:
        raise InputError("training.episodes is a budget for vpg and episodic_ppo; give ppo its steps")
    if training.algorithm != "ppo" and training.envs > 1:
        raise InputError(f"{training.algorithm} learns from one episode at a time, so training.envs must be 1")
    if training.episodes and any(
        isinstance(value, Schedule) for value in (ppo.learning_rate, ppo.clip_range, ppo.clip_range_vf)
    ):
        raise InputError("training: a schedule needs a budget of steps, not of episodes")
    if ppo.policy_kwargs.squash_output and not ppo.use_sde:
        raise InputError("training.ppo: squash_output needs use_sde")
    if training.envs * ppo.n_steps > 10**7:
        raise InputError("training: a rollout, envs times n_steps, may hold at most 10,000,000 samples")
