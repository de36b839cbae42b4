"""Making unseeded randomness repeat, so that a model which is randomised when built is one robot."""

import random
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np


@contextmanager
def fixed_entropy(seed: int = 0) -> Iterator[None]:
    """Inside, NumPy's unseeded generators and both global streams draw the same every time. All is restored after."""
    calls: Counter[str] = Counter()

    def randbits(bits: int) -> int:
        # Counted for each calling module, or a library that is first imported in here would shift all later draws.
        caller = sys._getframe(1).f_globals.get("__name__", "")
        calls[caller] += 1
        return random.Random(f"{seed} {caller} {calls[caller]}").getrandbits(bits)

    # NumPy's own name for its source. Below it lies `random._urandom`, which also serves `secrets`.
    source = vars(np.random.bit_generator)
    before = source["randbits"], np.random.get_state(), random.getstate()
    source["randbits"] = randbits
    np.random.seed(seed)
    random.seed(seed)
    try:
        yield
    finally:
        source["randbits"] = before[0]
        np.random.set_state(before[1])
        random.setstate(before[2])
