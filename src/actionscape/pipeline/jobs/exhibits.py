"""Making a figure, a table or the report."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from actionscape.figures.drawing import render
from actionscape.pipeline.provenance import check_code, check_source
from actionscape.store.files import write_atomically
from actionscape.store.stamps import write_stamp


def make_exhibit(job: dict[str, Any], outputs: Iterable[str]) -> None:
    check_code(job["code"])
    fingerprints = {path: check_source(path, digest).fingerprint for path, digest in job["results"].items()}
    # The stamp vouches for the files, so it goes first and comes back last.
    Path(job["stamp"]).unlink(missing_ok=True)
    for path, content in zip(outputs, render(job), strict=True):
        write_atomically(path, content)
    write_stamp(Path(job["stamp"]), job["digest"], fingerprints, [*job["shown"], *outputs])
