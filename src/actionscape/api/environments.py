"""From names to a controlled environment."""

from collections.abc import Callable, Mapping
from typing import Any

from actionscape.catalog import GAIN_SOURCES, task_named
from actionscape.config.fields import validated
from actionscape.config.robot import RobotSettings
from actionscape.config.schema import Gains
from actionscape.config.settings import Control, GainSettings, default_variant
from actionscape.control.env import ControlledEnv
from actionscape.control.own_law import find_law
from actionscape.control.setup import Setup
from actionscape.control.tuning import scaled_gains
from actionscape.errors import InputError
from actionscape.runtime.deferred import deferred
from actionscape.tasks.entropy import Replay
from actionscape.tasks.registry import Task

with deferred():
    from actionscape.tasks.robots.scene import task_class

GENERATIONS = 40


def make_env(
    task: Any, mode: str | Callable[..., Any] = "torque", gains: Mapping[str, Any] | str | None = None, **options: Any
) -> ControlledEnv:
    """A task under a control mode.

    Args:
        task: A built-in task, a Gymnasium id, `module:Id`, a dm_control `domain-task`, or a `RobotTask`.
        mode: A built-in mode, a control law of your own, or its name as `file.py:function`.
        gains: Numbers by name, or a config's section `gains`, or just its source. By default they are tuned now, which
            takes some seconds, or follow from the inertia of a `robot`.
        **options: `robot`, and the control settings of a variant, such as `limit`, `rate` and `centre`. All others
            are the task's `kwargs`.
    """
    robot = None
    # An environment of the user's may have an argument of its own with that name.
    if task_named(task).robot_task or (("robot" in options or isinstance(task, type)) and task_class(task)):
        if "robot" not in options:
            raise InputError(f"{task} needs a robot, as in robot='arm.xml'")
        robot = validated(RobotSettings, options.pop("robot"), "robot")
    law, definition = find_law(mode), task_named(task, robot)
    section = {"source": gains} if isinstance(gains, str) else dict(gains or {})
    is_section = bool(section) and section.keys() <= Gains.model_fields.keys() - set(law.gain_names)
    is_source = gains is None or isinstance(gains, str) or is_section
    defaults = default_variant(definition, law, str(section["source"]).lower() if "source" in section else None)
    given = {name: options.pop(name) for name in options.keys() & Control.model_fields.keys()}
    usual_gains = {"generations": GENERATIONS} | defaults.pop("gains")
    control = validated(Control, {**defaults, **given, "mode": mode}).resolved(law, definition)
    setup = Setup(Task(task, options, Replay(), robot), control)
    if is_source:
        wanted = validated(Gains, usual_gains | section, "gains")
        if law.gain_names:
            GAIN_SOURCES[wanted.source].check(task, str(mode))
        found = setup.find_gains(GainSettings(**wanted.model_dump(include=set(Gains.model_fields))))
        section = dict(scaled_gains({name: list(values) for name, values in found.items()}, wanted.scale))
    return ControlledEnv(setup.with_gains(section))
