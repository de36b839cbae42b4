"""Deleting archived results that no study holds."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from actionscape.store import archive, receipts


def unused(folder: Path, wanted: Iterable[Path]) -> list[Path]:
    wanted = {*wanted, *receipts.all_displaced(folder)}
    return [entry for entry in archive.entries(folder) if archive.is_spare(entry) and entry not in wanted]


def listing(entries: list[Path]) -> list[str]:
    """A line for each stage of each task and mode, then the total."""
    sizes = defaultdict(list)
    for entry in entries:
        header = archive.intact_header(entry)
        what = f"{header.settings['task']['name']}, {header.settings['control']['mode']}" if header else "damaged"
        sizes[f"{entry.parents[1].name} of {what}"].append(entry.stat().st_size)
    sizes["in all"] = [size for group in sizes.values() for size in group]
    return [f"{what}: {len(group)}, {sum(group) / 1e6:,.2f} MB" for what, group in sizes.items()]


def prune(entries: Iterable[str]) -> None:
    for entry in map(Path, entries):
        entry.unlink(missing_ok=True)
        with suppress(OSError):
            entry.parent.rmdir()
        print(f"Deleted {entry}")
