"""Gradient quality over training, and against the size of a batch."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from actionscape.analysis.curves import batch_size_needed
from actionscape.analysis.statistics import CORRELATION
from actionscape.figures import style
from actionscape.figures.series import TERMS, Series, by_task
from actionscape.figures.tables import summary

#: A reference counts as unreliable if more than half of it may be noise.
RELIABLE = 0.5


def gradient_quality(series: list[Series]) -> tuple[Figure, pd.DataFrame]:
    tasks = by_task(series)
    figure, grid = style.panels(len(tasks), len(TERMS), height=1.8)
    frames = []
    for row, (task, group) in zip(grid, tasks.items(), strict=True):
        for axes, (term, name) in zip(row, TERMS.items(), strict=True):
            for one in group:
                steps = one.gradients["step"].mean(axis=0)
                frame = style.band(axes, one, steps, one.gradients[f"cosine/{term}"], "step")
                unreliable = (~(one.gradients[f"reliability_low/{term}"] > RELIABLE)).mean(axis=0)
                mark_unreliable(axes, steps[unreliable >= 0.5], frame["mean"][unreliable >= 0.5], style.colour(one))
                frames.append(frame.assign(term=term, share_unreliable=unreliable))
            axes.set_title(f"{task}: {name}")
            style.count_axis(axes, "environment steps")
        row[0].set_ylabel("mean cosine")
    if any((frame["share_unreliable"] >= 0.5).any() for frame in frames):
        mark_unreliable(grid[-1, -1], [], [], "0.3", label="noisy reference")
    style.shared_legend(figure)
    return figure, style.joined(frames)


def mark_unreliable(axes: Axes, x: object, y: object, colour: str, label: str | None = None) -> None:
    axes.plot(x, y, "o", color=colour, markerfacecolor="white", markersize=3.5, markeredgewidth=0.8, label=label)  # type: ignore[arg-type]


def cosine_by_batch_size(series: list[Series]) -> tuple[Figure, pd.DataFrame]:
    """At the last checkpoint."""
    tasks = by_task(series)
    figure, grid = style.panels(len(tasks), len(TERMS), height=1.7, sharey=True)
    frames = []
    for row, (task, group) in zip(grid, tasks.items(), strict=True):
        for axes, (term, name) in zip(row, TERMS.items(), strict=True):
            for one in group:
                sizes, cosines = (one.gradients["batch_sizes"][0, 0], one.gradients[f"batch_cosine/{term}"][:, -1])
                frames.append(style.band(axes, one, sizes, cosines, "batch_size", marker=".").assign(term=term))
            _batch_axis(axes, sizes, f"{task}: {name}")
        row[0].set_ylabel("mean cosine")
    style.shared_legend(figure)
    return figure, style.joined(frames)


def one_checkpoint(arrays: Mapping[str, np.ndarray]) -> Figure:
    figure, [row] = style.panels(1, len(TERMS), sharey=True)
    for axes, (term, name) in zip(row, TERMS.items(), strict=True):
        axes.plot(arrays["batch_sizes"][0], arrays[f"batch_cosine/{term}"][0], marker=".", color="#0072B2")
        _batch_axis(
            axes,
            arrays["batch_sizes"][0],
            f"{name}\nreliability of the reference: {arrays[f'reliability/{term}'][0]:.2f}",
        )
    row[0].set_ylabel("mean cosine")
    return figure


def _batch_axis(axes: Axes, sizes: np.ndarray, title: str) -> None:
    axes.axhline(0.5, color="0.4", linewidth=0.7, linestyle=":")
    axes.set(title=title, xlabel="batch size", xscale="log")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes], fontsize=7)
    axes.minorticks_off()


def batch_size_table(series: list[Series]) -> pd.DataFrame:
    """At each checkpoint, the batch at which the cosine, averaged over seeds, reaches 0.5."""
    rows = []
    for one in series:
        arrays = one.gradients
        for term in TERMS:
            for checkpoint, step in enumerate(arrays["step"].mean(axis=0)):
                cosines = arrays[f"batch_cosine/{term}"][:, checkpoint].mean(axis=0)
                needed = batch_size_needed(arrays["batch_sizes"][0, 0], cosines)
                rows.append(
                    {
                        "task": one.task,
                        "mode": one.label,
                        "term": term,
                        "step": step,
                        "batch_size_needed": np.round(needed),
                    }
                    | summary("cosine", arrays[f"cosine/{term}"][:, checkpoint], CORRELATION)
                )
    return pd.DataFrame(rows)
