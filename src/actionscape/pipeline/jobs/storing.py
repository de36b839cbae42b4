"""What every job does around its own work: check the plan, look in the archive, and store the result."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

from actionscape.errors import DivergedError, InputError
from actionscape.pipeline.code import file_digest
from actionscape.pipeline.provenance import Inspection, PlannedCode, check_source, stands_for
from actionscape.pipeline.stages.definition import Job, Stage
from actionscape.pipeline.tracing import Trace, short_path, tracing
from actionscape.store import reader, receipts
from actionscape.store.archive import Place
from actionscape.store.files import Header, Made, installed_versions, source_of


@dataclass(frozen=True)
class Order:
    """What a rule hands to its script."""

    stage: Stage
    job: Job
    place: Place
    #: As far as it is known beforehand.
    header: Header
    code: PlannedCode
    #: The digest of each file that it is made from.
    sources: dict[str, str]
    #: The files to join, in place of computing.
    parts: Sequence[str]
    trial: Inspection | None
    may_reuse: bool

    def run(self, output: str) -> None:
        self.code.check()
        source = source_of([check_source(*one).fingerprint for one in self.sources.items()])
        header, place, is_whole = replace(self.header, source=source or ""), self.place, self.job.part[1] == 1
        own_task = self.job.settings.task.name if self.trial else None
        # What it is made from may have come out as it did before.
        since = receipts.distrusted_until(place.folder, own_task) if own_task else 0.0
        for path, other in place.alternatives(header.shelf, since) if self.may_reuse and is_whole else ():
            if (
                stands_for(other, header.digest)
                and other.source == source
                and self.job.settings.matches(other.settings)
            ):
                print(f"Taken from {path}.")
                place.restore(path)
                break
        else:
            header, made = self._joined(header) if self.parts else self._computed(header)
            reader.write(
                output, replace(header, details=dict(made.details), versions=installed_versions()), made.content
            )
            if not is_whole:
                return
            place.archive(reader.read_header(output), is_new=True)
        receipts.note_held(place, own_task)

    def _computed(self, header: Header) -> tuple[Header, Made]:
        start = time.perf_counter()
        with tracing() if self.trial else nullcontext() as trace:
            try:
                made = self.stage.compute(self.job)
            except DivergedError as cause:
                raise DivergedError(f"{self.job.name}, {cause}") from cause
        read_later = _read_later(trace, self.trial) if trace and self.trial else {}
        return replace(header, seconds=time.perf_counter() - start, read_later=read_later), made

    def _joined(self, header: Header) -> tuple[Header, Made]:
        assert self.stage.join is not None
        for path in self.parts:
            part = reader.read_header(path)
            if (part.source, part.digest) != (header.source, header.digest):
                raise InputError(f"{path} was made from another run, or by other settings or code; delete it")
            header = replace(
                header, seconds=header.seconds + part.seconds, read_later=header.read_later | part.read_later
            )
        return header, Made(self.stage.join(list(map(reader.read, self.parts))))


def _read_later(trace: Trace, trial: Inspection) -> dict[str, str]:
    """Data that was edited during the job is listed too, so that the result stands for neither version."""
    planned = trial.files
    later = {
        short_path(path): "edited during the job" if trace.saw_change(path) else file_digest(path)
        for path in trace.files(trial.packages)
        if short_path(path) not in planned
    }
    # Code and models are loaded once, at the start.
    data = {path: file_digest(path) for path in planned if not path.endswith((".py", ".xml"))}
    return later | {path: digest for path, digest in data.items() if digest != planned[path]}
