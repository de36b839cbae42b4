"""Errors whose message is all that a user needs."""

import difflib
from collections.abc import Iterable


class InputError(ValueError):
    """A setting, an argument or a stored file cannot be used."""


class DivergedError(RuntimeError):
    """The physics or the learner produced numbers that mean nothing."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """A message for a mistyped name, with the nearest valid one."""
    valid = list(valid)
    nearest = difflib.get_close_matches(str(name), valid, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(valid[:20])}"
    return f"unknown {kind} {name!r}; {hint}"
