"""Gradient quality along a run."""

from typing import Any

import numpy as np

from actionscape.analysis import gradients
from actionscape.errors import DivergedError
from actionscape.pipeline.stages.analysing import Arrays, Run
from actionscape.runtime.progress import progress_bar

join_parts = gradients.join_parts


def compute(run: Run, settings: dict[str, Any], part: tuple[int, int]) -> Arrays:
    budget = dict(settings["gradients"])
    # Step 0, and evenly spaced ones of the stored checkpoints.
    chosen = np.unique(np.linspace(0, len(run.steps) - 1, budget.pop("checkpoints") + 1).round().astype(int))
    mine = np.array_split(chosen, part[1])[part[0]]
    rows = []
    with progress_bar(len(mine) * budget["samples"], "gradients", "sample") as bar:
        budget["advance"] = bar.update
        for index in mine:
            step = int(run.steps[index])
            try:
                rows.append(
                    gradients.measure_checkpoint(run.sampler, run.agent_at(index), settings["seed"], step, **budget)
                )
            except DivergedError as cause:
                raise DivergedError(f"at the checkpoint of step {step}, {cause}") from cause
    return gradients.stack_rows(rows)
