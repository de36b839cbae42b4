"""Making a figure, a table or the report."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from actionscape.figures.drawing import render
from actionscape.store.files import write_atomically


def make_exhibit(job: dict[str, Any], outputs: Iterable[str]) -> None:
    # The stamp vouches for the files, so it goes first and comes back last.
    Path(job["stamp"]).unlink(missing_ok=True)
    for path, content in zip(outputs, render(job), strict=True):
        write_atomically(path, content)
    write_atomically(job["stamp"], job["digest"].encode())
