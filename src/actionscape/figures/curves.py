"""Learning curves."""

from __future__ import annotations

from actionscape.figures.definition import Exhibit
from actionscape.figures.stored import StoredCondition, by_task
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from actionscape.figures import style

AXIS = {"steps": "environment steps", "episodes": "episodes"}
#: A share of a panel's height.
_CLOSE = 0.1

_Learned = dict[StoredCondition, dict[str, "np.ndarray"]]


def learning_curves(conditions: list[StoredCondition]) -> tuple[Figure, pd.DataFrame]:
    tasks = by_task(conditions)
    figure, panels = style.wrapped_panels(len(tasks), height=2.0 if len(tasks) > 1 else 3.0)
    frames = []
    for axes, (task, group) in zip(panels, tasks.items(), strict=True):
        unit = "episodes" if all(one.training.unit == "episodes" for one in group) else "steps"
        learned = {one: one.learning_against(unit) for one in group}
        drawn = bands(axes, learned)
        _magnify_close_ends(axes, learned, drawn)
        frames.append(drawn.assign(unit=unit))
        axes.set(title=task, ylabel="episode return")
        style.count_axis(axes, AXIS[unit])
    style.shared_legend(figure)
    return figure, style.joined(frames)


def bands(axes: Axes, learned: _Learned) -> pd.DataFrame:
    return style.joined(style.band(axes, one, run["x"], run["curve"], "x") for one, run in learned.items())


def _magnify_close_ends(axes: Axes, learned: _Learned, drawn: pd.DataFrame) -> None:
    """A steep start can squeeze the gaps between the modes to the width of a line."""
    end = drawn["x"].max()
    late = drawn["mean"][drawn["x"] >= end / 2]
    low, high = late.min(), late.max()
    bottom, top = axes.get_ylim()
    is_close, has_room_below = 0 < high - low < _CLOSE * (top - bottom), low > bottom + 0.7 * (top - bottom)
    if not (len(learned) > 1 and is_close and has_room_below):
        return
    inset = axes.inset_axes((0.5, 0.06, 0.46, 0.46))
    bands(inset, learned)
    inset.set(xlim=(end / 2, end), ylim=(low - (high - low) / 4, high + (high - low) / 4), xticks=[])
    inset.set_title("second half", fontsize=7, pad=2)
    inset.tick_params(labelsize=6.5, pad=-2)
    inset.locator_params("y", nbins=4)


CURVES = Exhibit(
    "curves",
    learning_curves,
    ("runs",),
    "Learning curves",
    caption="The return of training episodes: the line is the mean over seeds, the band one standard deviation. Higher "
    "and earlier is better. An inset magnifies curves that end close together.",
)
