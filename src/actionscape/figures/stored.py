"""One condition's stored results, as the numbers that figures and tables need."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, cast

from actionscape.config.settings import ConditionSettings, RunSettings
from actionscape.config.training import Training
from actionscape.pipeline.stages.definition import Settings, Stage
from actionscape.runtime.deferred import deferred
from actionscape.store import reader

with deferred():
    import numpy as np

    from actionscape.analysis import curves
    from actionscape.analysis.ruggedness import line_ruggedness, surface_ruggedness

#: Each surface by its short name, with its array in a landscape file.
SURFACES = {"return": "return", "total": "loss", "policy": "policy_loss", "value": "value_loss"}
TERMS = {"total": "total loss", "policy": "policy term", "value": "value term"}


@dataclass(eq=False)
class StoredCondition:
    task: str
    label: str
    #: As in `Condition`.
    role: str
    base: str
    colour: str
    dashes: str
    #: By stage, each seed's file.
    files: dict[str, list[str]]
    #: By stage, the settings of seed 0.
    settings: dict[str, ConditionSettings]

    def settings_of(self, stage: Stage[Settings]) -> Settings:
        return cast(Settings, self.settings[stage.name])

    def read(self, stage: str, group: str = "") -> list[dict[str, Any]]:
        """Each seed's arrays."""
        return [reader.read(path, group) for path in self.files[stage]]

    @property
    def gains_source(self) -> str | None:
        return next(iter(self.settings.values())).gains.source

    @property
    def training(self) -> Training:
        return next(settings.training for settings in self.settings.values() if isinstance(settings, RunSettings))

    @cached_property
    def gains(self) -> dict[str, Any]:
        return self.read("gains")[0]

    @cached_property
    def evaluation(self) -> dict[str, np.ndarray]:
        return self.read("evaluations")[0]

    @cached_property
    def learning(self) -> dict[str, np.ndarray]:
        """`x` [bin]; `curve` [seed, bin]; `final` and `area` [seed]."""
        return self.learning_against(self.training.unit)

    def learning_against(self, unit: str, end: float | None = None) -> dict[str, np.ndarray]:
        """The same against `steps`, `episodes` or `gradient_steps`, up to `end` or over all of training."""
        runs, budget = [], self.training.length if unit == self.training.unit else 1
        for episodes in self.read("runs", "episodes"):
            positions = {"steps": episodes["step"], "gradient_steps": episodes["gradient_steps"]}
            runs.append((positions.get(unit, np.arange(1, len(episodes["return"]) + 1)), episodes["return"]))
        # Training runs on to the end of a rollout, and no episode is left out.
        lengths = np.array([max(budget, at.max(initial=0)) for at, _ in runs])
        # A seed's own numbers must not depend on the other seeds.
        own = [(*run, end or length) for run, length in zip(runs, lengths, strict=True)]
        x, curve = map(np.array, zip(*(curves.binned(*run, end or lengths.max()) for run in runs), strict=True))
        if unit != self.training.unit:
            # In another unit than their budget's, runs differ in length, and one that is over has no return.
            curve[x - x[:, :1] > lengths[:, None]] = np.nan
        return {
            "x": x[0],
            "curve": curve,
            "final": np.array([curves.final_return(*run) for run in own]),
            "area": np.array([curves.binned(*run)[1].mean() for run in own]),
        }

    @cached_property
    def landscapes(self) -> list[dict[str, np.ndarray]]:
        return self.read("landscapes")

    def ruggedness(self, surface: str) -> np.ndarray:
        """For each seed that has this surface."""
        name = f"halves/{SURFACES[surface]}"
        return np.array([surface_ruggedness(arrays[name]) for arrays in self.landscapes if name in arrays])

    @cached_property
    def gradients(self) -> dict[str, np.ndarray]:
        """Each array of a gradient file as [seed, checkpoint, ...], and `ruggedness/<term>` along the lines."""
        seeds = self.read("gradients")
        # Seeds that learn by the episode can differ in their number of checkpoints when training is very short.
        count = min(len(seed["step"]) for seed in seeds)
        arrays = {name: np.array([seed[name][:count] for seed in seeds]) for name in seeds[0]}
        for term in TERMS:
            arrays[f"ruggedness/{term}"] = np.array(
                [list(map(line_ruggedness, seed)) for seed in arrays[f"lines/{term}"]]
            )
        return arrays


def by_task(conditions: list[StoredCondition]) -> dict[str, list[StoredCondition]]:
    return {task: list(group) for task, group in groupby(conditions, lambda one: one.task)}
