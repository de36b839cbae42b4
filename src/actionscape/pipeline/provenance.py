"""The code and versions that decide each result, and a job's check that they are still the planned ones."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from actionscape.catalog import MODES, TASKS
from actionscape.errors import InputError
from actionscape.pipeline.code import LIBRARY, file_digest, library_code, versions
from actionscape.store.files import Header, format_of, hash_of_file

if TYPE_CHECKING:
    from actionscape.pipeline.inspection import Inspection

_SIMULATORS = ("mujoco", "dm_control", "gymnasium")
_LEARNERS = ("stable-baselines3", "torch")
_FILES = sorted(path for path in (LIBRARY / "actionscape").rglob("*") if path.suffix in (".py", ".html"))
#: Far cheaper than digests, which need the code parsed.
_INSTALLATION = [
    hashlib.sha256(b"".join(map(Path.read_bytes, _FILES))).hexdigest(),
    versions(*_SIMULATORS, *_LEARNERS),
]


def code_of(stage: str, settings: dict[str, Any]) -> dict[str, str]:
    """A hash or a version for each thing, by its name. Raises an `InputError` if a user's task or law is unfit."""
    if stage == "exhibits":
        return _drawing_code(settings["function"].partition(":")[0])
    if stage == "gains":
        return settings["gains"] and library_code("pipeline.stages.gains") | _task_code(settings)
    if stage == "runs":
        return library_code("pipeline.stages.training") | versions(*_LEARNERS) | _task_code(settings)
    if (own := inspection(settings)) and own.obstacle_to_analyses:
        raise InputError(f"the analyses cannot honour {own.obstacle_to_analyses}; set analyses: []")
    return library_code(f"pipeline.stages.{stage}") | _task_code(settings)


def planned_code(stage: str, settings: dict[str, Any]) -> dict[str, Any]:
    """The entry `code` of a job."""
    return {"stage": stage, "settings": settings, "parts": code_of(stage, settings), "installation": _INSTALLATION}


def check_code(planned: dict[str, Any]) -> None:
    """Code edited during a run would be stamped as the planned code, and pass for it once the edit is undone."""
    stage, settings = planned["stage"], planned["settings"]
    may_differ = planned["installation"] != _INSTALLATION or (stage != "exhibits" and _is_users_own(settings))
    if may_differ and (changed := differing(planned["parts"], code_of(stage, settings))):
        raise InputError(f"{', '.join(changed)} changed after Snakemake started; start it again")


def check_source(path: str, digest: str) -> Header:
    header = format_of(path).read_header(path)
    if not stands_for(header, digest):
        raise InputError(f"{path}, or what it is made from, changed after Snakemake started; start it again")
    return header


def stands_for(header: Header, digest: str) -> bool:
    return any(basis["digest"] == digest and basis["read_later"] == read_now(basis) for basis in header.bases())


def read_now(basis: dict[str, Any]) -> dict[str, str]:
    """Today's hashes of the files that a job read later."""
    return {path: _file_digest_once(path) for path in basis["read_later"]}


def differing(first: dict[str, Any], second: dict[str, Any]) -> list[str]:
    return sorted(name for name in first | second if first.get(name) != second.get(name))


def inspection(settings: dict[str, Any]) -> "Inspection | None":
    """None for a built-in task under a built-in mode."""
    return _asked_once("inspect_condition", _condition(settings)) if _is_users_own(settings) else None


def changed_meaning(settings: dict[str, Any], stage: str) -> str | None:
    """Why a result of format 1 cannot be kept, if so."""
    if stage == "gradients" and settings["control"]["rate"] == "physics":
        return "effort and saturation were those of each action's last step of the physics"
    return _asked_once("changed_meaning", _condition(settings), stage) if _is_users_own(settings) else None


_file_digest_once = cache(file_digest)


def _drawing_code(module: str) -> dict[str, str]:
    template = "actionscape/figures/report.html"
    code = library_code("figures.drawing") | library_code(module)
    return code | ({template: hash_of_file(LIBRARY / template)} if module == "figures.report" else {})


def _is_users_own(settings: dict[str, Any]) -> bool:
    control = settings["control"]
    # Only the model can tell whether a centre lies within the joints' ranges.
    has_own_centre = isinstance(control.get("centre"), list)
    return settings["task"]["name"] not in TASKS or control["mode"] not in MODES or has_own_centre


def _task_code(settings: dict[str, Any]) -> dict[str, str]:
    known, own = TASKS.get(settings["task"]["name"]), inspection(settings)
    code = library_code(f"tasks.{known.batched.partition(':')[0]}") if known and known.batched else {}
    return code | versions(*_SIMULATORS) | (own.code if own else {})


def _condition(settings: dict[str, Any]) -> str:
    return json.dumps({key: settings[key] for key in ("task", "control", "gains")})


@cache
def _asked_once(question: str, condition: str, *arguments: str) -> Any:
    # Imported late, because it loads the simulators.
    from actionscape.pipeline import inspection

    return getattr(inspection, question)(json.loads(condition), *arguments)
