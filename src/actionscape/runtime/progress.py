"""Progress bars that suit both a terminal and a log file."""

import sys
from collections.abc import Iterable, Iterator
from typing import Any

from tqdm import tqdm


def progress_bar(total: int, description: str, unit: str, show: bool = True) -> tqdm:
    seconds_between_updates = 0.2 if sys.stderr.isatty() else 5.0
    return tqdm(
        total=total,
        desc=description,
        unit=unit,
        unit_scale=total >= 10_000,
        mininterval=seconds_between_updates,
        disable=not show,
    )


def counted(items: Iterable[Any], bar: tqdm) -> Iterator[Any]:
    for item in items:
        yield item
        bar.update()
