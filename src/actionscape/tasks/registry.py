"""From a task's name to its simulator."""

import importlib
import warnings
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

import gymnasium

from actionscape.catalog import TASKS
from actionscape.errors import InputError, unknown
from actionscape.tasks.simulator import Simulator
from actionscape.user_code import import_user_module


@dataclass(frozen=True)
class Task:
    """A built-in name, a Gymnasium id, `module:Id`, a dm_control `domain-task`, or a function."""

    name: str | Callable[[], gymnasium.Env]
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    #: Makes the context in which each copy is built, which decides what unseeded randomness draws.
    entropy: Callable[[], AbstractContextManager[Any]] = nullcontext

    def simulator(self, copies: int) -> Simulator:
        if batched := self._batched():
            return batched(self.upstream(), copies, TASKS[str(self.name)].horizon)
        from actionscape.tasks.upstream import Upstream

        return Upstream(self.upstream, copies)

    def best_copies(self) -> int:
        if batched := self._batched():
            return batched.best_copies
        from actionscape.tasks.upstream import Upstream

        return Upstream.best_copies

    def upstream(self) -> gymnasium.Env:
        """The environment as its authors ship it."""
        if callable(self.name):
            return self.name()
        if known := TASKS.get(self.name):
            if self.kwargs:
                raise InputError(f"{self.name} takes no kwargs; name {known.upstream} to pass some")
            with warnings.catch_warnings():
                # The second paper uses CartPole-v0.
                warnings.filterwarnings("ignore", ".*is out of date")
                return gymnasium.make(_registered(known.upstream), disable_env_checker=True, **known.kwargs)
        # Apart, since only the first copy imports anything.
        with self.entropy():
            name = _registered(self.name)
        with self.entropy():
            return gymnasium.make(name, disable_env_checker=True, **self.kwargs)

    def _batched(self) -> Any:
        known = None if callable(self.name) else TASKS.get(self.name)
        if not (known and known.batched):
            return None
        module, name = known.batched.split(":")
        return getattr(importlib.import_module(f"actionscape.tasks.{module}"), name)


def _registered(name: str) -> str:
    """The Gymnasium id of a task, once all that defines it is imported."""
    if ":" in name:
        module, name = name.rsplit(":", 1)
        import_user_module(module)
    if name not in gymnasium.registry:
        import shimmy  # noqa: F401 (registers dm_control's tasks)

        short = {key.removeprefix("dm_control/").removesuffix("-v0"): key for key in gymnasium.registry if "/" in key}
        if name not in gymnasium.registry and name not in short:
            raise InputError(unknown("task", name, [*TASKS, *short, *gymnasium.registry]))
        name = short.get(name, name)
    if isinstance(entry_point := gymnasium.registry[name].entry_point, str):
        gymnasium.envs.registration.load_env_creator(entry_point)
    return name
