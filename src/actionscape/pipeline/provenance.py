"""The code and versions that decide each result, and a job's check that they are still the planned ones."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from actionscape.catalog import TASKS
from actionscape.config.settings import ConditionSettings
from actionscape.errors import InputError
from actionscape.pipeline.code import AS_IMPORTED, file_digest, library_code, versions
from actionscape.pipeline.costs import Sizes
from actionscape.pipeline.stages.definition import Stage
from actionscape.runtime.deferred import deferred
from actionscape.store import reader
from actionscape.store.files import Header, digest_of

# It loads the simulators.
with deferred():
    from actionscape.pipeline import inspection

_SIMULATORS = ("mujoco", "dm_control", "gymnasium")
_INSTALLATION = digest_of([AS_IMPORTED, versions(*_SIMULATORS, "stable-baselines3", "torch")])


class Inspection(NamedTuple):
    #: A hash or a version for each thing that the task and the law use, by a name that is the same on any machine.
    code: dict[str, str]
    #: The hashes of the files among those, by path.
    files: dict[str, str]
    #: The installed packages that define the task or the law.
    packages: list[str]
    obstacle_to_analyses: str | None
    sizes: Sizes
    wrote_files: bool


@dataclass(frozen=True)
class PlannedCode:
    #: A hash or a version for each thing, by its name; and what finds them.
    parts: dict[str, str]
    find: Callable[[], dict[str, str]]
    has_users_code: bool = False
    installation: str = _INSTALLATION

    def check(self) -> None:
        """Code edited during a run would be stamped as the planned code, and pass for it once the edit is undone."""
        may_differ = self.has_users_code or self.installation != _INSTALLATION
        if may_differ and (changed := differing(self.parts, self.find())):
            raise InputError(f"{', '.join(changed)} changed after Snakemake started; start it again")


def code_of(stage: Stage, settings: ConditionSettings) -> dict[str, str]:
    """Raises an `InputError` if a user's task or law is unfit."""
    if stage.is_empty(settings):
        return {}
    if (own := trial_of(settings)) and stage.is_analysis and own.obstacle_to_analyses:
        raise InputError(f"the analyses cannot honour {own.obstacle_to_analyses}; set analyses: []")
    return code_with(settings, stage.compute, *filter(None, [stage.join])) | versions(*stage.packages)


def code_with(settings: ConditionSettings, *functions: Any) -> dict[str, str]:
    """Of these functions at work on the task and the law that the settings name."""
    code = library_code(*functions, *settings.definitions()) | versions(*_SIMULATORS)
    if (known := TASKS.get(settings.task.name)) and not known.robot_task:
        code[f"the task {settings.task.name}"] = digest_of([known.upstream, known.horizon, known.kwargs])
    return code | own.code if (own := trial_of(settings)) else code


def check_source(path: str, digest: str) -> Header:
    header = reader.read_header(path)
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


def trial_of(settings: ConditionSettings) -> Inspection | None:
    """None for a built-in task under a built-in mode."""
    return _asked_once(inspection.inspect_condition, _condition(settings)) if settings.needs_trial else None


def changed_meaning(settings: ConditionSettings, stage: str) -> str | None:
    """Why a result of format 1 cannot be kept, if so."""
    if stage == "gradients" and settings.control.rate == "physics":
        return "effort and saturation were those of each action's last step of the physics"
    return _asked_once(inspection.changed_meaning, _condition(settings), stage) if settings.needs_trial else None


_file_digest_once = cache(file_digest)


def _condition(settings: ConditionSettings) -> str:
    return json.dumps(settings.model_dump(include=set(ConditionSettings.model_fields)))


@cache
def _asked_once(question: Callable[..., Any], condition: str, *arguments: str) -> Any:
    return question(ConditionSettings.model_validate(json.loads(condition)), *arguments)
