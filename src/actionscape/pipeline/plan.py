"""Everything that a config asks for, as files with their settings, parents and digests."""

from collections.abc import Mapping
from typing import Any

from actionscape.catalog import STAGES
from actionscape.config.conditions import Condition
from actionscape.config.resolving import resolve
from actionscape.config.settings import Control
from actionscape.pipeline.results import PlannedResult
from actionscape.store.archive import Place


class Plan:
    def __init__(self, config: Mapping[str, Any], folder: str = "results") -> None:
        self.study, self.conditions = resolve(config)
        self._folder, self.root = folder, f"{folder}/{self.study.name}"
        #: For each condition, its results by stage.
        self.stages = {condition: self._results_of(condition) for condition in self.conditions}
        #: By path, each after those that it is made from.
        self.results = {r.path: r for own in self.stages.values() for results in own.values() for r in results}
        self._find_twins()

    def check(self) -> None:
        """Try each of the user's own tasks and laws, and check each stored result."""
        for result in self.results.values():
            _ = result.digest, result.stored, result.found

    def resolved_config(self) -> dict[str, Any]:
        """The shared settings, then what each condition sets otherwise. Spelling and order of keys leave no trace."""
        shared = self.study.model_dump(mode="json", exclude={"compare", "variants", "max_job_minutes"})
        usual = shared | Control(mode="").model_dump()
        conditions = {
            f"{c.task_label}/{c.label}": {"task": c.settings.task.name}
            | ({"kwargs": c.settings.task.kwargs} if c.settings.task.kwargs else {})
            | ({"robot": robot.model_dump(exclude_none=True)} if (robot := c.settings.task.robot) else {})
            | _changes(
                c.variant.model_dump(mode="json", exclude={"kwargs", "robot"})
                | c.settings.control.model_dump(exclude_none=True),
                usual,
            )
            for c in self.conditions
        }
        return shared | {"conditions": conditions}

    def _results_of(self, condition: Condition) -> dict[str, list[PlannedResult]]:
        by_seed: dict[str, dict[int | None, PlannedResult]] = {name: {} for name in STAGES}
        for stage in STAGES.values():
            for settings in stage.plan(condition):
                seed, parents = settings.seed if stage.per_seed else None, list[PlannedResult]()
                for earlier in map(by_seed.__getitem__, stage.made_from):
                    parents += [earlier[seed]] if seed in earlier else earlier.values()
                stem = stage.pattern.format(task=condition.task_label, mode=condition.label, seed=seed)
                place = Place(self._folder, f"{self.root}/{stem}{stage.suffix}")
                by_seed[stage.name][seed] = PlannedResult(stage, condition, settings, place, parents)
        return {name: list(results.values()) for name, results in by_seed.items()}

    def _find_twins(self) -> None:
        wanted = {result: twin for result in self.results.values() if (twin := result.stage.twin(result.settings))}
        first = {(result.stage, result.shelf): result for result in reversed(wanted)}
        for result, settings in wanted.items():
            twin = first.get((result.stage, settings.digest()))
            result.twin = None if twin is result else twin


def _changes(settings: Any, defaults: Any) -> Any:
    if not (isinstance(settings, dict) and isinstance(defaults, dict)):
        return settings
    return {
        key: _changes(value, defaults.get(key))
        for key, value in settings.items()
        if (key, value) not in defaults.items()
    }
