"""How often each kind of interval holds the truth, in seeded simulations. `pytest -s` prints the rates."""

from itertools import permutations

import numpy as np
import pytest
from scipy import stats

from actionscape.analysis import statistics
from actionscape.papers.claims import gap_between_minus_within

STUDIES, POPULATION = 2000, 200_000
SHAPES = {
    "gaussian": lambda rng, size: rng.standard_normal(size),
    "skewed": lambda rng, size: rng.exponential(size=size),
    # Three runs in ten fail, and end ten deviations lower.
    "bimodal": lambda rng, size: (rng.standard_normal(size) - 10 * (rng.random(size) < 0.3)) / 4.7,
}


def iqm(values):
    return stats.trim_mean(values, 0.25)


def relative(a, b):
    return (iqm(a) - iqm(b)) / max(iqm(a), iqm(b))


def mean_gap(a, b):
    return np.abs(a - np.roll(b, 1)).mean()


def lead(a, b, c, d):
    return statistics.lead_of_the_better(statistics.difference(a, b), statistics.difference(c, d))


#: The estimate; the same quantity of whole populations; and cases, as each group's offset and scale.
KINDS = {
    "interquartile mean": (statistics.typical, iqm, [[(0, 1)]]),
    "difference": (statistics.difference, lambda a, b: iqm(a) - iqm(b), [[(0, 1), (0, 1)], [(1, 1), (0, 2)]]),
    "relative difference": (statistics.relative_difference, relative, [[(9, 1), (9, 1)], [(9, 1), (3, 2)]]),
    "probability": (
        statistics.probability_of_improvement,
        lambda a, b: np.mean(a > b),
        [[(0, 1), (0, 1)], [(1, 1), (0, 1)], [(3, 1), (0, 1)], [(0, 0.1), (0, 1)]],
    ),
    "largest gap": (
        lambda *modes: statistics.largest_relative_difference(list(permutations(modes, 2))),
        lambda *modes: relative(max(modes, key=iqm), min(modes, key=iqm)),
        [[(9, 1)] * 3, [(9, 1), (8, 1), (5, 1)]],
    ),
    "lead of the better": (
        lead,
        lambda a, b, c, d: np.sign(iqm(a) - iqm(b)) * (iqm(c) - iqm(d)),
        [[(0.1, 1), (0, 1), (5, 1), (0, 1)], [(9, 1), (0, 1), (1, 1), (0, 1)]],
    ),
    "deviations": (statistics.deviation_difference, lambda a, b: a.std() - b.std(), [[(0, 1)] * 2, [(0, 3), (0, 1)]]),
    "between minus within": (
        lambda *modes: statistics.jackknifed(gap_between_minus_within, *modes),
        lambda a, b, c: sum(mean_gap(x, y) - mean_gap(x, x) for x, y in ((a, b), (b, c), (c, a))) / 3,
        [[(0, 1)] * 3, [(0, 1), (0, 1), (3, 1)]],
    ),
}


def coverage(kind, shape, seeds):
    """The lowest over the cases."""
    estimate, of_populations, cases = KINDS[kind]
    rng, rates = np.random.default_rng(0), []
    for case in cases:
        truth = of_populations(*(offset + scale * SHAPES[shape](rng, POPULATION) for offset, scale in case))
        found = estimate(*(offset + scale * SHAPES[shape](rng, (STUDIES, seeds)) for offset, scale in case))
        rates.append(np.mean((found.low <= truth) & (truth <= found.high)))
    return min(rates)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_intervals_cover(kind, shape):
    rates = [coverage(kind, shape, seeds) for seeds in (3, 5, 10)]
    print(f"\n{kind}, {shape}, with 3, 5 and 10 seeds:", *(f"{rate:.1%}" for rate in rates))
    least = {"gaussian": (0.935, 0.935, 0.935), "skewed": (0.9, 0.9, 0.9), "bimodal": (0.85, 0.9, 0.9)}[shape]
    if shape == "bimodal" and kind in ("deviations", "between minus within"):
        # These measure the spread, which is unknowable in the one study in six whose 5 seeds all succeed.
        least = (0.8, 0.8, 0.9)
    assert (np.array(rates) >= least).all()
