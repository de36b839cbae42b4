"""Notes on what a study's places hold, which tell a user's deletion from Snakemake's.

A user's own task may depend on something that no digest sees. Whoever deletes one of its results wants new numbers, so
from then on nothing older of that task is taken from the archive.
"""

import json
import time
from pathlib import Path
from typing import Any

from actionscape.store.archive import ARCHIVE, Place
from actionscape.store.files import digest_of, write_atomically


def note_held(place: Place, own_task: str | None) -> None:
    """The place holds a result, of this task if that or its law is the user's own."""
    if own_task is None:
        _receipt(place).unlink(missing_ok=True)
    elif _read(_receipt(place)) != (note := {"task": own_task}):
        _write(_receipt(place), note)


def note_replacing(place: Place, entry: Path) -> None:
    """Snakemake is about to empty the place, and a kill would leave only this entry."""
    _write(_receipt(place), {"entry": str(entry.relative_to(place.folder))})


def displaced(place: Place) -> Path | None:
    """What the place held before a rerun that never ended."""
    return None if place.path.exists() else _entry(place.folder, _read(_receipt(place)))


def all_displaced(folder: Path) -> list[Path]:
    return [entry for _, note in _of_empty_places(folder) if (entry := _entry(folder, note))]


def deleted(folder: Path) -> dict[Path, str]:
    """The task of each result that the user has taken away, by its receipt."""
    return {receipt: note["task"] for receipt, note in _of_empty_places(folder) if "task" in note}


def distrust(folder: Path, task: str, until: float) -> None:
    _write(folder / ARCHIVE / "distrusted" / digest_of(task), {"task": task, "until": until})


def distrusted_until(folder: Path, task: str) -> float:
    return _read(folder / ARCHIVE / "distrusted" / digest_of(task)).get("until", 0.0)


def settle_deletions(folder: Path) -> None:
    for receipt, task in deleted(folder).items():
        distrust(folder, task, time.time())
        receipt.unlink(missing_ok=True)


def _receipt(place: Place) -> Path:
    return place.folder / ARCHIVE / "receipts" / f"{place.path.relative_to(place.folder)}.json"


def _of_empty_places(folder: Path) -> list[tuple[Path, dict[str, Any]]]:
    root = folder / ARCHIVE / "receipts"
    places = {receipt: folder / receipt.relative_to(root).with_suffix("") for receipt in root.rglob("*.json")}
    return [(receipt, _read(receipt)) for receipt, place in places.items() if not place.exists()]


def _entry(folder: Path, note: dict[str, Any]) -> Path | None:
    return folder / note["entry"] if "entry" in note else None


def _read(path: Path) -> dict[str, Any]:
    return json.loads(path.read_bytes()) if path.exists() else {}


def _write(path: Path, note: dict[str, Any]) -> None:
    write_atomically(path, json.dumps(note).encode())
