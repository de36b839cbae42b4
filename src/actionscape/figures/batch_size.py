"""Gradient quality against the size of a batch."""

from __future__ import annotations

from collections.abc import Mapping

from actionscape.figures.definition import Exhibit
from actionscape.figures.stored import TERMS, StoredCondition, by_task
from actionscape.figures.tables import summary
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from actionscape.analysis import statistics
    from actionscape.analysis.curves import batch_size_needed
    from actionscape.figures import style


def cosine_by_batch_size(conditions: list[StoredCondition]) -> tuple[Figure, pd.DataFrame]:
    """At the last checkpoint."""
    tasks = by_task(conditions)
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


def batch_size_table(conditions: list[StoredCondition]) -> pd.DataFrame:
    """At each checkpoint, the batch at which the cosine, averaged over seeds, reaches 0.5."""
    rows = []
    for one in conditions:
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
                    | summary("cosine", arrays[f"cosine/{term}"][:, checkpoint], statistics.CORRELATION)
                )
    return pd.DataFrame(rows)


BATCH_SIZE = Exhibit(
    "batch-size",
    cosine_by_batch_size,
    ("gradients",),
    "Gradient quality by batch size",
    caption="The cosine of the trained agent's gradient estimates against "
    "the size of the batch. The further right a line "
    "crosses 0.5, the more samples that mode needs for a useful gradient.",
)
BATCH_SIZE_TABLE = Exhibit("batch_size", batch_size_table, ("gradients",))
