"""What a figure, a table or the report was drawn from: a PDF or a CSV has no place for that."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from actionscape.store.archive import intact_header
from actionscape.store.files import hash_of_file, write_atomically


def write_stamp(stamp: Path, digest: str, fingerprints: Mapping[str, str], drawn: Iterable[str]) -> None:
    """`fingerprints` are of the results shown. `drawn` are its own files, and other exhibits that it shows."""
    study = stamp.parents[1]
    content = {
        "digest": digest,
        "results": {os.path.relpath(path, study): fingerprint for path, fingerprint in fingerprints.items()},
        "drawn": {os.path.relpath(path, study): hash_of_file(path) for path in drawn},
    }
    write_atomically(stamp, json.dumps(content).encode())


def stamped_digest(stamp: Path) -> str | None:
    """None unless all files on disk are those that the stamp names."""
    study = stamp.parents[1]
    try:
        content = json.loads(stamp.read_bytes())
        headers = {path: intact_header(study / path) for path in content["results"]}
        is_whole = content["drawn"] == {path: hash_of_file(study / path) for path in content["drawn"]}
    except (FileNotFoundError, TypeError, ValueError):
        return None
    is_of_these = content["results"] == {path: header and header.fingerprint for path, header in headers.items()}
    return content["digest"] if is_whole and is_of_these else None
