"""Gradient quality and ruggedness against the return reached."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from actionscape.analysis.skill import at_returns, shared_returns
from actionscape.analysis.statistics import CORRELATION, SHARE
from actionscape.figures import style
from actionscape.figures.series import TERMS, Series, by_task
from actionscape.figures.tables import summary

_DRAWN = {
    "cosine/total": "cosine, total loss",
    "cosine/policy": "cosine, policy term",
    "ruggedness/total": "ruggedness, total loss",
    "ruggedness/policy": "ruggedness, policy term",
}


def _shared(group: list[Series]) -> np.ndarray:
    return shared_returns([one.gradients["return"] for one in group])


def equal_skill(series: list[Series]) -> tuple[Figure, pd.DataFrame]:
    tasks = by_task(series)
    figure, grid = style.panels(len(tasks), len(_DRAWN), width=2.3, height=1.75)
    frames = []
    for row, (task, group) in zip(grid, tasks.items(), strict=True):
        levels = _shared(group)
        for axes, (measure, name) in zip(row, _DRAWN.items(), strict=True):
            if len(levels):
                axes.axvspan(
                    levels[0], levels[-1], color="0.5", alpha=0.12, linewidth=0, label="returns that all reach"
                )
            for one in group:
                returns = one.gradients["return"].mean(axis=0)
                frame = style.band(axes, one, returns, one.gradients[measure], "return", marker=".")
                frames.append(frame.assign(measure=measure, step=one.gradients["step"].mean(axis=0)))
            axes.set(title=task, xlabel="return reached", ylabel=name)
            axes.locator_params("x", nbins=4)
    style.shared_legend(figure)
    return figure, style.joined(frames)


def equal_skill_table(series: list[Series]) -> pd.DataFrame:
    """Each measure, averaged over the returns that all modes of a task reach."""
    rows = []
    for task, group in by_task(series).items():
        levels = _shared(group)
        span = {"from_return": levels[0], "to_return": levels[-1]} if len(levels) else {}
        for one in group:
            for measure in (f"{kind}/{term}" for kind in ("cosine", "ruggedness") for term in TERMS):
                runs = zip(one.gradients["return"], one.gradients[measure], strict=True)
                at_levels = [at_returns(returns, values, levels) for returns, values in runs]
                seeds = np.array([np.nanmean(values) for values in at_levels if np.isfinite(values).any()])
                found = summary("value", seeds, CORRELATION if measure.startswith("cosine") else SHARE)
                labels = {"task": task, "mode": one.label, "measure": measure, "seeds": len(seeds)}
                rows.append(labels | {"from_return": np.nan, "to_return": np.nan} | span | found)
    return pd.DataFrame(rows)
