"""What all stored results share: a header, and writing that leaves no half-finished file."""

import hashlib
import json
import os
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from actionscape.errors import InputError

FORMAT_VERSION = 2
PACKAGES = ("actionscape", "dm_control", "gymnasium", "mujoco", "numba", "numpy", "stable-baselines3", "torch")


def installed_versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in PACKAGES}


@dataclass(frozen=True)
class Header:
    #: The resolved settings of this result and of all that it was made from.
    settings: dict[str, Any]
    #: Of the settings, the code and the versions that decide the result.
    digest: str
    #: Of the stored numbers.
    fingerprint: str = ""
    #: As `source_of` gives it.
    source: str = ""
    seconds: float = 0.0
    versions: dict[str, str] = field(default_factory=installed_versions)
    #: Further facts, particular to a kind of file.
    details: dict[str, Any] = field(default_factory=dict)
    #: What besides the settings went into the digest: a hash for each file, a version for each package.
    code: dict[str, str] = field(default_factory=dict)
    #: Hashes of the user's files that the job read and the trial before it did not, by path.
    read_later: dict[str, str] = field(default_factory=dict)
    #: For each time that `keep` accepted it: the `date`, the `changes`, and the new `digest`, `code` and `read_later`.
    kept: list[dict[str, Any]] = field(default_factory=list)
    #: Of the settings that are not at their defaults, under which the archive holds it.
    shelf: str = ""
    format_version: int = FORMAT_VERSION

    @classmethod
    def parse(cls, path: str | Path, entries: Mapping[str, Any]) -> "Header":
        if entries.get("format_version", 0) > FORMAT_VERSION:
            raise InputError(
                f"{path} has format {entries['format_version']}, and this actionscape reads up to {FORMAT_VERSION}. "
                "Upgrade actionscape."
            )
        if entries.get("format_version") == 1:
            entries = {"code": {}, "read_later": {}, "kept": [], "shelf": "", **entries}
        try:
            return cls(**{item.name: entries[item.name] for item in fields(cls)})
        except KeyError as missing:
            raise damaged(path, f"it lacks {missing}") from None

    def entries(self) -> dict[str, Any]:
        return asdict(self)

    def bases(self) -> list[dict[str, Any]]:
        """Each `digest`, `code` and `read_later` that it stands for: first its own, then those that were accepted."""
        return [{"digest": self.digest, "code": self.code, "read_later": self.read_later}, *self.kept]


class Made(NamedTuple):
    """What a job has computed."""

    content: Mapping[str, Any]
    details: Mapping[str, Any] = {}


def source_of(fingerprints: Sequence[str | None]) -> str | None:
    """What stands for all the results that another was made from."""
    return digest_of(fingerprints) if len(fingerprints) > 1 else next(iter(fingerprints), "")


def damaged(path: str | Path, cause: object) -> InputError:
    return InputError(f"{path} cannot be read ({cause}). Copy it again, or delete it to have it rebuilt.")


def digest_of(value: Any) -> str:
    """Of anything that JSON can hold, whatever the order of its keys."""
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:16]


def hash_of_file(path: str | Path) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A name under which to make a file, which then takes the place of `path` in one step."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    # A name of its own, because a cancelled cluster job can still be writing beside its retry.
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: str | Path, content: bytes | memoryview) -> None:
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
