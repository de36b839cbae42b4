"""The first paper's figures."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from actionscape.figures.curves import CURVES
from actionscape.figures.definition import Exhibit
from actionscape.figures.gradients import GRADIENT_QUALITY
from actionscape.figures.stored import StoredCondition
from actionscape.figures.surfaces import SURFACES_OF_A_TASK, draw_panels, panel_of
from actionscape.papers.conditions import (
    BUDGET,
    LARGE_BATCH_SIZE,
    PAPER_MODES,
    STEPS,
    THREE_MODES,
    exactly,
    has_first_paper,
)
from actionscape.papers.large_batch import FIGURE_10, LARGE_BATCHES
from actionscape.runtime.deferred import deferred

with deferred():
    import pandas as pd
    from matplotlib.figure import Figure

_LANDSCAPE, _GRADIENTS = BUDGET["landscape"], BUDGET["gradients"]
_BUDGETS = {
    "runs": f"{STEPS:,} steps",
    "landscapes": f"{STEPS:,} steps; grid of {_LANDSCAPE['grid']}, {_LANDSCAPE['samples']:,} samples",
    "gradients": f"{STEPS:,} steps; {BUDGET['seeds']} seeds, references of {_GRADIENTS['samples']:,}",
}


def across_seeds(conditions: list[StoredCondition]) -> tuple[Figure, pd.DataFrame]:
    count = min(sum("return" in arrays for arrays in one.landscapes) for one in conditions)
    rows = [
        [panel_of(one, seed, "return", f"{one.label}, seed {seed}") for seed in range(max(count, 1))]
        for one in conditions
    ]
    return draw_panels(rows)


def _figure(number: int, subject: str, like: Exhibit, wanted: Mapping[str, Iterable[str]], budget: str = "") -> Exhibit:
    return replace(
        like,
        name=f"fig{number}",
        title=f"First paper, Figure {number}: {subject}",
        select=partial(exactly, wanted),
        options={},
        note=f"The paper: {budget or _BUDGETS[like.stages[0]]}.",
        target=f"fig{number}",
        by_default=has_first_paper,
    )


def _of(*tasks: str) -> dict[str, tuple[str, ...]]:
    return {task: PAPER_MODES[task] for task in tasks}


def _surfaces(number: int, *tasks: str) -> Exhibit:
    return _figure(number, f"surfaces of {' and '.join(tasks)}", SURFACES_OF_A_TASK, _of(*tasks))


_ACROSS_SEEDS = Exhibit(
    "",
    across_seeds,
    ("landscapes",),
    caption="Return surfaces of different seeds, each along its own random "
    "directions. Compare the kind of shape along a "
    "row, not the place of single hills.",
    seeds=3,
)

FIGURES = (
    _figure(1, "learning curves", CURVES, PAPER_MODES),
    _surfaces(2, "reacher", "walker-walk"),
    _figure(3, "gradient quality", GRADIENT_QUALITY, _of("reacher", "walker-walk")),
    _surfaces(4, "pendulum"),
    _surfaces(5, "cheetah-run"),
    _surfaces(6, "finger-spin"),
    _surfaces(7, "reacher-easy"),
    _figure(8, "gradient quality", GRADIENT_QUALITY, _of("pendulum", "cheetah-run", "finger-spin", "reacher-easy")),
    _figure(9, "reacher across seeds", _ACROSS_SEEDS, _of("reacher")),
    _figure(10, "large batches", LARGE_BATCHES, FIGURE_10, f"batches of {LARGE_BATCH_SIZE:,}"),
    _figure(11, "reacher in joint space", CURVES, {"joint-reacher": (*THREE_MODES, "ideal_position")}),
)
