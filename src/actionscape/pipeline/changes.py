"""Why stored results are outdated, and which of them `keep` may accept."""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Any

from actionscape.pipeline.provenance import changed_meaning, differing, read_now
from actionscape.pipeline.results import PlannedResult
from actionscape.store.archive import Place
from actionscape.store.files import Header, source_of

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
    found = _other_settings(result, result.stored) or _changed_code(result, result.stored)
    sources = source_of([parent.found and parent.found[1].fingerprint for parent in result.parents])
    if found or (result.stored.source == sources and all(parent.is_in_place for parent in result.parents)):
        return found or ["the default of a setting changed"]
    lacking = [parent for parent in result.parents if not parent.is_in_place]
    inherited = (line for one in lacking for line in reasons(one) or [f"files in {one.stage.name}/ are missing"])
    return list(dict.fromkeys(inherited)) or ["the stored files were not made from one another"]


def summary(results: Iterable[PlannedResult]) -> list[str]:
    """A line for each cause, and one for all that needs no computing."""
    counts: dict[str, Counter] = defaultdict(Counter)
    for result in results:
        for reason in reasons(result):
            counts[f"{reason}. Outdated"][result.stage.name] += 1
        if result.found and not result.is_in_place:
            counts["Computed before, and taken from the archive unless forced"][result.stage.name] += 1
    return [
        f"{cause}: {', '.join(f'{count} in {stage}/' for stage, count in stages.items())}"
        for cause, stages in sorted(counts.items(), key=lambda item: item[0].startswith("Computed"))
    ]


def marks(results: Iterable[PlannedResult]) -> tuple[list[tuple[Place, str, dict[str, Any]]], list[str]]:
    """What `keep` writes, and why it refuses others. Each result must come after its parents."""
    accepted, usable, refusals = [], dict[PlannedResult, str](), dict[str, None]()
    for result in results:
        stored, source = result.stored, source_of([usable.get(parent) for parent in result.parents])
        if result.found:
            usable[result] = result.found[1].fingerprint
        elif stored and result.settings.matches(stored.settings) and stored.source == source:
            is_old = stored.format_version == 1 and not result.stage.is_empty(result.settings)
            if is_old and (difference := changed_meaning(result.settings, result.stage.name)):
                refusals[f"{result.condition.where} cannot be kept: {difference}"] = None
                continue
            usable[result] = stored.fingerprint
            basis = {"digest": result.digest, "code": result.code, "read_later": read_now(stored.bases()[-1])}
            accepted.append((result.place, result.shelf, {"changes": reasons(result), **basis}))
    return accepted, list(refusals)


def _other_settings(result: PlannedResult, stored: Header) -> list[str]:
    then = result.settings.parsed(stored.settings)
    return _changed_settings(then.model_dump() if then else stored.settings, result.settings.model_dump())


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
