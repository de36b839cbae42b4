"""How much of a reference gradient is signal, and not the noise of its own samples."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit


class Reliability(NamedTuple):
    #: The estimated share of the squared norm that would remain with unlimited samples.
    value: float
    low: float
    high: float


def reliability(chunk_gradients: np.ndarray) -> Reliability:
    """For the mean of gradients [chunk, parameter] that share no episode, with a 95% jackknife interval."""
    gradients = np.asarray(chunk_gradients, float)
    count, total = len(gradients), gradients.sum(axis=0)
    squared_norm = total @ total / count**2
    if squared_norm == 0:
        return Reliability(np.nan, np.nan, np.nan)
    # |mean|² − tr(Cov)/K is the mean product of two different chunks, in which their noise cancels.
    with_others = gradients @ total - np.einsum("ij,ij->i", gradients, gradients)
    true_squared_norm = with_others.sum() / (count * (count - 1))
    left_out = (with_others.sum() - 2 * with_others) / ((count - 1) * (count - 2))
    margin = stdtrit(count - 1, 0.975) * np.sqrt((count - 1) * left_out.var())
    return Reliability(*np.clip((true_squared_norm + np.array([0, -margin, margin])) / squared_norm, 0, 1))


def corrected_cosine(cosine: float, reference: Reliability) -> float:
    """The cosine to a noise-free reference; NaN unless the reference is surely more than noise."""
    return float(np.clip(cosine / np.sqrt(reference.value), -1, 1)) if reference.low > 0 else np.nan
