"""Making a figure, a table or the report."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from actionscape.config.settings import ConditionSettings
from actionscape.figures.stored import StoredCondition
from actionscape.pipeline.code import LIBRARY, library_code
from actionscape.pipeline.provenance import PlannedCode, check_source, code_with
from actionscape.runtime.deferred import deferred
from actionscape.store.files import digest_of, hash_of_file, write_atomically
from actionscape.store.stamps import write_stamp

with deferred():
    from actionscape.figures.drawing import render


@dataclass(frozen=True)
class ExhibitOrder:
    """What a rule hands to its script."""

    kind: str
    draw: Callable[..., Any]
    conditions: list[StoredCondition]
    study: str
    note: str
    digest: str
    code: PlannedCode
    #: The digest of each result that it shows; the files of the other exhibits that it shows.
    results: dict[str, str]
    shown: list[str]
    stamp: Path

    def contents(self) -> list[bytes]:
        return render(self.kind, self.draw, self.conditions, self.study, self.note)

    def run(self, *outputs: str) -> None:
        self.code.check()
        fingerprints = {path: check_source(path, digest).fingerprint for path, digest in self.results.items()}
        # The stamp vouches for the files, so it goes first and comes back last.
        self.stamp.unlink(missing_ok=True)
        for path, content in zip(outputs, self.contents(), strict=True):
            write_atomically(path, content)
        write_stamp(self.stamp, self.digest, fingerprints, [*self.shown, *outputs])


def drawing_code(draw: Callable[..., Any], templates: list[str], tasks: list[ConditionSettings]) -> dict[str, str]:
    code = library_code(draw, "actionscape.figures.drawing:render", without=("actionscape.pipeline.",))
    code = code | ({"its tasks": digest_of(list(map(code_with, tasks)))} if tasks else {})
    return code | {f"actionscape/{name}": hash_of_file(LIBRARY / "actionscape" / name) for name in templates}
