"""From names to a controlled environment."""

from collections.abc import Callable, Mapping
from typing import Any

from actionscape.catalog import GAIN_SOURCES
from actionscape.config.fields import validated
from actionscape.config.settings import Control, GainSettings
from actionscape.control.env import ControlledEnv
from actionscape.control.own_law import find_law
from actionscape.control.setup import Setup
from actionscape.errors import InputError, unknown
from actionscape.tasks.entropy import Replay
from actionscape.tasks.registry import Task

GENERATIONS = 40


def make_env(
    task: str, mode: str | Callable[..., Any] = "torque", gains: Mapping[str, Any] | str = "tuned", **options: Any
) -> ControlledEnv:
    """A task under a control mode.

    Args:
        task: A built-in task, a Gymnasium id, `module:Id`, or a dm_control `domain-task`.
        mode: A built-in mode, a control law of your own, or its name as `file.py:function`.
        gains: Numbers by name, or a source as in a config. `"tuned"` tunes them now, which takes some seconds.
        **options: The control settings of a variant, such as `limit`, `rate` and `centre`. All others are for
            `gymnasium.make`.
    """
    given = {name: options.pop(name) for name in options.keys() & Control.model_fields.keys()}
    control = validated(Control, {**given, "mode": mode}).resolved(find_law(mode), task)
    setup = Setup(Task(task, options, Replay()), control)
    if isinstance(gains, str):
        if gains not in GAIN_SOURCES:
            raise InputError(f"gains: {unknown('source', gains, GAIN_SOURCES)}, or give numbers by name")
        if setup.law.gain_names:
            GAIN_SOURCES[gains].check(task, str(mode))
        gains = setup.find_gains(GainSettings(source=gains, generations=GENERATIONS))
    return ControlledEnv(setup.with_gains(gains))
