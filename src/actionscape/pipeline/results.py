"""The stored results that a study needs, and where on disk they are to be had."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

from actionscape.config.conditions import Condition, located
from actionscape.config.settings import ConditionSettings
from actionscape.pipeline.costs import Sizes
from actionscape.pipeline.jobs.storing import Order
from actionscape.pipeline.provenance import Inspection, PlannedCode, code_of, stands_for, trial_of
from actionscape.pipeline.stages.definition import Job, Stage
from actionscape.store import receipts
from actionscape.store.archive import Place, intact_header
from actionscape.store.files import Header, digest_of, source_of
from actionscape.store.headers import checked_header


@dataclass(eq=False)
class PlannedResult:
    stage: Stage
    condition: Condition
    settings: ConditionSettings
    place: Place
    parents: list["PlannedResult"]
    #: Another result of its stage, which saves it work.
    twin: "PlannedResult | None" = None
    #: Whether the user told Snakemake to make this very file again.
    is_demanded: bool = False

    @cached_property
    def path(self) -> str:
        return str(self.place.path)

    @cached_property
    def code(self) -> dict[str, str]:
        """Computed late, because a cluster job needs just one."""
        with located(self.condition.where):
            return code_of(self.stage, self.settings)

    @cached_property
    def trial(self) -> Inspection | None:
        with located(self.condition.where):
            return trial_of(self.settings)

    @cached_property
    def shelf(self) -> str:
        return self.settings.digest()

    @cached_property
    def digest(self) -> str:
        return digest_of([self.shelf, self.code, [parent.digest for parent in self.parents]])

    @cached_property
    def own_task(self) -> str | None:
        """Its task's name, if that or its law is the user's own."""
        return self.settings.task.name if self.trial else None

    def parts(self, max_minutes: float) -> int:
        pieces = self.stage.pieces(self.settings)
        return math.ceil(pieces / max(1, int(60 * max_minutes * pieces / self.stage.seconds(self.settings))))

    def memory_mb(self) -> int:
        """The libraries, and a quarter more than what grows with the job. `benchmarks/memory.py` checks it."""
        grows = self.stage.memory(self.settings, self.trial.sizes if self.trial else Sizes())
        return math.ceil(self.stage.libraries_mb + 1.25 * grows / 1e6)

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
        if not all(parent.found for parent in self.parents):
            return None
        if self.stored and self.is_made_as(self.stored):
            return self.stored_at, self.stored
        others = self.place.alternatives(self.shelf, self.distrusted_until)
        return next((other for other in others if self.is_made_as(other[1])), None)

    def is_made_as(self, header: Header) -> bool:
        """Whether a file has this result's settings and code, and comes from the very parents that were found."""
        source = source_of([parent.found and parent.found[1].fingerprint for parent in self.parents])
        return header.source == source and stands_for(header, self.digest) and self.settings.matches(header.settings)

    @property
    def is_forced(self) -> bool:
        return self.is_demanded or any(source.is_forced for source in (*self.parents, self.twin) if source)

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

    def order(self, part: tuple[int, int] = (0, 1), parts: Sequence[str] = ()) -> Order:
        """To compute that part of it, or to join these."""
        seed = f", seed {self.settings.seed}" if self.stage.per_seed else ""  # type: ignore[attr-defined]
        name = f"task {self.condition.task_label}, mode {self.condition.label}{seed}"
        sources = {parent.path: parent.digest for parent in self.parents}
        job = Job(name, self.settings, list(sources), self.twin.path if self.twin else None, part)
        code = PlannedCode(self.code, partial(code_of, self.stage, self.settings), self.trial is not None)
        header = Header(self.settings.stored(), self.digest, versions={}, code=self.code, shelf=self.shelf)
        return Order(self.stage, job, self.place, header, code, sources, parts, self.trial, not self.is_forced)


@cache
def _tasks_with_deletions(folder: Path) -> set[str]:
    return set(receipts.deleted(folder).values())
