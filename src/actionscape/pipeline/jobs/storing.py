"""What every job does around its own work: check the plan, look in the archive, and store the result."""

import time
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Any

from actionscape.pipeline.code import file_digest
from actionscape.pipeline.provenance import check_code, check_source, stands_for
from actionscape.pipeline.tracing import Trace, short_path, tracing
from actionscape.store import receipts
from actionscape.store.archive import Place
from actionscape.store.files import Header, Made, format_of


def make_result(job: dict[str, Any], output: str, compute: Callable[[], Made], parts: Iterable[str] = ()) -> None:
    check_code(job["code"])
    source = check_source(*job["source"]).fingerprint if job["source"] else ""
    place, own = Place(job["path"]), job["own"]
    is_part, own_task = "part" in job, job["settings"]["task"]["name"] if own else None
    # What it is made from may have come out as it did before.
    since = receipts.distrusted_until(place.folder, own_task) if own_task else 0.0
    for path, header in place.alternatives(job["settings"], since) if job["may_reuse"] and not is_part else ():
        if stands_for(header, job["digest"]) and header.source == source:
            print(f"Taken from {path}.")
            place.restore(path)
            break
    else:
        start = time.perf_counter()
        with tracing() if own else nullcontext() as trace:
            made = compute()
        read_later = _read_later(trace, own) if trace else {}
        for part in parts:
            read_later |= format_of(part).read_header(part).read_later
        seconds = made.seconds + time.perf_counter() - start
        origin: dict[str, Any] = {"source": source, "code": job["code"]["parts"], "read_later": read_later}
        header = Header(job["settings"], job["digest"], seconds=seconds, details=dict(made.details), **origin)
        format_of(output).write(output, header, made.content)
        if is_part:
            return
        place.archive(format_of(output).read_header(output), is_new=True)
    receipts.note_held(place, own_task)


def _read_later(trace: Trace, own: dict[str, Any]) -> dict[str, str]:
    """Data that was edited during the job is listed too, so that the result stands for neither version."""
    planned = own["files"]
    later = {
        short_path(path): "edited during the job" if trace.saw_change(path) else file_digest(path)
        for path in trace.files(own["packages"])
        if short_path(path) not in planned
    }
    # Code and models are loaded once, at the start.
    data = {path: file_digest(path) for path in planned if not path.endswith((".py", ".xml"))}
    return later | {path: digest for path, digest in data.items() if digest != planned[path]}
