"""Accepting stored results as if today's code had made them."""

import datetime
from dataclasses import replace
from typing import Any

from actionscape.store.archive import Place
from actionscape.store.files import format_of
from actionscape.store.receipts import displaced


def keep_results(marks: dict[str, dict[str, Any]]) -> None:
    """A result keeps its own digest too, so it stays current if the change is undone."""
    for path, mark in marks.items():
        store, source = format_of(path), displaced(Place(path)) or path
        header = store.read_header(source)
        header = replace(header, kept=[*header.kept, {"date": datetime.date.today().isoformat(), **mark}])
        store.write(path, header, store.read(source))
        Place(path).archive(header, is_new=True)
        print(f"Kept {path}: {'; '.join(mark['changes'])}")
