"""The control laws: from an action to a target, and from a target to a torque."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from actionscape.catalog import MODES, is_own_law
from actionscape.errors import InputError, unknown
from actionscape.runtime.compiled import exact_kernel
from actionscape.runtime.user_code import import_user_module
from actionscape.tasks.angles import wrapped

#: What an action means.
TORQUE, VELOCITY, POSITION, DELTA_POSITION = range(4)
TARGETS = {"torque": TORQUE, "velocity": VELOCITY, "position": POSITION, "delta_position": DELTA_POSITION}

#: The position target of action 0: `middle`, `rest`, or one number for all joints or for each.
Centre = str | float | Sequence[float]

#: The default bound on a step of `delta_position`, as a share of half the joint's range.
DELTA_SHARE = 0.2


@dataclass(frozen=True)
class Law:
    target: int
    gain_names: tuple[str, ...]
    #: A user's `function(target, position, velocity, **gains)`, in place of the linear law.
    function: Callable[..., np.ndarray] | None = None

    def action_range(self, joints: np.ndarray, limit: float | None, centre: Centre = "middle") -> np.ndarray:
        """For each joint, the target of action 0, and how far an action of 1 moves it."""
        middle: np.ndarray | float = 0.0
        if self.target == TORQUE:
            middle = (joints["max_control"] + joints["min_control"]) / 2
            reach = joints["max_control"] - middle
        elif self.target == VELOCITY:
            reach = joints["top_speed"]
        elif self.target == POSITION:
            middle = _centres(joints, centre)
            # To the farther limit, so that no pose is out of reach.
            reach = joints["half_range"] + joints["limited"] * np.abs(middle - joints["centre"])
        else:
            reach = DELTA_SHARE * joints["half_range"]
        return np.column_stack(np.broadcast_arrays(middle, limit or reach, reach)[:2])


def joint_limits(joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    room = np.where(joints["limited"], joints["half_range"], np.inf)
    return joints["centre"] - room, joints["centre"] + room


def _centres(joints: np.ndarray, centre: Centre) -> np.ndarray:
    low, high = joint_limits(joints)
    if isinstance(centre, str):
        return joints["centre"] if centre == "middle" else joints["rest"].clip(low, high)
    given = for_each_joint("centre", centre, len(joints))
    # The slack admits a limit that was typed to three decimals.
    for j in np.flatnonzero(~(np.isfinite(given) & (low - 1e-3 <= given) & (given <= high + 1e-3))):
        raise InputError(f"centre {given[j]:g} is outside the range of joint {j}, {low[j]:g} to {high[j]:g} (rad or m)")
    return given


def for_each_joint(name: str, numbers: Any, joints: int) -> np.ndarray:
    values = np.ravel(np.asarray(numbers, float))
    if len(values) not in (1, joints):
        raise InputError(f"{name} has {len(values)} numbers; give one, or one for each of {joints} joints")
    return np.broadcast_to(values, joints)


def find_law(mode: str | Callable[..., np.ndarray]) -> Law:
    """The law of a built-in mode, of a function, or of one named as `file.py:function`."""
    if isinstance(mode, str) and not is_own_law(mode):
        return Law(TARGETS[mode.removeprefix("ideal_")], MODES[mode])
    if isinstance(mode, str):
        reference, name = mode.rsplit(":", 1)
        functions = dict(inspect.getmembers(import_user_module(reference), inspect.isfunction))
        if name not in functions:
            raise InputError(f"{reference}: {unknown('function', name, functions)}")
        mode = functions[name]
    names = list(inspect.signature(mode).parameters)
    first = [f"target_{kind}" for kind in TARGETS]
    if len(names) < 3 or names[0] not in first or names[1:3] != ["position", "velocity"]:
        raise InputError(
            f"the control law {mode.__name__} must take (target_position, position, velocity) and then its "
            f"gains; the first may also be {', '.join(name for name in first if name != 'target_position')}"
        )
    return Law(TARGETS[names[0].removeprefix("target_")], tuple(names[3:]), mode)


@exact_kernel
def aim(
    kind: int, action: np.ndarray, action_range: np.ndarray, state: np.ndarray, joints: np.ndarray, target: np.ndarray
) -> None:
    for copy in range(len(state)):
        for j, joint in enumerate(joints):
            target[copy, j] = action_range[j, 0] + action_range[j, 1] * action[copy, j]
            if kind == DELTA_POSITION:
                target[copy, j] += state[copy, joint.position]


@exact_kernel
def drive(kind: int, target: np.ndarray, gains: np.ndarray, state: np.ndarray, joints: np.ndarray) -> None:
    """Write the linear law's output into the state. `gains` is [name, copy, joint], with kd last."""
    for copy in range(len(state)):
        for j, joint in enumerate(joints):
            velocity = state[copy, joint.velocity]
            if kind == TORQUE:
                output = target[copy, j]
            elif kind == VELOCITY:
                output = joint.direction * gains[0, copy, j] * (target[copy, j] - velocity)  # Eq. 1
            else:
                error = target[copy, j] - state[copy, joint.position]
                error = wrapped(error) if joint.wraps else error
                output = joint.direction * (gains[0, copy, j] * error - gains[1, copy, j] * velocity)  # Eq. 2
            # Written so that a NaN passes through, to be noticed.
            output = joint.min_control if output < joint.min_control else output
            state[copy, joint.control] = joint.max_control if output > joint.max_control else output


@exact_kernel
def aim_and_drive(
    kind: int,
    action: np.ndarray,
    action_range: np.ndarray,
    target: np.ndarray,
    gains: np.ndarray,
    state: np.ndarray,
    joints: np.ndarray,
) -> None:
    """Both in one call: with a single copy, the call costs more than the work."""
    aim(kind, action, action_range, state, joints, target)
    drive(kind, target, gains, state, joints)


@exact_kernel
def read_joints(kind: int, target: np.ndarray, state: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """Target, position and velocity, each [copy, joint], with a position target moved to its nearest turn."""
    reading = np.empty((3, len(state), len(joints)))
    for copy in range(len(state)):
        for j, joint in enumerate(joints):
            goal, position = target[copy, j], state[copy, joint.position]
            if joint.wraps and kind >= POSITION:
                goal = position + wrapped(goal - position)
            reading[0, copy, j], reading[1, copy, j] = goal, position
            reading[2, copy, j] = state[copy, joint.velocity]
    return reading
