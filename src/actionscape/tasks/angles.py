"""Angles of joints that turn without limit."""

import math

import numpy as np

from actionscape.runtime.compiled import exact_kernel


@exact_kernel
def wrapped(angle: float) -> float:
    """The same angle in [-π, π)."""
    return angle - 2 * math.pi * np.floor(angle / (2 * math.pi) + 0.5)
