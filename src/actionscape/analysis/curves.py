"""Learning curves, and the numbers that sum one up."""

import numpy as np

BINS = 50
#: The share of training, at its end, whose episodes give the final return.
FINAL_SHARE = 0.05


def binned(positions: np.ndarray, returns: np.ndarray, end: float, bins: int = BINS) -> tuple[np.ndarray, np.ndarray]:
    """The right edges of equal bins up to `end`, and the mean return of the episodes that ended in each.

    A bin in which none ended is interpolated. Episodes past `end` are left out.
    """
    edges = np.linspace(0, end, bins + 1)
    index = np.searchsorted(edges[1:], positions)
    counts, sums = (np.bincount(index, weights, bins + 1)[:bins] for weights in (None, returns))
    filled = counts > 0
    if not filled.any():
        return edges[1:], np.full(bins, np.nan)
    return edges[1:], np.interp(edges[1:], edges[1:][filled], sums[filled] / counts[filled])


def final_return(positions: np.ndarray, returns: np.ndarray, end: float) -> float:
    return float(binned(positions, returns, end, round(1 / FINAL_SHARE))[1][-1])


def roughness(curve: np.ndarray) -> float:
    """How much a curve falls back, on average, from one bin to the next. A curve that only rises has 0."""
    return float(np.maximum(-np.diff(curve), 0).mean())


def first_reached(x: np.ndarray, y: np.ndarray, level: float) -> float:
    """Where the line through these points first reaches the level; infinite if it never does."""
    reached = np.flatnonzero(y >= level)
    if not len(reached):
        return np.inf
    i = reached[0]
    return float(x[0] if i == 0 else np.interp(level, y[i - 1 : i + 1], x[i - 1 : i + 1]))


def batch_size_needed(sizes: np.ndarray, cosines: np.ndarray, level: float = 0.5) -> float:
    """Interpolated on a logarithmic axis. The smallest size stands for itself or less."""
    return float(2 ** first_reached(np.log2(sizes), cosines, level))
