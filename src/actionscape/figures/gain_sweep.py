"""What the gains do to learning."""

from __future__ import annotations

from actionscape.config.conditions import Condition
from actionscape.figures.definition import Exhibit
from actionscape.figures.stored import StoredCondition, by_task
from actionscape.figures.tables import summary
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np
    import pandas as pd
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator
    from scipy.stats import gmean

    from actionscape.figures import style

_SCALED = ("tuned", "given", "model", "inertia")


def _swept(conditions: list[Condition]) -> list[Condition]:
    points = {(c.task_label, c.base) for c in conditions if c.role == "gain_sweep"}
    wanted = points | {(task, "torque") for task, _ in points}
    return [c for c in conditions if (c.task_label, c.base) in wanted and (c.is_compared or c.role == "gain_sweep")]


def _relative_gain(one: StoredCondition, group: list[StoredCondition]) -> float:
    """For fixed numbers, the ratio of the first gain to the tuned one, in the geometric mean over joints."""
    if one.gains_source in (*_SCALED, None):
        return one.settings["gains"].gains.scale if one.gains_source else np.nan
    for tuned in group:
        if (tuned.base, tuned.gains_source) == (one.base, "tuned"):
            ratios = np.divide(*(next(iter(each.gains.values())) for each in (one, tuned)))
            return float(gmean(ratios)) * _relative_gain(tuned, group)
    return np.nan


def gain_sweep_table(conditions: list[StoredCondition]) -> pd.DataFrame:
    """`gain` is relative to the tuned or given gains. A mode without gains is the baseline, and has none."""
    return pd.DataFrame(
        {"task": task, "mode": one.base, "variant": one.label, "gains": one.gains_source or "none"}
        | {"gain": _relative_gain(one, group), "seeds": len(one.files["runs"])}
        | summary("final_return", one.learning["final"])
        | {"tracking_error": one.gains["error"], "saturation": one.gains.get("saturation")}
        for task, group in by_task(conditions).items()
        for one in group
    ).astype({"tracking_error": float, "saturation": float})


def gain_sweep(conditions: list[StoredCondition]) -> tuple[Figure, pd.DataFrame]:
    table, tasks = gain_sweep_table(conditions), by_task(conditions)
    swept = table["gains"].isin(_SCALED)
    lowest = table[swept].groupby(["task", "mode"])["tracking_error"].min().rename("lowest")
    table["relative_error"] = table["tracking_error"] / table.join(lowest, on=["task", "mode"])["lowest"]
    columns = {
        "final_return": "final return",
        "relative_error": "tracking error / its lowest",
        "saturation": "torques at their limit",
    }
    figure, grid = style.panels(len(tasks), len(columns), height=2.1)
    for row, (task, group) in zip(grid, tasks.items(), strict=True):
        colours = {one.base: one.colour for one in group}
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


GAIN_SWEEP = Exhibit(
    "gain-sweep",
    gain_sweep,
    ("gains", "runs"),
    "Whether the gains decide",
    caption="From soft to stiff gains around the tuned or given ones. Bars are 95% intervals over seeds, and the level "
    "line is torque control. Tracking error and saturation are measured on the rig. Where the return changes "
    "along a line as much as it does between modes, the gains decide the outcome.",
    select=_swept,
)
GAIN_SWEEP_TABLE = Exhibit("gain_sweep", gain_sweep_table, ("gains", "runs"), select=_swept)
