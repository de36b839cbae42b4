"""Why stored results are outdated, and which of them `keep` may accept."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

from actionscape.pipeline.provenance import changed_meaning, differing, read_now
from actionscape.pipeline.results import PlannedResult
from actionscape.store.files import Header, digest_of

#: Beyond these, our own files are counted and not named: it is an upgrade.
MOST_FILES = 5


@cache
def reasons(result: PlannedResult) -> list[str]:
    """Why the file in its place is not the planned result, or why the one that was there is made again."""
    if result.stored is None:
        is_doubted = not result.found and result.distrusted_until == math.inf
        return [f"results of {result.own_task} were deleted, so none is taken from the archive"] if is_doubted else []
    if result.is_in_place or result.found == (result.stored_at, result.stored):
        return []
    parent = result.parent
    found = _changed_settings(result.stored.settings, result.settings) or _changed_code(result, result.stored)
    if found or parent is None:
        return found or ["the stored digest differs"]
    if parent.is_in_place:
        return ["the stored files were not made from one another"]
    return reasons(parent) or [f"files in {parent.stage}/ are missing"]


def summary(results: Iterable[PlannedResult]) -> list[str]:
    """A line for each cause, and one for all that needs no computing."""
    counts: dict[str, Counter] = defaultdict(Counter)
    for result in results:
        for reason in reasons(result):
            counts[f"{reason}. Outdated"][result.stage] += 1
        if result.found and not result.is_in_place:
            counts["Computed before, and taken from the archive unless forced"][result.stage] += 1
    return [
        f"{cause}: {', '.join(f'{count} in {stage}/' for stage, count in stages.items())}"
        for cause, stages in sorted(counts.items(), key=lambda item: item[0].startswith("Computed"))
    ]


def marks(results: Iterable[PlannedResult]) -> tuple[dict[str, dict[str, Any]], list[str]]:
    """What `keep` writes, by path, and why it refuses others. Each result must come after its parent."""
    accepted: dict[str, dict[str, Any]] = {}
    usable: dict[PlannedResult | None, str] = {None: ""}
    refusals: dict[str, None] = {}
    for result in results:
        stored = result.stored
        if result.found:
            usable[result] = result.found[1].fingerprint
        elif stored and _has_settings(stored, result) and stored.source == usable.get(result.parent):
            if stored.format_version == 1 and (difference := changed_meaning(result.settings, result.stage)):
                refusals[f"{result.where} cannot be kept: {difference}"] = None
                continue
            usable[result] = stored.fingerprint
            basis = {"digest": result.digest, "code": result.code, "read_later": read_now(stored.bases()[-1])}
            accepted[result.path] = {"changes": reasons(result), **basis}
    return accepted, list(refusals)


def _has_settings(stored: Header, result: PlannedResult) -> bool:
    return digest_of(stored.settings) == digest_of(result.settings)


def _changed_settings(then: Any, now: Any, path: str = "") -> list[str]:
    if isinstance(then, dict) and isinstance(now, dict):
        keys = sorted(then | now)
        return [line for key in keys for line in _changed_settings(then.get(key), now.get(key), f"{path}.{key}")]
    old, new = ("unset" if value is None else json.dumps(value, sort_keys=True) for value in (then, now))
    # As a config spells it.
    name = (
        path.replace(".task.name", "task")
        .removeprefix(".control")
        .removeprefix(".task")
        .replace(".values.", ".")
        .lstrip(".")
    )
    return [] if old == new else [f"{name} changed from {old} to {new}"]


def _changed_code(result: PlannedResult, stored: Header) -> list[str]:
    basis = stored.bases()[-1]
    if stored.format_version == 1 and not stored.kept:
        return ["actionscape was upgraded (`snakemake keep` accepts what that leaves valid)"]
    names = differing(basis["code"], result.code) + differing(basis["read_later"], read_now(basis))
    ours = [name for name in names if name.startswith("actionscape/")]
    if len(ours) > MOST_FILES:
        names = ["actionscape", *(name for name in names if name not in ours)]
    return [f"{name} changed" for name in dict.fromkeys(names)]
