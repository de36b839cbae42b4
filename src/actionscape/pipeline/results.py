"""The stored results that a study needs, and where on disk they are to be had."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from actionscape.config.conditions import located
from actionscape.pipeline.provenance import code_of, inspection, planned_code, stands_for
from actionscape.store import receipts
from actionscape.store.archive import Place, intact_header
from actionscape.store.files import Header, digest_of
from actionscape.store.headers import checked_header

if TYPE_CHECKING:
    from actionscape.pipeline.inspection import Inspection


@dataclass(eq=False)
class PlannedResult:
    stage: str
    path: str
    #: For messages.
    name: str
    settings: dict[str, Any]
    #: Its place in the config.
    where: str
    parent: "PlannedResult | None" = None
    #: Another condition's gains, from which these are scaled: tuning twice gives nothing new.
    twin: "PlannedResult | None" = None
    #: Whether the user told Snakemake to make this very file again.
    is_demanded: bool = False

    @cached_property
    def code(self) -> dict[str, str]:
        """Computed late, because a cluster job needs just one."""
        with located(self.where):
            return code_of(self.stage, self.settings)

    @cached_property
    def trial(self) -> "Inspection | None":
        """Of a user's own task or law."""
        with located(self.where):
            return inspection(self.settings)

    @cached_property
    def digest(self) -> str:
        return digest_of([self.settings, self.code, self.parent and self.parent.digest])

    @cached_property
    def place(self) -> Place:
        return Place(self.path)

    @cached_property
    def own_task(self) -> str | None:
        """Its task's name, if that or its law is the user's own."""
        return self.settings["task"]["name"] if self.trial else None

    @cached_property
    def stored_at(self) -> Path:
        """Its place, or the archive's entry for what was there before a rerun was killed."""
        return receipts.displaced(self.place) or self.place.path

    @cached_property
    def stored(self) -> Header | None:
        """As it was when Snakemake started."""
        return checked_header(self.stored_at)

    @cached_property
    def distrusted_until(self) -> float:
        """Nothing older serves as this result, unless it is in its place."""
        if self.own_task is None:
            return 0.0
        is_deleted = self.own_task in _tasks_with_deletions(self.place.folder)
        return math.inf if is_deleted else receipts.distrusted_until(self.place.folder, self.own_task)

    @cached_property
    def found(self) -> tuple[Path, Header] | None:
        """A file that is this result. Judged by content: modification times and Snakemake's records survive no copy."""
        if self.parent and not self.parent.found:
            return None
        if self.stored and self.is_made_as(self.stored):
            return self.stored_at, self.stored
        others = self.place.alternatives(self.settings, self.distrusted_until)
        return next((other for other in others if self.is_made_as(other[1])), None)

    def is_made_as(self, header: Header) -> bool:
        """Whether a file has this result's settings and code, and comes from the very parent that was found."""
        source = "" if self.parent is None else self.parent.found and self.parent.found[1].fingerprint
        return header.source == source and stands_for(header, self.digest)

    @property
    def is_forced(self) -> bool:
        return self.is_demanded or any(source.is_forced for source in (self.parent, self.twin) if source)

    @property
    def is_in_place(self) -> bool:
        return self.found is not None and self.found[0] == self.place.path

    @property
    def is_current(self) -> bool:
        return self.is_in_place and not self.is_forced

    def safeguard(self) -> None:
        """Call before any job runs: Snakemake deletes a job's output first."""
        if self.stored and self.stored_at == self.place.path:
            self.place.archive(self.stored)
            receipts.note_held(self.place, self.own_task)

    def announce_rerun(self) -> None:
        if self.stored:
            receipts.note_replacing(self.place, self.place.entry(self.stored))

    def settle(self, start: float) -> None:
        """After the last job of a build that began at `start`. If its rerun failed, the old result comes back."""
        if self.stored is None:
            return
        if not self.place.path.exists() and (entry := self.place.entry(self.stored)).exists():
            self.place.restore(entry)
        if now := intact_header(self.place.path):
            receipts.note_held(self.place, self.own_task)
            # Forced, it came out otherwise: it depends on something that no digest sees.
            if self.own_task and self.is_in_place and now.fingerprint != self.stored.fingerprint:
                receipts.distrust(self.place.folder, self.own_task, start)

    def job(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "stage": self.stage,
            "path": self.path,
            "settings": self.settings,
            "digest": self.digest,
            "may_reuse": not self.is_forced,
            "code": planned_code(self.stage, self.settings),
            "source": self.parent and [self.parent.path, self.parent.digest],
            "own": self.trial and {"files": self.trial.files, "packages": self.trial.packages},
        }


@cache
def _tasks_with_deletions(folder: Path) -> set[str]:
    return set(receipts.deleted(folder).values())
