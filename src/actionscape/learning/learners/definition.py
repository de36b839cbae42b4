"""What the pipeline must know of a learner."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from actionscape.config.fields import Section

if TYPE_CHECKING:
    from actionscape.config.training import Training


@dataclass(frozen=True)
class Learner:
    #: Its value of `training.algorithm`.
    name: str
    #: Its own settings, within `training`.
    section: type[Section]
    #: From the settings and the length of the longest episode, an SB3 class and its arguments.
    build: Callable[[Training, int], tuple[Any, dict[str, Any]]]
    #: Of a model: what stays the same throughout training, as JSON; and the arrays of a checkpoint.
    describe: Callable[[Any], dict[str, Any]]
    snapshot: Callable[[Any], dict[str, Any]]
    #: Raises an `InputError` if it cannot train so. A shared setting need not suit a learner that is not used.
    check: Callable[[Training], None]
    obstacle_to_analyses: Callable[[Training], str | None]
    #: For each step of the task, besides the task's own.
    microseconds: Callable[[Training], float]
    #: Keys of `training`, or of its section, for which it has no use.
    unused: tuple[str, ...] = ()
