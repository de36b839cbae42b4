"""Tables of returns and of ruggedness, with intervals over seeds."""

from itertools import permutations

import numpy as np
import pandas as pd

from actionscape.analysis.statistics import SHARE, probability_of_improvement, typical
from actionscape.figures.series import SURFACES, Series, by_task


def summary(name: str, seeds: np.ndarray, possible: tuple[float, float] = (-np.inf, np.inf)) -> dict[str, float]:
    """The interquartile mean and its interval, as three columns."""
    return dict(zip((name, f"{name}_low", f"{name}_high"), typical(seeds).within(*possible), strict=True))


def performance_table(series: list[Series]) -> pd.DataFrame:
    return pd.DataFrame(
        {"task": one.task, "mode": one.label, "gains": one.gains_source or "none", "seeds": len(one.files["runs"])}
        | summary("final_return", one.learning["final"])
        | summary("area_under_curve", one.learning["area"])
        for one in series
    )


def pairs_table(series: list[Series]) -> pd.DataFrame:
    """For each ordered pair, the probability that a run of `mode` ends above a run of `other`."""
    rows = [
        (task, one.label, other.label, *probability_of_improvement(one.learning["final"], other.learning["final"]))
        for task, group in by_task(series).items()
        for one, other in permutations(group, 2)
    ]
    return pd.DataFrame(rows, columns=["task", "mode", "other", "probability", "probability_low", "probability_high"])


def ruggedness_table(series: list[Series]) -> pd.DataFrame:
    return pd.DataFrame(
        {"task": one.task, "mode": one.label, "surface": surface, "seeds": len(seeds)}
        | summary("ruggedness", seeds, SHARE)
        for one in series
        for surface in SURFACES
        if len(seeds := one.ruggedness(surface))
    )
