"""What each mode does to the robot over training."""

from __future__ import annotations

import math

from actionscape.figures.definition import Exhibit
from actionscape.figures.stored import StoredCondition, by_task
from actionscape.figures.tables import summary
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np
    import pandas as pd
    from matplotlib.figure import Figure

    from actionscape.figures import style

_MEASURES = {
    "coverage": "joint range covered",
    "effort": "mean squared torque",
    "saturation": "torques at their limit",
    "sign_flips": "torques that flip sign",
    "policy_std": "policy's deviation",
}
_POSSIBLE = dict.fromkeys(_MEASURES, (0.0, 1.0)) | {"policy_std": (0.0, math.inf)}


def behaviour(conditions: list[StoredCondition]) -> tuple[Figure, pd.DataFrame]:
    tasks = by_task(conditions)
    figure, grid = style.panels(len(tasks), len(_MEASURES), width=2.0, height=1.65)
    frames = []
    for row, (task, group) in zip(grid, tasks.items(), strict=True):
        for axes, (measure, name) in zip(row, _MEASURES.items(), strict=True):
            for one in group:
                steps, values = one.gradients["step"].mean(axis=0), one.gradients[f"behaviour/{measure}"]
                frames.append(style.band(axes, one, steps, values, "step", marker=".").assign(measure=measure))
            if not any(np.isfinite(one.gradients[f"behaviour/{measure}"]).any() for one in group):
                axes.text(0.5, 0.5, "not defined\nfor this task", ha="center", va="center", transform=axes.transAxes)
                axes.set_xticks([])
            else:
                style.count_axis(axes, "environment steps")
            axes.set_title(name)
            axes.set_ylim(0, max(1.05, axes.get_ylim()[1]) if measure == "policy_std" else 1.05)
        row[0].set_ylabel(task, fontweight="bold")
    style.shared_legend(figure)
    return figure, style.joined(frames)


def behaviour_table(conditions: list[StoredCondition]) -> pd.DataFrame:
    """Before training and after it."""
    return pd.DataFrame(
        {"task": one.task, "mode": one.label, "measure": measure}
        | summary("untrained", one.gradients[f"behaviour/{measure}"][:, 0], _POSSIBLE[measure])
        | summary("trained", one.gradients[f"behaviour/{measure}"][:, -1], _POSSIBLE[measure])
        for one in conditions
        for measure in _MEASURES
    )


BEHAVIOUR = Exhibit(
    "behaviour",
    behaviour,
    ("gradients",),
    "Exploration and effort",
    caption="What each mode does besides shaping the loss, from step 0 on. Torques are shares of their limit. Many "
    "torques at their limit that also flip sign mean that the controller chatters.",
)
BEHAVIOUR_TABLE = Exhibit("behaviour", behaviour_table, ("gradients",))
