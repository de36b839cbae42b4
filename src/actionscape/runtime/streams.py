"""Random streams that depend on a seed and a purpose, and on nothing else."""

import zlib

import numpy as np


def stream(seed: int, purpose: str, *indices: int) -> np.random.Generator:
    key = (zlib.crc32(purpose.encode()), *indices)
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))


def draw_seed(rng: np.random.Generator) -> int:
    """A seed with room to add a copy's number: dm_control takes only 32 bits."""
    return int(rng.integers(2**32 - 2**16))
