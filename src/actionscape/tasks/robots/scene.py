"""A task's class together with its robot, as the environment that a user may look at and change."""

import inspect
import pkgutil
from collections.abc import Mapping
from typing import Any

import gymnasium
import mujoco

from actionscape.catalog import TASKS
from actionscape.config.robot import RobotSettings
from actionscape.errors import InputError, unknown
from actionscape.runtime.user_code import import_user_module
from actionscape.tasks.robots.loading import load_robot
from actionscape.tasks.robots.task import RobotTask
from actionscape.tasks.simulator import LONGEST_EPISODE


def task_class(name: Any) -> type[RobotTask] | None:
    """None if the name is not that of a task for any robot."""
    found = name
    if isinstance(name, str) and (known := TASKS.get(name)):
        return pkgutil.resolve_name(f"actionscape.tasks.{known.robot_task}") if known.robot_task else None
    if isinstance(name, str) and ":" in name:
        module, _, attribute = name.rpartition(":")
        found = getattr(import_user_module(module), attribute, None)
    return found if isinstance(found, type) and issubclass(found, RobotTask) else None


class Scene(gymnasium.Env):
    """It holds the model, and shows the first copy in `data`. It is not stepped itself."""

    def __init__(self, name: Any, kwargs: Mapping[str, Any], settings: RobotSettings) -> None:
        if not (kind := task_class(name)):
            raise InputError(
                f"robot is for walk, reach, or a RobotTask of your own as file.py:Class, and {name} is none"
            )
        numbers = [
            key for key, value in inspect.getmembers(kind) if isinstance(value, int | float | str) and key[0] != "_"
        ]
        for key, value in kwargs.items():
            if key not in numbers:
                raise InputError(f"kwargs: {unknown('key', key, numbers)}")
            if isinstance(value, str) != isinstance(getattr(kind, key), str) or not isinstance(
                value, int | float | str
            ):
                raise InputError(f"kwargs.{key} should be like {getattr(kind, key)!r}, not {value!r}")
        self.kind, self.numbers = kind, dict(kwargs)
        task = self.new_task()
        if not (task.policy_hz > 0 and 1 <= task.seconds * task.policy_hz <= LONGEST_EPISODE):
            raise InputError(f"an episode, seconds times policy_hz, must have 1 to {LONGEST_EPISODE:,} steps")
        self.robot = load_robot(settings, task)
        self.model, self.data, self.dt = self.robot.model, mujoco.MjData(self.robot.model), 1 / task.policy_hz

    def new_task(self) -> RobotTask:
        task = self.kind()
        vars(task).update(self.numbers)
        return task
