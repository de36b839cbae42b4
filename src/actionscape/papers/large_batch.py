"""The extra `large_batch`, from the first paper's Appendix C: each mode again with a whole rollout as one batch."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from actionscape.config.conditions import Condition, Extra
from actionscape.config.fields import SeededSection, Whole
from actionscape.errors import InputError
from actionscape.figures.definition import Exhibit
from actionscape.figures.stored import StoredCondition
from actionscape.papers.conditions import THREE_MODES, exactly, has_first_paper
from actionscape.runtime.deferred import deferred

with deferred():
    import pandas as pd
    from matplotlib.figure import Figure

    from actionscape.config.resolving import Entry
    from actionscape.figures import style

FIGURE_10 = {"reacher": [*THREE_MODES, *(f"{mode}-large-batch" for mode in THREE_MODES)]}


class LargeBatch(SeededSection):
    key = "large_batch"

    samples: Annotated[Whole, Field(ge=128, le=10**7)] = 1000
    gradient_steps: Annotated[Whole, Field(ge=1, le=10**7)] = 1500


def _variants(entry: Entry) -> Iterator[Condition]:
    horizon = entry.task.definition.horizon
    for base in entry.main:
        budget = base.variant.section(LargeBatch)
        if base.training.algorithm != "ppo":
            raise InputError(f"{base.where}: large_batch needs the algorithm ppo")
        # As many copies as divide the batch and still finish an episode in each rollout.
        envs = max(n for n in range(1, 65) if n == 1 or (budget.samples % n == 0 and budget.samples // n >= horizon))
        training = {
            "steps": -(-budget.gradient_steps // base.training.ppo.n_epochs) * budget.samples,
            "envs": envs,
            "ppo": {"n_steps": budget.samples // envs, "batch_size": budget.samples},
        }
        yield entry.derived(base, "large-batch", training=training, seeds=base.variant.seeds_of(budget), analyses=[])


def _beside_figure_10(conditions: list[Condition]) -> list[Condition]:
    tasks = {c.task_label for c in conditions if c.role == "large_batch"}
    drawn = exactly(FIGURE_10, conditions) if has_first_paper(conditions) else []
    return [c for c in conditions if c.task_label in tasks and c.role in ("main", "large_batch") and c not in drawn]


def against_gradient_steps(conditions: list[StoredCondition]) -> tuple[Figure, pd.DataFrame]:
    """Each mode with large batches beside its default, over the gradient steps that the large batches took."""
    defaults = {(one.task, one.label): one for one in conditions if one.role == "main"}
    large = [one for one in conditions if one.role == "large_batch"]
    figure, panels = style.wrapped_panels(len(large), height=2.4, sharey="row")
    frames = []
    for axes, one in zip(panels, large, strict=True):
        end = None
        for shown in (one, defaults[one.task, one.base]):
            learning = shown.learning_against("gradient_steps", end)
            end, batch = learning["x"][-1], shown.training.ppo.batch_size
            frame = style.band(
                axes, shown, learning["x"], learning["curve"], "gradient_steps", label=f"batches of {batch:,}"
            )
            frames.append(frame.assign(batch_size=batch))
        axes.set(title=f"{one.task}, {one.base}", ylabel="episode return")
        axes.legend(loc="lower right")
        style.count_axis(axes, "gradient steps")
    return figure, style.joined(frames)


LARGE_BATCH = Extra("large_batch", _variants, LargeBatch)
LARGE_BATCHES = Exhibit(
    "large-batches",
    against_gradient_steps,
    ("runs",),
    "Large batches",
    caption="Large batches (dashed) beside the default (solid), at equal numbers "
    "of gradient steps. Where the dashed line "
    "is not higher, noisy gradients are not what holds that mode back.",
    select=_beside_figure_10,
)
