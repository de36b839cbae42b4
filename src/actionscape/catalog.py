"""What is known about the built-in tasks and modes without loading a simulator."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from actionscape.errors import InputError, unknown

#: Each built-in mode with the names of its gains.
MODES: dict[str, tuple[str, ...]] = {
    "torque": (),
    "velocity": ("kd",),
    "position": ("kp", "kd"),
    "delta_position": ("kp", "kd"),
    "ideal_position": (),
    "native": (),
}


@dataclass(frozen=True)
class BuiltInTask:
    upstream: str
    horizon: int
    #: Motor-driven joints; none where the actions are discrete.
    joints: int = 0
    #: `module:Class` in `actionscape.tasks`, where the task has a batched form.
    batched: str | None = None
    #: Whether setting the joints' angles sets the whole state, which ideal position control needs.
    posable: bool = False
    kwargs: Mapping[str, Any] = field(default_factory=dict)


_NO_CONTROL_COST = {"reward_control_weight": 0.0}

TASKS = {
    "pendulum": BuiltInTask("Pendulum-v1", 200, 1, "pendulum:Pendulum", True),
    "reacher": BuiltInTask("Reacher-v5", 50, 2, "reacher:Reacher", True, _NO_CONTROL_COST),
    "reacher-easy": BuiltInTask("dm_control/reacher-easy-v0", 1000, 2, "reacher_easy:ReacherEasy", True),
    "finger-spin": BuiltInTask("dm_control/finger-spin-v0", 1000, 2, "finger_spin:FingerSpin"),
    "cheetah-run": BuiltInTask("dm_control/cheetah-run-v0", 1000, 6, "cheetah_run:CheetahRun"),
    "walker-walk": BuiltInTask("dm_control/walker-walk-v0", 1000, 6, "walker_walk:WalkerWalk"),
    "joint-reacher": BuiltInTask("Reacher-v5", 50, 2, "joint_reacher:JointReacher", True, _NO_CONTROL_COST),
    "cartpole": BuiltInTask("CartPole-v0", 200),
    "acrobot": BuiltInTask("Acrobot-v1", 500),
}


def is_own_law(mode: str) -> bool:
    """A user's control law is named `file.py:function` or `module:function`."""
    return ":" in mode


def default_centre(task: str) -> str:
    """The papers centre position targets on each joint's range, which knocks most other robots over."""
    return "middle" if task in TASKS else "rest"


def check_mode(task: str, mode: str) -> None:
    """Refuse a mode where the catalogue alone shows that it has no meaning."""
    if mode not in MODES and not is_own_law(mode):
        raise InputError(unknown("mode", mode, MODES))
    known = TASKS.get(task)
    if mode == "ideal_position" and not (known and known.posable):
        posable = ", ".join(name for name, entry in TASKS.items() if entry.posable)
        raise InputError(f"ideal_position skips the physics, which has a meaning only on {posable}")
    if known and not known.joints and mode != "native":
        raise InputError(f"{task} has a Discrete action space and no joints to control; use mode native")
