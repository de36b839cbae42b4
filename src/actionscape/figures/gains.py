"""The controllers: their step responses, and what their gains do to learning."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator
from scipy.stats import gmean

from actionscape.figures import style
from actionscape.figures.series import Series, by_task
from actionscape.figures.tables import summary


def step_responses(series: list[Series]) -> tuple[Figure, pd.DataFrame]:
    """A panel for each controller, with its published gains beside its own, and a line for each joint."""
    groups: dict[tuple[str, str], list[Series]] = {}
    for one in series:
        if "step_response" in one.gains:
            groups.setdefault((one.task, one.base), []).append(one)
    figure, panels = style.wrapped_panels(max(len(groups), 1), columns=4, width=2.4, height=1.9)
    frames = [pd.DataFrame(columns=["task", "mode", "joint", "seconds", "response"])]
    for axes, ((task, base), group) in zip(panels, groups.items(), strict=False):
        for one in group:
            response = one.gains["step_response"]
            for joint, values in enumerate(response["joints"]):
                seconds = response["timestep"] * np.arange(len(values))
                label = None if joint else f"{one.gains_source}: error {one.gains['error']:.2f}"
                look: dict[str, Any] = style.line_style(one) | {"label": label, "linewidth": 0.9}
                look |= {} if one.role == "main" else {"color": "0.45", "zorder": 1}
                axes.plot(seconds, values, **look)
                numbers = {"joint": joint, "seconds": seconds, "response": values}
                frames.append(pd.DataFrame({"task": task, "mode": one.label} | numbers))
        axes.axhline(1, color="0.2", linewidth=0.6, linestyle=":")
        axes.set(title=f"{task}, {base}", xlabel="seconds", ylabel="share of the step done")
        axes.legend(loc="lower right", fontsize=7, frameon=True, framealpha=0.8, edgecolor="none")
    return figure, style.joined(frames[len(frames) > 1 :])


def _relative_gain(one: Series, group: list[Series]) -> float:
    """Published gains have no scale, so theirs is the ratio of the first gain, in the geometric mean over joints."""
    if one.gains_source != "published":
        return one.settings["gains"]["gains"].get("scale", np.nan)
    for tuned in group:
        if (tuned.base, tuned.gains_source) == (one.base, "tuned"):
            ratios = np.divide(*(next(iter(each.gains.values())) for each in (one, tuned)))
            return float(gmean(ratios)) * _relative_gain(tuned, group)
    return np.nan


def gain_sweep_table(series: list[Series]) -> pd.DataFrame:
    """`gain` is relative to the tuned or given gains. A mode without gains is the baseline, and has none."""
    return pd.DataFrame(
        {"task": task, "mode": one.base, "variant": one.label, "gains": one.gains_source or "none"}
        | {"gain": _relative_gain(one, group), "seeds": len(one.files["runs"])}
        | summary("final_return", one.learning["final"])
        | {"tracking_error": one.gains["error"], "saturation": one.gains.get("saturation")}
        for task, group in by_task(series).items()
        for one in group
    ).astype({"tracking_error": float, "saturation": float})


def gain_sweep(series: list[Series]) -> tuple[Figure, pd.DataFrame]:
    table, tasks = gain_sweep_table(series), by_task(series)
    swept = table["gains"].isin(["tuned", "given"])
    lowest = table[swept].groupby(["task", "mode"])["tracking_error"].min().rename("lowest")
    table["relative_error"] = table["tracking_error"] / table.join(lowest, on=["task", "mode"])["lowest"]
    columns = {
        "final_return": "final return",
        "relative_error": "tracking error / its lowest",
        "saturation": "torques at their limit",
    }
    figure, grid = style.panels(len(tasks), len(columns), height=2.1)
    for row, (task, group) in zip(grid, tasks.items(), strict=True):
        colours = {one.base: style.colour(one) for one in group}
        for mode, points in table[table["task"] == task].sort_values("gain").groupby("mode", sort=False):
            colour, low, high = colours[str(mode)], points["final_return_low"], points["final_return_high"]
            if (points["gains"] == "none").all():
                row[0].axhline(points["final_return"].iloc[0], color=colour, label=mode)
                row[0].axhspan(low.iloc[0], high.iloc[0], color=colour, alpha=0.15, linewidth=0)
                continue
            row[0].vlines(points["gain"], low, high, color=colour, linewidth=0.9)
            on_the_line = swept[points.index]
            for axes, column in zip(row, columns, strict=True):
                axes.plot("gain", column, "o-", data=points[on_the_line], color=colour, markersize=4, label=mode)
                axes.plot("gain", column, "*", data=points[~on_the_line], color=colour, markersize=10, label="_")
        reference = " or ".join(sorted(set(table["gains"][swept & (table["task"] == task)])))
        for axes, name in zip(row, columns.values(), strict=True):
            axes.set(title=task, xscale="log", xlabel=f"gain / {reference} gain", ylabel=name)
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 3), numticks=12))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.minorticks_off()
    for source in sorted(set(table["gains"][~swept]) - {"none"}):
        grid[-1, -1].plot([], [], "*", color="0.3", markersize=10, label=f"{source} gains")
    style.shared_legend(figure)
    return figure, table
