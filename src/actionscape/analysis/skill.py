"""Comparing modes at equal skill: at the same return, and not after the same number of steps."""

import numpy as np

from actionscape.analysis.curves import first_reached


def shared_returns(returns_by_mode: list[np.ndarray], levels: int = 9) -> np.ndarray:
    """Evenly spaced returns through which the typical run of each mode passes. Arrays are [seed, checkpoint].

    Empty if there are none.
    """
    low = max(np.median(returns[:, 0]) for returns in returns_by_mode)
    high = min(np.median(returns.max(axis=1)) for returns in returns_by_mode)
    return np.linspace(low, high, levels if high > low else 0)


def at_returns(returns: np.ndarray, values: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """One run's values at the moment when it first reaches each level; NaN at levels that it never passes."""
    checkpoints = np.arange(len(returns))
    moments = np.array([first_reached(checkpoints, returns, level) for level in levels])
    passed = np.isfinite(moments) & (levels >= returns[0])
    return np.where(passed, np.interp(moments, checkpoints, values), np.nan)
