"""Every finished result of the studies in a folder, under its digest.

An entry is a second name (a hard link) for a study's file, so it takes no room until the study moves on.
"""

import filecmp
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from actionscape.errors import InputError
from actionscape.store.files import Header, digest_of, replacing
from actionscape.store.headers import checked_header

ARCHIVE = ".archive"


class Place:
    """Where a study has, or should have, one result: `<folder>/<study>/<stage>/...`."""

    def __init__(self, folder: str | Path, path: str | Path) -> None:
        self.folder, self.path = Path(folder), Path(path)
        self._study, self._stage, *self._rest = self.path.relative_to(folder).parts

    def entry(self, header: Header) -> Path:
        # One digest can have several outcomes: on another CPU, or from a task that does not repeat.
        return (
            self._shelf(header.shelf or digest_of(header.settings))
            / f"{header.digest}-{header.fingerprint}{self.path.suffix}"
        )

    def archive(self, header: Header, is_new: bool = False) -> None:
        """Make sure that the file outlives its place."""
        entry = self.entry(header)
        held = None if is_new else intact_header(entry)
        if held is None or self.entry(held) != entry or (is_spare(entry) and filecmp.cmp(entry, self.path, False)):
            _link(self.path, entry)

    def alternatives(self, shelf: str, since: float = 0.0) -> Iterator[tuple[Path, Header]]:
        """Whole results that may be this one: those in the archive, the newest first, then other studies'."""
        entries = sorted(self._shelf(shelf).glob("[!.]*"), key=lambda entry: -entry.stat().st_mtime)
        studies = sorted(study for study in self.folder.glob("[!.]*/") if study.name != self._study)
        for path in (*entries, *(study.joinpath(self._stage, *self._rest) for study in studies)):
            if (header := intact_header(path)) and path.stat().st_mtime > since:
                yield path, header

    def restore(self, source: Path) -> None:
        # Two studies never share a file: copying something over one's result would destroy the other's.
        if ARCHIVE in source.parts and is_spare(source):
            _link(source, self.path)
        else:
            with replacing(self.path) as partial:
                shutil.copyfile(source, partial)

    def _shelf(self, name: str) -> Path:
        return self.folder / ARCHIVE / "entries" / self._stage / name


def entries(folder: Path) -> list[Path]:
    return sorted((folder / ARCHIVE).glob("entries/*/*/[!.]*"))


def is_spare(entry: Path) -> bool:
    """Whether no study holds this very file."""
    return entry.stat().st_nlink == 1


def intact_header(path: Path) -> Header | None:
    with suppress(InputError):
        return checked_header(path)
    return None


def _link(source: Path, target: Path) -> None:
    with replacing(target) as partial:
        try:
            partial.hardlink_to(source)
        except OSError:
            # Another file system, or one without links.
            shutil.copyfile(source, partial)
