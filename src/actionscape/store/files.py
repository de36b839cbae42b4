"""What all stored results share: a header, and writing that leaves no half-finished file."""

import hashlib
import json
import os
import uuid
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from importlib import metadata
from pathlib import Path
from typing import Any

from actionscape.errors import InputError

FORMAT_VERSION = 1
PACKAGES = ("actionscape", "dm_control", "gymnasium", "mujoco", "numba", "numpy", "stable-baselines3", "torch")


@dataclass(frozen=True)
class Header:
    #: The resolved settings of this result and of all that it was made from.
    settings: dict[str, Any]
    #: Of the settings, the code and the versions that decide the result.
    digest: str
    #: Of the stored numbers.
    fingerprint: str = ""
    #: The fingerprint of the result that this one was made from.
    source: str = ""
    seconds: float = 0.0
    versions: dict[str, str] = field(default_factory=lambda: {name: metadata.version(name) for name in PACKAGES})
    #: Further facts, particular to a kind of file.
    details: dict[str, Any] = field(default_factory=dict)
    format_version: int = FORMAT_VERSION

    @classmethod
    def parse(cls, path: str | Path, entries: Mapping[str, Any]) -> "Header":
        if entries.get("format_version", 0) > FORMAT_VERSION:
            raise InputError(
                f"{path} has format {entries['format_version']}, and this actionscape reads up to {FORMAT_VERSION}. "
                "Upgrade actionscape."
            )
        try:
            return cls(**{item.name: entries[item.name] for item in fields(cls)})
        except KeyError as missing:
            raise damaged(path, f"it lacks {missing}") from None

    def entries(self) -> dict[str, Any]:
        return asdict(self)


def damaged(path: str | Path, cause: object) -> InputError:
    return InputError(f"{path} cannot be read ({cause}). Copy it again, or delete it to have it rebuilt.")


def digest_of(value: Any) -> str:
    """Of anything that JSON can hold, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def write_atomically(path: str | Path, content: bytes | memoryview) -> None:
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # A name of its own, because a cancelled cluster job can still be writing beside its retry.
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
