"""The headers of stored results, each checked against its numbers once for as long as its file stays untouched."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from actionscape.store import reader
from actionscape.store.files import Header, write_atomically

_known: dict[str, Any] = {}
_used: dict[str, Any] = {}


def checked_header(path: str | Path) -> Header | None:
    """None if there is no such file. Raises an `InputError` if it is damaged."""
    try:
        status = Path(path).stat()
    except FileNotFoundError:
        return None
    # No program can set a file's change time back.
    key = f"{status.st_dev} {status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    if key not in _known:
        _known[key] = vars(reader.check(path))
    _used[key] = _known[key]
    return Header.parse(path, _known[key])


def recall(memory: Path) -> None:
    with suppress(FileNotFoundError, ValueError):
        _known.update(json.loads(memory.read_bytes()))


def remember(memory: Path) -> None:
    write_atomically(memory, json.dumps(_used).encode())
