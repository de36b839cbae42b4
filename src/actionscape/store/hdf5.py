"""Runs, landscapes and gradient analyses: plain arrays, with the header in the file's attributes."""

import hashlib
import io
import json
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from actionscape.errors import InputError
from actionscape.store.files import Header, damaged, write_atomically

_JSON_ATTRIBUTES = ("settings", "versions", "details", "code", "read_later", "kept")


def write(path: str | Path, header: Header, arrays: Mapping[str, np.ndarray]) -> None:
    fingerprint = hashlib.sha256()
    # Built in memory: HDF5 itself copes badly with a full disk, and its locks fail on NFS.
    content = io.BytesIO()
    with h5py.File(content, "w") as file:
        for name in sorted(arrays):
            file[name] = arrays[name]
            fingerprint.update(np.ascontiguousarray(arrays[name]).data)
        for name, value in replace(header, fingerprint=fingerprint.hexdigest()[:16]).entries().items():
            file.attrs[name] = json.dumps(value, sort_keys=True, default=str) if name in _JSON_ATTRIBUTES else value
    write_atomically(path, content.getbuffer())


def read_header(path: str | Path) -> Header:
    with _opened(path) as (_, header):
        return header


def read(path: str | Path, group: str = "") -> dict[str, np.ndarray]:
    """All arrays in a group, by their names within it. The whole file is checked against its fingerprint."""
    prefix = f"{group}/".lstrip("/")
    with _opened(path) as (file, header):
        return {name.removeprefix(prefix): array for name, array in _arrays(file, header) if name.startswith(prefix)}


def check(path: str | Path) -> Header:
    """The header, once the arrays have proved to be those that it speaks of."""
    with _opened(path) as (file, header):
        deque(_arrays(file, header), maxlen=0)
        return header


def _arrays(file: h5py.File, header: Header) -> Iterator[tuple[str, np.ndarray]]:
    items: dict[str, h5py.HLObject] = {}
    file.visititems(items.__setitem__)
    fingerprint = hashlib.sha256()
    for name, item in sorted(items.items()):
        if isinstance(item, h5py.Dataset):
            array = item[...]
            fingerprint.update(np.ascontiguousarray(array).data)
            yield name, array
    if fingerprint.hexdigest()[:16] != header.fingerprint:
        raise OSError("its arrays are not those that were written")


@contextmanager
def _opened(path: str | Path) -> Iterator[tuple[h5py.File, Header]]:
    try:
        # Opened by Python, so that it takes no lock and cannot clash with a reader who holds one.
        with Path(path).open("rb") as raw, h5py.File(raw) as file:
            entries = {
                key: json.loads(value) if key in _JSON_ATTRIBUTES else np.asarray(value).tolist()
                for key, value in file.attrs.items()
            }
            yield file, Header.parse(path, entries)
    except (FileNotFoundError, InputError):
        raise
    except (OSError, KeyError, RuntimeError, TypeError, ValueError) as cause:
        raise damaged(path, cause) from None
