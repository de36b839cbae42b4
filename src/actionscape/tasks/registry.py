"""From a task's name to its simulator."""

import pkgutil
import warnings
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import gymnasium

from actionscape.catalog import TASKS, task_named
from actionscape.config.robot import RobotSettings
from actionscape.errors import InputError, unknown
from actionscape.runtime.user_code import import_user_module
from actionscape.tasks.entropy import fixed_entropy
from actionscape.tasks.simulator import Simulator

if TYPE_CHECKING:
    from actionscape.tasks.robot import Robot

#: By name, so that it counts only for the results of tasks for any robot.
SCENE = "actionscape.tasks.robots.scene:Scene"
#: Arguments that change only how a task is drawn.
DRAWING = {"render_mode", "render_kwargs", "width", "height", "camera_id", "camera_name", "default_camera_config"}


@dataclass(frozen=True)
class Task:
    """A built-in name, a Gymnasium id, `module:Id`, a dm_control `domain-task`, or a function."""

    name: str | Callable[[], gymnasium.Env]
    kwargs: Mapping[str, Any] = field(default_factory=dict)
    #: Makes the context in which each copy is built, which decides what unseeded randomness draws.
    entropy: Callable[[], AbstractContextManager[Any]] = field(default=nullcontext, compare=False, repr=False)
    #: For a task that takes any robot.
    robot: RobotSettings | None = None
    #: Whether a law drives its joints, in place of any servos that it has.
    replaces_servos: bool = False
    #: Whether to drive it as the first release did.
    format_1: bool = False
    #: Makes each copy as a user has changed the task, given a function that builds it as shipped.
    edit: Callable[[Callable[[], gymnasium.Env]], gymnasium.Env] | None = None
    #: What a survey of it found, once there was one.
    surveyed: list["Robot | str"] = field(default_factory=list, compare=False, repr=False)

    def simulator(self, copies: int, make: Callable[[], gymnasium.Env] | None = None) -> Simulator:
        return self.kind.of(self, copies, make or self.upstream)

    @property
    def kind(self) -> type[Simulator]:
        return pkgutil.resolve_name(f"actionscape.tasks.{task_named(self.name, self.robot).simulator}")

    def undrawn(self) -> "Task":
        """For copies that nobody watches."""
        return replace(self, kwargs={key: value for key, value in self.kwargs.items() if key != "render_mode"})

    def upstream(self) -> gymnasium.Env:
        """The environment as its authors ship it."""
        build = self.name if callable(self.name) else partial(self._make, self.name)
        if self.robot:
            build = partial(pkgutil.resolve_name(SCENE), self.name, self.kwargs, self.robot)
        return self.edit(build) if self.edit else build()

    def _make(self, name: str) -> gymnasium.Env:
        kwargs = dict(self.kwargs)
        if known := TASKS.get(name):
            # A list of frames is collected in steps of the upstream environment, which a batched task never takes.
            if kwargs.keys() - DRAWING or str(kwargs.get("render_mode")).endswith("_list"):
                raise InputError(f"{name} takes no kwargs but for drawing a frame; name {known.upstream} to pass some")
            name, kwargs = known.upstream, kwargs | dict(known.kwargs)
        # Apart from building, since only the first copy imports anything.
        with fixed_entropy() if self.entropy is fixed_entropy else nullcontext():
            name = _registered(name)
        with self.entropy(), warnings.catch_warnings():
            if known:
                # CartPole-v0 is meant.
                warnings.filterwarnings("ignore", ".*is out of date")
            return gymnasium.make(name, disable_env_checker=True, **kwargs)


def _registered(name: str) -> str:
    """The Gymnasium id of a task, once all that defines it is imported."""
    if ":" in name:
        module, name = name.rsplit(":", 1)
        if isinstance(getattr(import_user_module(module), name, None), type) and name not in gymnasium.registry:
            raise InputError(f"{name} is no Gymnasium id; if it is a RobotTask, give it a robot")
    if name not in gymnasium.registry:
        with warnings.catch_warnings():
            # It looks for a display at once. Whoever draws without one is told then.
            warnings.filterwarnings("ignore", module="glfw")
            import shimmy  # noqa: F401 (registers dm_control's tasks)

        short = {key.removeprefix("dm_control/").removesuffix("-v0"): key for key in gymnasium.registry if "/" in key}
        if name not in gymnasium.registry and name not in short:
            raise InputError(unknown("task", name, [*TASKS, *short, *gymnasium.registry]))
        name = short.get(name, name)
    if isinstance(entry_point := gymnasium.registry[name].entry_point, str):
        gymnasium.envs.registration.load_env_creator(entry_point)
    return name
