"""Between a row of numbers and an action that lies in an environment's space."""

from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces


def from_zero(space: spaces.Space) -> spaces.Space:
    """Policies count choices from 0, whatever the space's `start`."""
    if isinstance(space, spaces.Discrete) and space.start:
        return spaces.Discrete(space.n)
    if isinstance(space, spaces.MultiDiscrete) and space.start.any():
        return spaces.MultiDiscrete(space.nvec)
    return space


def action_maker(space: spaces.Space, neutral: np.ndarray | float = 0.0) -> Callable[[np.ndarray], Any]:
    """For rows that lie in `from_zero(space)` but for rounding, once `neutral` is added."""
    shape, dtype = space.shape or (), space.dtype
    if isinstance(space, spaces.Discrete):
        start = int(space.start)
        return lambda row: int(row[0]) + start
    if isinstance(space, spaces.MultiDiscrete):
        return lambda row: row.astype(dtype).reshape(shape) + space.start
    if isinstance(space, spaces.Box):
        bounds = np.array([space.low.ravel(), space.high.ravel()], float)
        # Actions are clipped in float32, whose 0.1 lies above that of float64.
        if np.any(neutral) or (bounds != bounds.astype(np.float32)).any():
            low, high = np.where(bounds.any(axis=0), bounds, [[-np.inf], [np.inf]])
            return lambda row: np.minimum(np.maximum(row + neutral, low), high).astype(dtype).reshape(shape)
    return lambda row: row.astype(dtype).reshape(shape)
