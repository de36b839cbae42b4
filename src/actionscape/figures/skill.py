"""Gradient quality and ruggedness against the return reached."""

from __future__ import annotations

from actionscape.figures.definition import Exhibit
from actionscape.figures.stored import TERMS, StoredCondition, by_task
from actionscape.figures.tables import summary
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np
    import pandas as pd
    from matplotlib.figure import Figure

    from actionscape.analysis import statistics
    from actionscape.analysis.skill import at_returns, shared_returns
    from actionscape.figures import style

_DRAWN = {
    "cosine/total": "cosine, total loss",
    "cosine/policy": "cosine, policy term",
    "ruggedness/total": "ruggedness, total loss",
    "ruggedness/policy": "ruggedness, policy term",
}


def _shared(group: list[StoredCondition]) -> np.ndarray:
    return shared_returns([one.gradients["return"] for one in group])


def equal_skill(conditions: list[StoredCondition]) -> tuple[Figure, pd.DataFrame]:
    tasks = by_task(conditions)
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


def equal_skill_table(conditions: list[StoredCondition]) -> pd.DataFrame:
    """Each measure, averaged over the returns that all modes of a task reach."""
    rows = []
    for task, group in by_task(conditions).items():
        levels = _shared(group)
        span = {"from_return": levels[0], "to_return": levels[-1]} if len(levels) else {}
        for one in group:
            for measure in (f"{kind}/{term}" for kind in ("cosine", "ruggedness") for term in TERMS):
                runs = zip(one.gradients["return"], one.gradients[measure], strict=True)
                at_levels = [at_returns(returns, values, levels) for returns, values in runs]
                seeds = np.array([np.nanmean(values) for values in at_levels if np.isfinite(values).any()])
                found = summary(
                    "value", seeds, statistics.CORRELATION if measure.startswith("cosine") else statistics.SHARE
                )
                labels = {"task": task, "mode": one.label, "measure": measure, "seeds": len(seeds)}
                rows.append(labels | {"from_return": np.nan, "to_return": np.nan} | span | found)
    return pd.DataFrame(rows)


EQUAL_SKILL = Exhibit(
    "equal-skill",
    equal_skill,
    ("gradients",),
    "Modes at equal skill",
    caption="Gradient quality and ruggedness against the return reached, with a dot for each checkpoint. Compare modes "
    "inside the grey range: a gap there is not merely an effect of one agent being further along.",
)
EQUAL_SKILL_TABLE = Exhibit("equal_skill", equal_skill_table, ("gradients",))
