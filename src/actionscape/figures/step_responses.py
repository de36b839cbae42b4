"""How each controller follows a step."""

from __future__ import annotations

from typing import Any

from actionscape.figures.definition import Exhibit, compared
from actionscape.figures.stored import StoredCondition
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np
    import pandas as pd
    from matplotlib.figure import Figure

    from actionscape.figures import style


def step_responses(conditions: list[StoredCondition]) -> tuple[Figure, pd.DataFrame]:
    """A panel for each controller, with any other gains of it beside its own, and a line for each joint."""
    groups: dict[tuple[str, str], list[StoredCondition]] = {}
    for one in conditions:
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


STEP_RESPONSES = Exhibit(
    "step-responses",
    step_responses,
    ("gains",),
    "The controllers",
    caption="How much of a step in the target each joint has covered, on a rig that holds the robot in the air. A good "
    "response rises fast to 1 and stays, unless the motor is too weak for gravity or a spring. The error is the "
    "mean absolute one, in rad or rad/s.",
    select=lambda conditions: [c for c in compared(conditions) if c.settings.gains.source],
    target="gains",
)
