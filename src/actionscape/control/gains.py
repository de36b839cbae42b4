"""Where gains come from, and the one check of them."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from actionscape.errors import InputError
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np

    from actionscape.config.settings import ConditionSettings, GainSettings
    from actionscape.control.setup import Setup
    from actionscape.control.tuning import tune_gains


@dataclass(frozen=True)
class GainSource:
    name: str
    #: From the setup, the settings, and whether to show progress.
    find: Callable[[Setup, GainSettings, bool], Mapping[str, Any]]
    #: Those of the section `gains` that it reads.
    keys: tuple[str, ...] = ()
    #: For a source of fixed numbers, whether it has some for a task and a mode.
    offers: Callable[[str, str], bool] | None = None
    #: Whether only a trial can tell that it has gains for a task.
    reads_model: bool = False

    def check(self, task: str, mode: str) -> None:
        if self.offers and not self.offers(task, mode):
            raise InputError(f"no gains are {self.name} for {mode} control of {task}; use tuned gains or your own")

    def is_alternative_for(self, settings: ConditionSettings) -> bool:
        """Whether it has fixed numbers for a condition whose gains are tuned."""
        has_some = self.offers is not None and self.offers(settings.task.name, str(settings.control.mode))
        return has_some and settings.gains.source == TUNED.name


def _tuned(setup: Setup, wanted: GainSettings, progress: bool) -> Mapping[str, Any]:
    return tune_gains(setup.trial().simulator, setup, wanted.generations or 1, progress)


TUNED = GainSource("tuned", _tuned, ("generations",))


def checked_gains(gains: Mapping[str, Any], names: Sequence[str], joints: int | None, mode: str) -> list[list[float]]:
    """As [name][joint]."""
    if set(gains) != set(names):
        wanted, given = (" and ".join(keys) or "none" for keys in (names, gains))
        raise InputError(f"gains: mode {mode} takes {wanted}, not {given}")
    table = [for_each_joint(f"gains.{name}", gains[name], joints) for name in names]
    for name, row in zip(names, table, strict=True):
        if not all(0 <= gain < math.inf for gain in row):
            raise InputError(f"gains.{name} must be finite and not negative")
    return table


def for_each_joint(name: str, numbers: Any, joints: int | None) -> list[float]:
    """From one number for all joints, or one for each. Without a count of joints, as they are."""
    values = list(map(float, numbers if isinstance(numbers, list) else np.ravel(numbers)))
    if joints and len(values) not in (1, joints):
        raise InputError(f"{name} has {len(values)} numbers; give one, or one for each of {joints} joints")
    return values * (joints or 1) if len(values) == 1 else values
