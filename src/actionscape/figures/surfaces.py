"""Return and loss surfaces."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from actionscape.figures.definition import Exhibit
from actionscape.figures.stored import SURFACES, StoredCondition
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np
    import pandas as pd
    from matplotlib.colors import LinearSegmentedColormap
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter, MaxNLocator

    from actionscape.figures import style

NAMES = {
    "return": "discounted return",
    "total": "negated loss",
    "policy": "negated policy term",
    "value": "negated value term",
}


class Panel(NamedTuple):
    title: str
    surface: str
    arrays: Mapping[str, np.ndarray]
    colour: str
    #: Further columns of its rows in the CSV.
    labels: dict[str, Any]


def height(arrays: Mapping[str, np.ndarray], surface: str) -> np.ndarray:
    """Losses are negated, so that up is better on every surface."""
    return arrays[SURFACES[surface]] * (1 if surface == "return" else -1)


def return_and_loss(
    conditions: list[StoredCondition], surfaces: tuple[str, ...] = ("return", "total")
) -> tuple[Figure, pd.DataFrame]:
    """Seed 0, with a column for each condition and a row for each surface."""
    return draw_panels(
        [[panel_of(one, 0, surface, f"{one.task}, {one.label}") for one in conditions] for surface in surfaces]
    )


def panel_of(one: StoredCondition, seed: int, surface: str, title: str) -> Panel:
    return Panel(title, surface, one.landscapes[seed], one.colour, {"task": one.task, "mode": one.label, "seed": seed})


def draw_panels(rows: list[list[Panel]]) -> tuple[Figure, pd.DataFrame]:
    figure, grid = style.panels(len(rows), len(rows[0]), 2.35, 2.15, subplot_kw={"projection": "3d"})
    frames = [pd.DataFrame()]
    for axes, panel in zip(grid.flat, (panel for row in rows for panel in row), strict=True):
        if SURFACES[panel.surface] not in panel.arrays:
            axes.set_axis_off()
            axes.set_title(f"{panel.title}\nno return surface was asked for")
            continue
        x, y = np.meshgrid(panel.arrays["x"], panel.arrays["y"], indexing="ij")
        z = height(panel.arrays, panel.surface)
        _draw_surface(axes, x, y, z, panel.colour)
        missing = np.isnan(z).sum()
        axes.set_title(
            f"{panel.title}\n{NAMES[panel.surface]}" + (f", {missing} points missing" if missing else ""), y=0.96
        )
        numbers = {"surface": NAMES[panel.surface], "x": x.ravel(), "y": y.ravel(), "z": z.ravel()}
        frames.append(pd.DataFrame(panel.labels | numbers))
    return figure, style.joined(frames)


def _draw_surface(axes: Any, x: np.ndarray, y: np.ndarray, z: np.ndarray, colour: str) -> None:
    axes.computed_zorder = False
    if np.isfinite(z).any():
        low, high = np.nanmin(z), np.nanmax(z)
        shades = LinearSegmentedColormap.from_list("mode", ["#f4f4f4", colour])
        edges = {"edgecolor": (0, 0, 0, 0.3), "linewidth": 0.15}
        axes.plot_surface(
            x, y, z, rcount=101, ccount=101, cmap=shades, vmin=low - 0.15 * (high - low), vmax=high, **edges
        )
        centre = z[len(z) // 2, len(z) // 2]
        axes.plot(
            [0, 0], [0, 0], [centre, high + 0.2 * (high - low)], "k-o", markevery=[0], markersize=2.5, linewidth=1
        )
    ticks = [x.min(), 0, x.max()]
    axes.set(xticks=ticks, yticks=ticks)
    axes.zaxis.set_major_locator(MaxNLocator(4))
    for axis in (axes.xaxis, axes.yaxis, axes.zaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.5g}".replace("-", "−")))
        axis.set_pane_color((1, 1, 1, 0))
    axes.tick_params(labelsize=6.5, pad=-2)
    axes.tick_params("z", pad=2)
    axes.set_box_aspect((1, 1, 0.75), zoom=0.9)
    axes.view_init(elev=27, azim=-55)


SURFACES_OF_A_TASK = Exhibit(
    "landscapes-{task}",
    return_and_loss,
    ("landscapes",),
    "Surfaces of {task}",
    caption="The return and the negated loss as the weights move along two random directions from the trained agent "
    "(black line). Up is better. Each panel has its own scale, and the total loss is mostly the critic's error.",
    seeds=1,
    options={"surfaces": tuple(SURFACES)},
)
