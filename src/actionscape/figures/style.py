"""What all figures share: the theme, panels, and bands over seeds."""

import math
import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from actionscape.figures.stored import StoredCondition

THEME = (
    sns.axes_style("whitegrid", {"grid.color": "0.92", "axes.edgecolor": "0.6", "font.sans-serif": ["DejaVu Sans"]})
    | sns.plotting_context("paper", font_scale=0.95)
    | {"pdf.fonttype": 42, "axes.titlesize": 9, "legend.frameon": False, "axes.formatter.useoffset": False}
)


def line_style(one: StoredCondition) -> dict[str, Any]:
    return {"color": one.colour, "linestyle": one.dashes, "label": one.label}


def panels(
    rows: int, columns: int, width: float = 2.6, height: float = 2.0, **options: Any
) -> tuple[Figure, np.ndarray]:
    """Sizes are a panel's, in inches."""
    figure = Figure(figsize=(max(columns * width, 5.2), rows * height + 0.5), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False, **options)


def wrapped_panels(count: int, columns: int = 3, **options: Any) -> tuple[Figure, list[Axes]]:
    columns = min(count, columns)
    figure, grid = panels(-(-count // columns), columns, **options)
    for unused in grid.flat[count:]:
        unused.remove()
    return figure, list(grid.flat[:count])


def shared_legend(figure: Figure) -> None:
    entries = {
        label: handle for axes in figure.axes for handle, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    inches_each = 0.65 + 0.062 * np.mean([len(label) for label in entries] or [0])
    count = max(1, len(entries))
    rows = math.ceil(count / max(1, figure.get_figwidth() // inches_each))
    figure.set_figheight(figure.get_figheight() + 0.2 * rows)
    figure.legend(entries.values(), entries.keys(), loc="outside upper center", ncols=math.ceil(count / rows))


def count_axis(axes: Axes, label: str) -> None:
    axes.set_xlabel(label)
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.locator_params("x", nbins=5)


def band(
    axes: Axes, one: StoredCondition, x: np.ndarray, values: np.ndarray, x_name: str, **style: Any
) -> pd.DataFrame:
    """Draw the mean and the standard deviation over seeds of `values` [seed, x], and return those numbers."""
    with warnings.catch_warnings():
        # One seed has no deviation, and a measure may not exist for a task.
        warnings.simplefilter("ignore", RuntimeWarning)
        mean, deviation = np.nanmean(values, axis=0), np.nanstd(values, axis=0, ddof=1)
    axes.plot(x, mean, **line_style(one) | style)
    axes.fill_between(x, mean - deviation, mean + deviation, color=one.colour, alpha=0.15, linewidth=0)
    numbers = {x_name: x, "mean": mean, "std": deviation, "seeds": np.isfinite(values).sum(axis=0)}
    return pd.DataFrame({"task": one.task, "mode": one.label, **numbers})


def joined(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames, ignore_index=True)
