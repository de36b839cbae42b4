"""Timing contenders in turns, and printing ratios with their spread."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

#: Does some work, and returns how many units of it.
Work = Callable[[], float]


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def in_turns(repeats: int, warm_up: bool = True, **contenders: Work) -> dict[str, np.ndarray]:
    """Microseconds a unit, for each repeat."""
    costs: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(repeats + warm_up):
        for name, work in contenders.items():
            start = time.perf_counter()
            units = work()
            costs[name].append(1e6 * (time.perf_counter() - start) / units)
    return {name: np.array(values[warm_up:]) for name, values in costs.items()}


def median(values: np.ndarray) -> str:
    return f"{np.median(values):.3g}"


def spread(values: np.ndarray, least: float = -np.inf, most: float = np.inf) -> str:
    """The median and the range, and whether the median meets its target."""
    missed = "" if least <= np.median(values) <= most else " **missed**"
    extent = f" ({values.min():.3g} to {values.max():.3g})" if len(values) > 1 else ""
    return median(values) + extent + missed


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
