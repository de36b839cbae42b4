"""The final policies on fresh episodes."""

from __future__ import annotations

import math
from typing import Any

from actionscape.figures.definition import Exhibit
from actionscape.figures.stored import StoredCondition
from actionscape.figures.tables import summary
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np
    import pandas as pd

    from actionscape.analysis import statistics

#: With what can occur.
_MEASURES = {"success": (0, 1), "effort": (0, 1), "jitter": (0, math.inf), "beyond_limits": (0, 1)}


def evaluation_table(conditions: list[StoredCondition]) -> pd.DataFrame:
    rows = []
    for one in conditions:
        arrays = one.evaluation
        row: dict[str, Any] = {
            "task": one.task,
            "mode": one.label,
            "seeds": len(arrays["return"]),
            "episodes": len(arrays["idle/return"]),
        }
        row |= summary("return", arrays["return"].mean(axis=1))
        row |= dict(
            zip(
                ("idle_return", "idle_return_low", "idle_return_high"),
                statistics.mean(arrays["idle/return"]),
                strict=True,
            )
        )
        for name, possible in _MEASURES.items():
            row |= summary(name, arrays[name].mean(axis=1), possible)
        if np.isfinite(row["success"]):
            # Seeds that agree say nothing of other episodes.
            low, high = statistics.share_interval(row["success"], row["episodes"])
            row["success_low"], row["success_high"] = (
                np.fmin(row["success_low"], low),
                np.fmax(row["success_high"], high),
            )
        rows.append(row)
    return pd.DataFrame(rows)


EVALUATION = Exhibit("evaluation", evaluation_table, ("evaluations",), target="evaluate")
