"""Runs, landscapes and gradient analyses: plain arrays, with the header in the file's attributes."""

import hashlib
import io
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np

from actionscape.store.files import Header, damaged, write_atomically

_JSON_ATTRIBUTES = ("settings", "versions", "details")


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


def read(path: str | Path, group: str = "/") -> dict[str, np.ndarray]:
    """All arrays in a group, by their names within it."""
    arrays = {}

    def keep(name: str, item: h5py.HLObject) -> None:
        if isinstance(item, h5py.Dataset):
            arrays[name] = item[...]

    with _opened(path) as (file, _):
        file[group].visititems(keep)
    return arrays


@contextmanager
def _opened(path: str | Path) -> Iterator[tuple[h5py.File, Header]]:
    try:
        with h5py.File(path, "r", locking=False) as file:
            attributes = file.attrs.items()
            yield (
                file,
                Header.parse(path, {key: json.loads(v) if key in _JSON_ATTRIBUTES else v for key, v in attributes}),
            )
    except FileNotFoundError:
        raise
    except (OSError, KeyError, RuntimeError) as cause:
        raise damaged(path, cause) from None
