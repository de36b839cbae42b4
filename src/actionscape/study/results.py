"""The stored results that a study needs, and whether those on disk are the ones."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from actionscape.store.files import Header, digest_of


@dataclass(eq=False)
class Result:
    stage: str
    path: str
    #: For messages.
    name: str
    settings: dict[str, Any]
    #: Digests of the code and the versions that decide it. Called late, because a cluster job needs just one.
    code: Callable[[], Any]
    parent: "Result | None" = None

    @cached_property
    def digest(self) -> str:
        return digest_of([self.settings, self.code(), self.parent and self.parent.digest])

    @cached_property
    def stored(self) -> Header | None:
        if not Path(self.path).exists():
            return None
        from actionscape.store import gains, hdf5

        return (gains if self.stage == "gains" else hdf5).read_header(self.path)

    @cached_property
    def is_current(self) -> bool:
        """Judged by content alone: modification times and Snakemake's records do not survive a copy."""
        return self.stored is not None and self.stored.digest == self.digest and self._follows_parent("is_current")

    @cached_property
    def has_current_settings(self) -> bool:
        """Whether it would be current, but for edits to code or changes of versions."""
        is_same = self.stored is not None and digest_of(self.stored.settings) == digest_of(self.settings)
        return is_same and self._follows_parent("has_current_settings")

    def job(self) -> dict[str, Any]:
        return {"digest": self.digest, "name": self.name, "settings": self.settings, "stage": self.stage}

    def _follows_parent(self, condition: str) -> bool:
        if self.parent is None:
            return True
        source = self.parent.stored and self.parent.stored.fingerprint
        return getattr(self.parent, condition) and self.stored is not None and self.stored.source == source
