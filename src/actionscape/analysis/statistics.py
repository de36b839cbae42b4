"""Estimates over seeds, which run along the last axis, with 95% intervals that hold for few seeds.

With a single seed in a group there is no interval, and a missing value gives NaN.
"""

import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

LEVEL = 0.95
SHARE, CORRELATION = (0, 1), (-1, 1)


class Estimate(NamedTuple):
    """Numbers, or arrays if the seeds came with further axes."""

    value: Any
    low: Any
    high: Any

    def within(self, least: float, most: float) -> "Estimate":
        """Cut the interval to what can occur."""
        return Estimate(self.value, np.clip(self.low, least, most), np.clip(self.high, least, most))


def interquartile_mean(values: np.ndarray) -> np.ndarray:
    """The mean of what is left after dropping the lowest and the highest quarter, rounded down."""
    if not values.shape[-1]:
        return np.full(values.shape[:-1], np.nan)[()]
    return np.where(np.isnan(values).any(axis=-1), np.nan, stats.trim_mean(values, 0.25, axis=-1))[()]


def typical(values: np.ndarray, level: float = LEVEL) -> Estimate:
    """The interquartile mean. Against a constant, the two-sample intervals become the one-sample ones."""
    return difference(values, np.zeros(values.shape), level)


def mean(values: np.ndarray) -> Estimate:
    """Of independent episodes, with Student's interval."""
    margin = stats.t.ppf((1 + LEVEL) / 2, len(values) - 1) * stats.sem(values)
    return Estimate(values.mean(), values.mean() - margin, values.mean() + margin)


def share_interval(share: float, count: int) -> tuple[float, float]:
    """Wilson's."""
    return stats.binomtest(round(share * count), count).proportion_ci(LEVEL, "wilson")


def difference(first: np.ndarray, second: np.ndarray, level: float = LEVEL) -> Estimate:
    """Of interquartile means. The interval spans Yuen's for trimmed means and Welch's for plain ones.

    Yuen's alone is far too narrow if runs either succeed or fail, and the trimming drops all of one kind.
    """
    value = interquartile_mean(first) - interquartile_mean(second)
    if _too_few(first, second):
        return _without_interval(value)
    with warnings.catch_warnings():
        # SciPy warns of a constant group.
        warnings.simplefilter("ignore", RuntimeWarning)
        tests = [stats.ttest_ind(first, second, axis=-1, equal_var=False, trim=trim) for trim in (0.25, 0)]
        return _spanning(value, [end for test in tests for end in test.confidence_interval(level)])


def relative_difference(first: np.ndarray, second: np.ndarray, level: float = LEVEL) -> Estimate:
    """The difference as a share of the larger magnitude, for every scale that the two intervals allow."""
    gap, both = difference(first, second, level), (typical(first, level), typical(second, level))
    magnitudes = [(abs(value), np.maximum(low, -high), np.maximum(-low, high)) for value, low, high in both]
    scale, *scales = np.maximum(np.max(magnitudes, axis=0), 1e-100)
    return _spanning(gap.value / scale, [end / size for end in gap[1:] for size in scales]).within(-2, 2)


def largest_relative_difference(pairs: Sequence[tuple[np.ndarray, np.ndarray]]) -> Estimate:
    """The largest of several is biased upwards, so its lower end must hold for all pairs at once (Bonferroni)."""
    value, _, high = np.max([relative_difference(*pair) for pair in pairs], axis=0)
    low = np.max([relative_difference(*pair, 1 - (1 - LEVEL) / len(pairs)).low for pair in pairs], axis=0)
    return Estimate(value, low, high)


def lead_of_the_better(quality: Estimate, lead: Estimate) -> Estimate:
    """`lead` with the sign of `quality`, both being differences. Where that sign is in doubt, both count."""
    signs = np.sign(quality.low), np.sign(quality.high)
    return _spanning(np.sign(quality.value) * lead.value, [sign * end for sign in signs for end in lead[1:]])


def deviation_difference(first: np.ndarray, second: np.ndarray) -> Estimate:
    """Of standard deviations. The interval spans all that the two deviations' own intervals allow."""
    if _too_few(first, second):
        return _without_interval(np.nan)

    def deviation(values: np.ndarray) -> Estimate:
        degrees, found = values.shape[-1] - 1, jackknifed(partial(np.std, axis=-1, ddof=1), values)
        low, high = (found.value * np.sqrt(degrees / end) for end in stats.chi2.interval(LEVEL, degrees)[::-1])
        # The chi-squared interval is too narrow for heavy tails, and the jackknife's for few seeds.
        return Estimate(found.value, np.fmin(low, found.low), np.fmax(high, found.high)).within(0, np.inf)

    one, other = deviation(first), deviation(second)
    return Estimate(one.value - other.value, one.low - other.high, one.high - other.low)


def jackknifed(statistic: Callable[..., Any], *groups: np.ndarray) -> Estimate:
    """Any smooth statistic of independent groups, with Student's interval around the jackknife's standard error."""
    value, sizes = statistic(*groups), [group.shape[-1] for group in groups]
    if min(sizes) < 3:
        return _without_interval(value)
    variance = 0.0
    for number, (group, size) in enumerate(zip(groups, sizes, strict=True)):
        without = [statistic(*groups[:number], np.delete(group, i, -1), *groups[number + 1 :]) for i in range(size)]
        variance += (size - 1) * np.var(without, axis=0)
    return _spanning(value, [value + end * np.sqrt(variance) for end in stats.t.interval(LEVEL, min(sizes) - 1)])


def probability_of_improvement(first: np.ndarray, second: np.ndarray) -> Estimate:
    """How often a run of `first` beats a run of `second`. A tie counts half.

    Whatever the returns' distribution, this varies no more than the share of wins in as many duels as the smaller
    group has seeds. So the interval is Jeffreys' for such a share.
    """
    value = (np.sign(first[..., :, None] - second[..., None, :]).mean(axis=(-2, -1)) + 1) / 2
    if _too_few(first, second):
        return _without_interval(value)
    duels = min(first.shape[-1], second.shape[-1])
    return _spanning(value, [value, *stats.beta.interval(LEVEL, duels * value + 0.5, duels * (1 - value) + 0.5)])


def _too_few(*groups: np.ndarray) -> bool:
    return min(group.shape[-1] for group in groups) < 2


def _without_interval(value: Any) -> Estimate:
    return Estimate(value, value * np.nan, value * np.nan)


def _spanning(value: Any, ends: list[Any]) -> Estimate:
    return Estimate(value, np.min(ends, axis=0), np.max(ends, axis=0))
