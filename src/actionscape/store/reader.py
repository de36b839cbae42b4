"""Reading and writing any stored result, whatever its format."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from actionscape.runtime.deferred import deferred
from actionscape.store.files import Header

# Planning may need neither.
with deferred():
    from actionscape.store import gains, hdf5


def read(path: str | Path, group: str = "") -> dict[str, Any]:
    """Its numbers by name, checked against its fingerprint."""
    return hdf5.read(path, group) if group else _format(path).read(path)


def read_header(path: str | Path) -> Header:
    return _format(path).read_header(path)


def check(path: str | Path) -> Header:
    """The header, once the numbers have proved to be those that it speaks of."""
    return _format(path).check(path)


def write(path: str | Path, header: Header, content: Mapping[str, Any]) -> None:
    _format(path).write(path, header, content)


def _format(path: str | Path) -> Any:
    return gains if Path(path).suffix == ".yaml" else hdf5
