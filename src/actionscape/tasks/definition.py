"""What is known of a task without loading a simulator."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class TaskDefinition:
    #: A Gymnasium id.
    upstream: str
    horizon: int = 1000
    #: Motor-driven joints: 0 where the actions are discrete, and none where only a trial can tell.
    joints: int | None = None
    #: Of one core for a step, resets included. No result depends on it.
    microseconds: float = 150
    #: `module:Class` in `actionscape.tasks`.
    simulator: str = "upstream:Upstream"
    #: Whether setting the joints' angles sets the whole state.
    posable: bool = False
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    #: Where action 0 puts a position target. The middle of each joint's range knocks most robots over.
    centre: str = "middle"
    #: For a task that takes any robot, its `module:Class` in `actionscape.tasks`.
    robot_task: str | None = None
    #: Sections of a config that it brings, and keys of a variant: by built-in mode, and for all that drive joints.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    by_mode: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
