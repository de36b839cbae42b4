"""The code and versions that decide each result, and a job's check that they are still the planned ones."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

from actionscape.catalog import MODES, TASKS
from actionscape.errors import InputError
from actionscape.store.files import digest_of
from actionscape.study.code import LIBRARY, library_digest, versions

_SIMULATORS = ("mujoco", "dm_control", "gymnasium")
_FILES = sorted(path for path in (LIBRARY / "actionscape").rglob("*") if path.suffix in (".py", ".html"))
#: Far cheaper than digests, which need the code parsed.
_INSTALLATION = [
    hashlib.sha256(b"".join(map(Path.read_bytes, _FILES))).hexdigest(),
    versions(*_SIMULATORS, "stable-baselines3"),
]


def code_of(stage: str, settings: dict[str, Any]) -> Any:
    """Raises an `InputError` if a user's own task or law cannot do this stage."""
    if stage == "exhibits":
        return _drawing_code(settings["function"].partition(":")[0])
    if stage == "gains":
        return settings["gains"] and [library_digest("jobs.gains"), _task_code(settings)]
    if stage == "runs":
        return [library_digest("jobs.training"), versions("stable-baselines3"), _task_code(settings)]
    if _is_users_own(settings) and (obstacle := _inspection(settings).obstacle_to_analyses):
        raise InputError(f"the analyses cannot honour {obstacle}; set analyses: []")
    return [library_digest(f"jobs.{stage}"), _task_code(settings)]


def planned_code(stage: str, settings: dict[str, Any]) -> dict[str, Any]:
    """The entry `code` of a job."""
    digest = digest_of(code_of(stage, settings))
    return {"stage": stage, "settings": settings, "digest": digest, "installation": _INSTALLATION}


def check_code(job: dict[str, Any]) -> None:
    """Code edited during a run would be stamped as the planned code, and pass for it once the edit is undone."""
    planned = job["code"]
    stage, settings = planned["stage"], planned["settings"]
    may_differ = planned["installation"] != _INSTALLATION or (stage != "exhibits" and _is_users_own(settings))
    if may_differ and digest_of(code_of(stage, settings)) != planned["digest"]:
        raise InputError("the code changed after Snakemake started; start it again")


def _drawing_code(module: str) -> list[Any]:
    template = module == "report" and (LIBRARY / "actionscape/figures/report.html").read_text(encoding="utf-8")
    return [library_digest("figures.drawing"), library_digest(f"figures.{module}"), template]


def _is_users_own(settings: dict[str, Any]) -> bool:
    return settings["task"]["name"] not in TASKS or settings["control"]["mode"] not in MODES


def _task_code(settings: dict[str, Any]) -> list[Any]:
    known = TASKS.get(settings["task"]["name"])
    code: list[Any] = [versions(*_SIMULATORS)]
    if known and known.batched:
        code.append(library_digest(f"tasks.{known.batched.partition(':')[0]}"))
    return [*code, _inspection(settings).owned] if _is_users_own(settings) else code


def _inspection(settings: dict[str, Any]) -> Any:
    return _inspected_once(json.dumps({key: settings[key] for key in ("task", "control", "gains")}))


@cache
def _inspected_once(settings: str) -> Any:
    from actionscape.study.inspection import inspect_condition

    return inspect_condition(json.loads(settings))
