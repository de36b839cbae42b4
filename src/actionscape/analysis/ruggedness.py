"""How rugged a surface is, as one number."""

import numpy as np
from numpy.polynomial import legendre

#: The degree of the polynomial that counts as the overall shape. A bowl that levels off needs more than 2.
DEGREE = 4


def surface_ruggedness(halves: np.ndarray) -> float:
    """For one surface measured on two independent halves of the samples, [half, x, y].

    The share of the surface's relief, as a ratio of standard deviations, that no smooth overall shape explains.
    Each variance is the covariance of the halves, in which their noise cancels. So the result is 0 for a bowl,
    noisy or not, and near 1 for ripples alone. It is NaN if the halves share no relief at all.
    """
    x, y = np.meshgrid(*(np.linspace(-1, 1, size) for size in halves.shape[1:]), indexing="ij")
    basis = legendre.legvander2d(x.ravel(), y.ravel(), (DEGREE, DEGREE))
    degrees = np.add.outer(np.arange(DEGREE + 1), np.arange(DEGREE + 1)).ravel()
    return _share(*_shared_variances(halves.reshape(2, -1), basis[:, degrees <= DEGREE]))


def line_ruggedness(halves: np.ndarray) -> float:
    """The same for cuts through a surface, [half, line, point], pooled over the lines."""
    basis = legendre.legvander(np.linspace(-1, 1, halves.shape[2]), DEGREE)
    variances = [_shared_variances(line, basis) for line in halves.swapaxes(0, 1)]
    return _share(*np.nansum(variances, axis=0)) if variances else np.nan


def _shared_variances(halves: np.ndarray, basis: np.ndarray) -> tuple[float, float]:
    """Of what the basis leaves unexplained, and of the whole. Missing points are left out."""
    known = np.isfinite(halves).all(axis=0)
    if known.sum() <= basis.shape[1]:
        return np.nan, np.nan
    values = halves[:, known].T - halves[:, known].mean(axis=1)
    residuals = values - basis[known] @ np.linalg.lstsq(basis[known], values)[0]
    return residuals[:, 0] @ residuals[:, 1], values[:, 0] @ values[:, 1]


def _share(unexplained: float, whole: float) -> float:
    return float(np.sqrt(np.clip(unexplained / whole, 0, 1))) if whole > 0 else np.nan
