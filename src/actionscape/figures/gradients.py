"""Gradient quality over training."""

from __future__ import annotations

from actionscape.figures.definition import Exhibit
from actionscape.figures.stored import TERMS, StoredCondition, by_task
from actionscape.runtime.deferred import deferred

with deferred():
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from actionscape.figures import style

#: A reference counts as unreliable if more than half of it may be noise.
RELIABLE = 0.5


def gradient_quality(conditions: list[StoredCondition]) -> tuple[Figure, pd.DataFrame]:
    tasks = by_task(conditions)
    figure, grid = style.panels(len(tasks), len(TERMS), height=1.8)
    frames = []
    for row, (task, group) in zip(grid, tasks.items(), strict=True):
        for axes, (term, name) in zip(row, TERMS.items(), strict=True):
            for one in group:
                steps = one.gradients["step"].mean(axis=0)
                frame = style.band(axes, one, steps, one.gradients[f"cosine/{term}"], "step")
                unreliable = (~(one.gradients[f"reliability_low/{term}"] > RELIABLE)).mean(axis=0)
                mark_unreliable(axes, steps[unreliable >= 0.5], frame["mean"][unreliable >= 0.5], one.colour)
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


GRADIENT_QUALITY = Exhibit(
    "gradients",
    gradient_quality,
    ("gradients",),
    "Gradient quality",
    caption="The mean cosine between a minibatch's gradient and a reference from many more samples: 1 is perfect, 0 is "
    "noise. Bands are standard deviations over seeds. At a hollow dot, half or more of the seeds have a reference "
    "that may be mostly noise, which makes the cosine too low.",
)
