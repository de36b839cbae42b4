"""The stored results that a study needs, and where on disk they are to be had."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from actionscape.store.archive import Place
from actionscape.store.files import Header, digest_of
from actionscape.store.headers import checked_header
from actionscape.study.conditions import located
from actionscape.study.provenance import code_of, inspection, planned_code, stands_for

if TYPE_CHECKING:
    from actionscape.study.inspection import Inspection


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
    #: Another condition's gains, from which these are scaled: tuning twice gives nothing new.
    twin: "Result | None" = None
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
    def stored(self) -> Header | None:
        """Of the file in its place, when Snakemake started."""
        return checked_header(self.path)

    @cached_property
    def was_deleted(self) -> bool:
        """A user's own task may depend on something that no digest sees, so deleting asks for new numbers."""
        return self.stored is None and self.receipt is not None and self.place.was_emptied(self.digest)

    @cached_property
    def receipt(self) -> str | None:
        return self.digest if self.trial else None

    @cached_property
    def found(self) -> tuple[Path, Header] | None:
        """A file that is this result. Judged by content: modification times and Snakemake's records survive no copy."""
        if self.was_deleted or (self.parent and not self.parent.found):
            return None
        if self.stored and self.is_made_as(self.stored):
            return self.place.path, self.stored
        return next((other for other in self.place.alternatives(self.settings) if self.is_made_as(other[1])), None)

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
        if self.stored:
            self.place.archive(self.stored)
            self.place.sign(self.receipt if self.is_current else None)

    def job(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "stage": self.stage,
            "path": self.path,
            "settings": self.settings,
            "digest": self.digest,
            "may_reuse": not (self.is_forced or self.was_deleted),
            "code": planned_code(self.stage, self.settings),
            "source": self.parent and [self.parent.path, self.parent.digest],
            "own": self.trial and {"files": self.trial.files, "packages": self.trial.packages},
        }
