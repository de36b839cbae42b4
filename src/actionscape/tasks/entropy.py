"""Making unseeded randomness repeat, so that a model which is randomised when built is one robot."""

import random
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

#: The upper 32 of the 128 bits that NumPy is given, by which its generators can be told from seeded ones.
_MARK = 0xAC7105CA


@contextmanager
def fixed_entropy(seed: int = 0) -> Iterator[None]:
    """Inside, NumPy's unseeded generators and both global streams draw the same every time. All is restored after."""
    with _source(seed), _global_streams(np.random.RandomState(seed).get_state(), random.Random(seed).getstate()):
        yield


class Replay:
    """Like `fixed_entropy`, but the first time draws as it would anyway, and later times repeat that."""

    def __init__(self) -> None:
        self._seed = np.random.SeedSequence().entropy
        self._streams: tuple[Any, Any] | None = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        streams = _global_streams(*self._streams) if self._streams else nullcontext()
        self._streams = self._streams or (np.random.get_state(), random.getstate())
        with _source(self._seed), streams:
            yield


def unseeded_generators(owners: Iterable[Any]) -> list[np.random.BitGenerator]:
    """Those made under fixed entropy that these objects, or their attributes, hold. In all copies they draw alike."""
    held = [value for owner in owners for value in vars(owner).values()]
    held += [value for owner in held for value in getattr(owner, "__dict__", {}).values()]
    bits = [one.bit_generator for one in held if isinstance(one, np.random.Generator)]
    bits += [one._bit_generator for one in held if isinstance(one, np.random.RandomState)]
    entropies = {one: getattr(one.seed_seq, "entropy", None) for one in bits}
    return [one for one, entropy in entropies.items() if isinstance(entropy, int) and entropy >> 96 == _MARK]


@contextmanager
def _source(seed: Any) -> Iterator[None]:
    calls: Counter[str] = Counter()

    def randbits(bits: int) -> int:
        # Counted for each calling module, or a library that is first imported in here would shift all later draws.
        caller = sys._getframe(1).f_globals.get("__name__", "")
        calls[caller] += 1
        return (_MARK << 96 | random.Random(f"{seed} {caller} {calls[caller]}").getrandbits(96)) % 2**bits

    # NumPy's own name for its source. Below it lies `random._urandom`, which also serves `secrets`.
    names = vars(np.random.bit_generator)
    before, names["randbits"] = names["randbits"], randbits
    try:
        yield
    finally:
        names["randbits"] = before


@contextmanager
def _global_streams(numpy: Any, python: Any) -> Iterator[None]:
    before = np.random.get_state(), random.getstate()
    np.random.set_state(numpy)
    random.setstate(python)
    try:
        yield
    finally:
        np.random.set_state(before[0])
        random.setstate(before[1])
