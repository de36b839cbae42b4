"""A stage, which is a kind of stored result, and the job that computes one."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from actionscape.catalog import STAGES
from actionscape.config.conditions import Condition
from actionscape.config.fields import Section
from actionscape.config.settings import ConditionSettings
from actionscape.pipeline.costs import Sizes
from actionscape.store.files import Made

Settings = TypeVar("Settings", bound=ConditionSettings)


@dataclass(frozen=True)
class Job(Generic[Settings]):
    #: For messages.
    name: str
    settings: Settings
    #: The files of the results that it is made from, stage by stage and seed by seed.
    sources: list[str]
    #: The file with the settings that the stage's `twin` gave, if the study has one.
    twin: str | None = None
    #: Which of how many parts to compute.
    part: tuple[int, int] = (0, 1)


@dataclass(frozen=True, eq=False)
class Stage(Generic[Settings]):
    #: Its folder; the rule that makes one result; the target that makes all.
    name: str
    rule: str
    target: str
    #: The settings of each result of a condition. With a `seed` there may be one for each.
    plan: Callable[[Condition], Iterable[Settings]]
    #: Only the code that this and `join` reach, and that the settings name, counts for a result's digest.
    compute: Callable[[Job[Settings]], Made]
    #: Of each of these stages it takes the condition's results: those of its own seed, or all if it has none.
    made_from: tuple[str, ...] = ()
    per_seed: bool = True
    #: Its keys in a config. An analysis is made only where `analyses` names that section.
    section: type[Section] | None = None
    is_analysis: bool = False
    #: Whose versions count, besides the simulators'.
    packages: tuple[str, ...] = ()
    #: Rough needs: one core's time, and the bytes that grow with the job, beside the MB that the libraries take.
    seconds: Callable[[Settings], float] = lambda settings: 60
    memory: Callable[[Settings, Sizes], float] = lambda settings, sizes: 0
    libraries_mb: int = 1000
    #: Into how many parts a job can be split at most, and what joins their arrays.
    pieces: Callable[[Settings], int] = lambda settings: 1
    join: Callable[[list[dict[str, Any]]], dict[str, Any]] | None = None
    #: The settings of another result of this stage that would save it work.
    twin: Callable[[Settings], Settings | None] = lambda settings: None
    #: Whether no code decides a result with these settings.
    is_empty: Callable[[Settings], bool] = lambda settings: False
    suffix: str = ".h5"
    #: Whether it is too short to be worth a cluster job.
    is_local: bool = False

    @property
    def pattern(self) -> str:
        """A result's path within a study, without the suffix."""
        return f"{self.name}/{{task}}/{{mode}}" + "/seed{seed}" * self.per_seed

    def __reduce__(self) -> tuple:
        return _named, (self.name,)


def _named(name: str) -> Stage:
    return STAGES[name]
