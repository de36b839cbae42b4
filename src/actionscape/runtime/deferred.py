"""Imports that wait for their first use, so that a definition stands beside its work and planning stays fast."""

import builtins
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def deferred() -> Iterator[None]:
    """For modules, and for functions and classes that are only called. Not for constants or base classes.

    Annotations with these names need `from __future__ import annotations`.
    """
    usual, importer = builtins.__import__, sys._getframe(2).f_globals

    def later(name: str, scope: Any = None, local: Any = None, wanted: Any = (), level: int = 0) -> Any:
        if scope is not importer:
            return usual(name, scope, local, wanted, level)
        if not wanted:
            return Deferred(name.partition(".")[0])
        return type(name, (), {member: Deferred(f"{name}.{member}") for member in wanted})

    builtins.__import__ = later  # type: ignore[assignment]
    try:
        yield
    finally:
        builtins.__import__ = usual


class Deferred:
    def __init__(self, reference: str) -> None:
        self._reference = reference

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") and name != "__call__":
            raise AttributeError(name)
        found = pkgutil.resolve_name(self._reference)
        vars(self)[name] = value = found if name == "__call__" else getattr(found, name)
        return value

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return (vars(self).get("__call__") or self.__getattr__("__call__"))(*arguments, **options)
