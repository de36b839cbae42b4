"""Estimates over seeds, with intervals that are the same at each run."""

import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import stats

RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def interquartile_mean(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """The mean of what is left after dropping the lowest and the highest quarter, rounded down."""
    return np.where(np.isnan(values).any(axis=axis), np.nan, stats.trim_mean(values, 0.25, axis=axis))


def probability_of_improvement(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """How often a run of `first` beats a run of `second`, along the last axis. A tie counts half."""
    return (np.sign(first[..., :, None] - second[..., None, :]).mean(axis=(-2, -1)) + 1) / 2


def estimate(statistic: Callable[..., np.ndarray], *groups: np.ndarray) -> Estimate:
    """A statistic of groups of seeds, along the last axis, with its 95% percentile bootstrap interval.

    Each group is resampled on its own. With a single seed in a group there is no interval.
    """
    groups = tuple(np.asarray(group, float) for group in groups)
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        # Missing values give NaN, which is reported as it is.
        warnings.simplefilter("ignore")
        value = float(statistic(*groups)) if min(group.size for group in groups) else np.nan
        if min(group.shape[-1] for group in groups) < 2:
            return Estimate(value, np.nan, np.nan)
        interval = stats.bootstrap(
            groups,
            lambda *resampled, axis: statistic(*resampled),
            n_resamples=RESAMPLES,
            vectorized=True,
            axis=-1,
            method="percentile",
            rng=0,
        ).confidence_interval
    return Estimate(value, float(interval.low), float(interval.high))
