"""Tables of returns and of ruggedness, with intervals over seeds."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import permutations

from actionscape.figures.definition import Exhibit
from actionscape.figures.stored import SURFACES, StoredCondition, by_task
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np
    import pandas as pd

    from actionscape.analysis import statistics


def summary(name: str, seeds: np.ndarray, possible: tuple[float, float] = (-math.inf, math.inf)) -> dict[str, float]:
    """The interquartile mean and its interval, as three columns."""
    return dict(zip((name, f"{name}_low", f"{name}_high"), statistics.typical(seeds).within(*possible), strict=True))


def performance_table(conditions: list[StoredCondition]) -> pd.DataFrame:
    return pd.DataFrame(
        {"task": one.task, "mode": one.label, "gains": one.gains_source or "none", "seeds": len(one.files["runs"])}
        | summary("final_return", one.learning["final"])
        | summary("area_under_curve", one.learning["area"])
        for one in conditions
    )


def pairs_table(conditions: list[StoredCondition]) -> pd.DataFrame:
    """For each ordered pair, the probability that a run of `mode` ends above a run of `other`."""
    return pairs_of(conditions, lambda one: one.learning["final"])


def pairs_of(conditions: list[StoredCondition], measure: Callable[[StoredCondition], np.ndarray]) -> pd.DataFrame:
    rows = [
        (
            task,
            one.label,
            other.label,
            *statistics.probability_of_improvement(measure(one), measure(other)),
        )
        for task, group in by_task(conditions).items()
        for one, other in permutations(group, 2)
    ]
    return pd.DataFrame(rows, columns=["task", "mode", "other", "probability", "probability_low", "probability_high"])


def ruggedness_table(conditions: list[StoredCondition]) -> pd.DataFrame:
    return pd.DataFrame(
        {"task": one.task, "mode": one.label, "surface": surface, "seeds": len(seeds)}
        | summary("ruggedness", seeds, statistics.SHARE)
        for one in conditions
        for surface in SURFACES
        if len(seeds := one.ruggedness(surface))
    )


PERFORMANCE = Exhibit("performance", performance_table, ("runs",))
PAIRS = Exhibit("pairs", pairs_table, ("runs",))
RUGGEDNESS = Exhibit("ruggedness", ruggedness_table, ("landscapes",))
