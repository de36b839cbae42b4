"""From names to a controlled environment, with its gains tuned, published or given."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from actionscape.catalog import TASKS, check_mode, default_centre
from actionscape.control.controller import Control, Controller
from actionscape.control.env import ControlledEnv, Setup
from actionscape.control.laws import TORQUE, Centre, find_law
from actionscape.control.tuning import tune_gains
from actionscape.errors import InputError
from actionscape.papers.published import published_gains
from actionscape.tasks.entropy import Replay, fixed_entropy
from actionscape.tasks.registry import Task


def make_env(
    task: str,
    mode: str | Callable[..., np.ndarray] = "torque",
    gains: Mapping[str, Any] | str = "tuned",
    *,
    limit: float | None = None,
    rate: str = "policy",
    centre: Centre | None = None,
    **kwargs: Any,
) -> ControlledEnv:
    """A task under a control mode.

    Args:
        task: A built-in task, a Gymnasium id, `module:Id`, or a dm_control `domain-task`.
        mode: A built-in mode, a control law of your own, or its name as `file.py:function`.
        gains: Numbers by name, `"published"`, or `"tuned"`, which tunes them now and takes some seconds.
        limit: How far an action of 1 moves the target, in place of the mode's default.
        rate: `"physics"` evaluates the law at each step of the physics.
        centre: The position target of action 0: `"rest"`, `"middle"` or numbers. By default the middle of each
            joint's range on the built-in tasks, and the rest pose on all others.
        **kwargs: For `gymnasium.make`.
    """
    if isinstance(mode, str):
        check_mode(task, mode)
    centre = default_centre(task) if centre is None else centre
    setup = Setup(Task(task, kwargs, Replay()), Control(mode, {}, limit, rate, centre))
    return ControlledEnv(setup.with_gains(resolve_gains(setup, gains)))


def resolve_gains(setup: Setup, gains: Mapping[str, Any] | str, **tuning: Any) -> Mapping[str, Any]:
    if not isinstance(gains, str):
        return gains
    if gains not in ("tuned", "published"):
        raise InputError(f"gains must be 'tuned', 'published' or numbers by name, not {gains!r}")
    if not gain_names(setup.control):
        return {}
    if gains == "published":
        return published_gains(str(setup.task.name), str(setup.control.mode))
    return tune_gains(trial_controller(setup).simulator, setup.control, **tuning)


def gain_names(control: Control) -> tuple[str, ...]:
    return () if control.mode == "native" else find_law(control.mode).gain_names


def trial_controller(setup: Setup) -> Controller:
    """Raises an `InputError` unless the mode can drive the task. Gains still to be tuned count as 1."""
    names = gain_names(setup.control)
    if names and not setup.control.gains:
        if find_law(setup.control.mode).target == TORQUE:
            raise InputError("a law with a torque target has nothing to track, so give its gains as numbers")
        setup = setup.with_gains(dict.fromkeys(names, 1.0))
    controller = setup.controller(1)
    if setup.task.entropy is fixed_entropy and setup.task.name not in TASKS:
        from actionscape.tasks.copying import have_same_model

        if not have_same_model(controller.simulator.upstream, setup.task.undrawn().upstream()):
            raise InputError(
                "each copy of it is built with another model; draw it from self.np_random, or give it a fixed seed"
            )
    return controller


def format_1_difference(setup: Setup, with_behaviour: bool = False) -> str | None:
    """Why a result of format 1 for this setup is not what today's code would make, if so.

    `with_behaviour` asks about a gradient analysis, which also measures effort and saturation.
    """
    from actionscape.control.format1 import difference

    if setup.control.centre != "middle":
        return "it was made with centre: middle"
    if setup.task.name in TASKS:
        return None

    def trial(format_1: bool, seed: int) -> Controller:
        task = Task(setup.task.name, setup.task.kwargs, partial(fixed_entropy, seed), format_1)
        return trial_controller(replace(setup, task=task))

    try:
        return difference(trial(True, 0), trial(False, 0), trial(False, 1), with_behaviour)
    # The first release lost hold of a physics that was compiled anew.
    except (InputError, ReferenceError) as cause:
        return str(cause)
