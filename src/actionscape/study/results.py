"""The stored results that a study needs, and whether those on disk are the ones."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from actionscape.store.files import Header, digest_of
from actionscape.study.conditions import located
from actionscape.study.provenance import code_of, planned_code


@dataclass(eq=False)
class Result:
    stage: str
    path: str
    #: For messages.
    name: str
    settings: dict[str, Any]
    #: Its place in the config.
    where: str
    parent: "Result | None" = None

    @cached_property
    def digest(self) -> str:
        """Computed late, because a cluster job needs just one."""
        source = self.parent and self.parent.digest
        with located(self.where):
            return digest_of([self.settings, code_of(self.stage, self.settings), source])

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
        planned = {"digest": self.digest, "code": planned_code(self.stage, self.settings)}
        return planned | {"name": self.name, "settings": self.settings, "stage": self.stage}

    def _follows_parent(self, condition: str) -> bool:
        if self.parent is None:
            return True
        source = self.parent.stored and self.parent.stored.fingerprint
        return getattr(self.parent, condition) and self.stored is not None and self.stored.source == source
