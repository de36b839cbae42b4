"""From a mode to its law, which may be a user's own."""

import inspect
import pkgutil
from collections.abc import Callable
from typing import Any

from actionscape.catalog import LAWS
from actionscape.control.controller import Controller
from actionscape.control.laws.delta_position import DeltaPosition
from actionscape.control.laws.position import Position
from actionscape.control.laws.torque import Torque
from actionscape.control.laws.velocity import Velocity
from actionscape.errors import InputError, unknown
from actionscape.runtime.user_code import import_user_module

OWN_LAW = "actionscape.control.own_law:own_law"
#: The name of a function's first argument says what an action means.
BY_FIRST_ARGUMENT = {
    "target_position": Position,
    "target_torque": Torque,
    "target_velocity": Velocity,
    "target_delta_position": DeltaPosition,
}


def is_own_law(mode: str) -> bool:
    """A user's control law is named `file.py:function` or `module:function`."""
    return ":" in mode


def find_law(mode: str | Callable[..., Any]) -> type[Controller]:
    if callable(mode) or is_own_law(mode):
        # By name, so that it counts only for the results of such a law.
        return pkgutil.resolve_name(OWN_LAW)(mode)
    if mode not in LAWS:
        raise InputError(unknown("mode", mode, LAWS))
    return LAWS[mode]


def own_law(mode: str | Callable[..., Any]) -> type[Controller]:
    found = mode
    if isinstance(found, str):
        reference, name = found.rsplit(":", 1)
        known = dict(inspect.getmembers(import_user_module(reference), callable))
        if name not in known:
            raise InputError(f"{reference}: {unknown('function', name, known)}")
        found = known[name]
    if isinstance(found, type) and issubclass(found, Controller):
        return found
    names, name = (
        list(inspect.signature(found).parameters),
        mode if isinstance(mode, str) else getattr(mode, "__name__", repr(mode)),
    )
    if len(names) < 3 or names[0] not in BY_FIRST_ARGUMENT or names[1:3] != ["position", "velocity"]:
        raise InputError(
            f"the control law {name} must take (target_position, position, velocity) and then its "
            f"gains; the first may also be {', '.join(list(BY_FIRST_ARGUMENT)[1:])}"
        )
    members = {"name": name, "gain_names": tuple(names[3:]), "torque": staticmethod(found)}
    return type("OwnLaw", (BY_FIRST_ARGUMENT[names[0]],), members)
