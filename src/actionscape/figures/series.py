"""One condition's stored results, as the numbers that figures and tables need."""

from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np

from actionscape.analysis import curves
from actionscape.analysis.ruggedness import line_ruggedness, surface_ruggedness
from actionscape.store import gains, hdf5

#: Each surface by its short name, with its array in a landscape file.
SURFACES = {"return": "return", "total": "loss", "policy": "policy_loss", "value": "value_loss"}
TERMS = {"total": "total loss", "policy": "policy term", "value": "value term"}


@dataclass(eq=False)
class Series:
    task: str
    label: str
    #: As in `study.conditions.Condition`.
    role: str
    base: str
    #: Its base's place among the study's own variants, which decides its colour; none for a built-in mode.
    variant_number: int | None
    #: By stage, each seed's file.
    files: dict[str, list[str]]
    #: By stage, the settings of seed 0.
    settings: dict[str, dict[str, Any]]

    @property
    def gains_source(self) -> str | None:
        return next(iter(self.settings.values()))["gains"].get("source")

    @property
    def training(self) -> dict[str, Any]:
        return next(settings["training"] for settings in self.settings.values() if "training" in settings)

    @property
    def unit(self) -> str:
        """What the length of training is counted in."""
        return "episodes" if "episodes" in self.training else "steps"

    @cached_property
    def gains(self) -> dict[str, Any]:
        return gains.read(self.files["gains"][0])

    @cached_property
    def learning(self) -> dict[str, np.ndarray]:
        """`x` [bin]; `curve` [seed, bin]; `final` and `area` [seed]."""
        return self.learning_against(self.unit)

    def learning_against(self, unit: str, end: float | None = None) -> dict[str, np.ndarray]:
        """The same against `steps`, `episodes` or `gradient_steps`, up to `end` or over all of training."""
        runs = []
        for path in self.files["runs"]:
            episodes = hdf5.read(path, "episodes")
            positions = {"steps": episodes["step"], "gradient_steps": episodes["gradient_steps"]}
            runs.append((positions.get(unit, np.arange(1, len(episodes["return"]) + 1)), episodes["return"]))
        # Training runs on to the end of a rollout, and no episode is left out.
        lengths = np.array([max(self.training.get(unit, 1), at.max(initial=0)) for at, _ in runs])
        # A seed's own numbers must not depend on the other seeds.
        own = [(*run, end or length) for run, length in zip(runs, lengths, strict=True)]
        x, curve = map(np.array, zip(*(curves.binned(*run, end or lengths.max()) for run in runs), strict=True))
        if unit != self.unit:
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
        return [hdf5.read(path) for path in self.files["landscapes"]]

    def ruggedness(self, surface: str) -> np.ndarray:
        """For each seed that has this surface."""
        name = f"halves/{SURFACES[surface]}"
        return np.array([surface_ruggedness(arrays[name]) for arrays in self.landscapes if name in arrays])

    @cached_property
    def gradients(self) -> dict[str, np.ndarray]:
        """Each array of a gradient file as [seed, checkpoint, ...], and `ruggedness/<term>` along the lines."""
        seeds = [hdf5.read(path) for path in self.files["gradients"]]
        # Seeds that learn by the episode can differ in their number of checkpoints when training is very short.
        count = min(len(seed["step"]) for seed in seeds)
        arrays = {name: np.array([seed[name][:count] for seed in seeds]) for name in seeds[0]}
        for term in TERMS:
            arrays[f"ruggedness/{term}"] = np.array(
                [list(map(line_ruggedness, seed)) for seed in arrays[f"lines/{term}"]]
            )
        return arrays


def by_task(series: list[Series]) -> dict[str, list[Series]]:
    return {task: list(group) for task, group in groupby(series, lambda one: one.task)}
