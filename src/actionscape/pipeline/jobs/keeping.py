"""Accepting stored results as if today's code had made them."""

import datetime
from dataclasses import replace
from typing import Any

from actionscape.store import reader
from actionscape.store.archive import Place
from actionscape.store.receipts import displaced


def keep_results(marks: list[tuple[Place, str, dict[str, Any]]]) -> None:
    """Each with its shelf. A result keeps its own digest too, so it stays current if the change is undone."""
    for place, shelf, mark in marks:
        source = displaced(place) or place.path
        header = reader.read_header(source)
        header = replace(header, shelf=shelf, kept=[*header.kept, {"date": datetime.date.today().isoformat(), **mark}])
        reader.write(place.path, header, reader.read(source))
        place.archive(header, is_new=True)
        print(f"Kept {place.path}: {'; '.join(mark['changes'])}")
