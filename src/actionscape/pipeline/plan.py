"""Everything that a config asks for, as files with their settings, inputs and digests."""

from collections.abc import Mapping
from typing import Any

from actionscape.config import stages
from actionscape.config.conditions import Condition, resolve
from actionscape.pipeline import costs
from actionscape.pipeline.results import PlannedResult


class Plan:
    def __init__(self, config: Mapping[str, Any], folder: str = "results") -> None:
        self.study, self.conditions = resolve(config)
        self.root = f"{folder}/{self.study.name}"
        #: By path, each after the one that it is made from.
        self.results: dict[str, PlannedResult] = {}
        #: For each condition, by task and label, its results by stage.
        self.stages: dict[tuple[str, str], dict[str, list[PlannedResult]]] = {}
        for condition in self.conditions:
            self._add(condition)
        for own in self.stages.values():
            own["gains"][0].twin = self._tuned_twin(own["gains"][0])

    def check(self) -> None:
        """Try each of the user's own tasks and laws, and check each stored result."""
        for result in self.results.values():
            _ = result.digest, result.stored, result.found

    def resolved_config(self) -> dict[str, Any]:
        """The shared settings, then what each condition sets otherwise. Spelling and order of keys leave no trace."""
        shared = self.study.model_dump(mode="json", exclude={"compare", "variants", "max_job_minutes"})
        conditions = {
            f"{c.task_label}/{c.label}": {"task": c.task["name"]}
            | ({"kwargs": c.task["kwargs"]} if c.task["kwargs"] else {})
            | _changes(c.variant.model_dump(mode="json"), shared | {"limit": None, "rate": "policy", "centre": None})
            for c in self.conditions
        }
        return shared | {"conditions": conditions}

    def paths(self, stage: str) -> list[str]:
        return [path for path, result in self.results.items() if result.stage == stage]

    def _tuned_twin(self, gains: PlannedResult) -> PlannedResult | None:
        """The first condition with the same tuning, unscaled, if that is another."""
        if gains.settings["gains"].get("source") != "tuned":
            return None
        unscaled = gains.settings | {"gains": gains.settings["gains"] | {"scale": 1.0}}
        twin = next((own["gains"][0] for own in self.stages.values() if own["gains"][0].settings == unscaled), None)
        return None if twin is gains else twin

    def parts(self, result: PlannedResult) -> int:
        return costs.parts(result.stage, result.settings, self.study.max_job_minutes)

    def _add(self, condition: Condition) -> None:
        variant, folder = condition.variant, f"{condition.task_label}/{condition.label}"
        name = f"task {condition.task_label}, mode {condition.label}"
        own: dict[str, list[PlannedResult]] = {"gains": [], "runs": [], "landscapes": [], "gradients": []}
        self.stages[condition.task_label, condition.label] = own

        def add(stage: str, seed: int | None, parent: PlannedResult | None, settings: dict[str, Any]) -> PlannedResult:
            path = f"{self.root}/{stage}/{folder}" + (".yaml" if seed is None else f"/seed{seed}.h5")
            settings = {**parent.settings, **settings} if parent else settings
            result = PlannedResult(
                stage, path, name if seed is None else f"{name}, seed {seed}", settings, condition.where, parent
            )
            self.results[path] = result
            own[stage].append(result)
            return result

        controlled = {
            "task": condition.task,
            "control": stages.control_settings(variant),
            "gains": stages.gains_settings(variant),
        }
        gains = add("gains", None, None, controlled)
        training, gradients = stages.training_settings(variant), stages.gradients_settings(variant)
        for seed in range(variant.seeds):
            run = add("runs", seed, gains, {"seed": seed, "training": training})
            if seed < stages.analysed_seeds(variant, "landscape"):
                add("landscapes", seed, run, {"landscape": stages.landscape_settings(variant, seed)})
            if seed < stages.analysed_seeds(variant, "gradients"):
                add("gradients", seed, run, {"gradients": gradients})


def _changes(settings: Any, defaults: Any) -> Any:
    if not (isinstance(settings, dict) and isinstance(defaults, dict)):
        return settings
    return {
        key: _changes(value, defaults.get(key))
        for key, value in settings.items()
        if (key, value) not in defaults.items()
    }
