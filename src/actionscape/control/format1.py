"""Whether the first release drove a task as today's code does."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces

from actionscape.catalog import TASKS
from actionscape.control.controller import TORQUE, Controller, JointController
from actionscape.control.env import action_bounds
from actionscape.control.setup import Setup
from actionscape.errors import InputError
from actionscape.tasks.copying import have_same_model
from actionscape.tasks.entropy import fixed_entropy
from actionscape.tasks.joints import NO_BOUND
from actionscape.tasks.registry import Task

STEPS = 20


def format_1_difference(setup: Setup, with_behaviour: bool = False) -> str | None:
    """Why a result of format 1 for this setup is not what today's code would make, if so.

    `with_behaviour` asks about a gradient analysis, which also measures effort and saturation.
    """
    if setup.control.centre is not None:
        return "it was made with centre: middle"
    if setup.task.name in TASKS:
        return None

    def trial(format_1: bool, seed: int) -> Controller:
        task = Task(setup.task.name, setup.task.kwargs, partial(fixed_entropy, seed), format_1=format_1)
        return replace(setup, task=task).trial()

    try:
        return _difference(trial(True, 0), trial(False, 0), trial(False, 1), with_behaviour)
    # The first release lost hold of a physics that was compiled anew.
    except (InputError, ReferenceError) as cause:
        return str(cause)


def _difference(then: Controller, now: Controller, rebuilt: Controller, with_behaviour: bool) -> str | None:
    """`rebuilt` is `now`, built with other entropy."""
    is_same_model = have_same_model(now.simulator.upstream, rebuilt.simulator.upstream)
    if then.action_space != now.action_space:
        return f"its actions ignored the start of {then.action_space}"
    today = _episode(now)
    if not (is_same_model and np.array_equal(today, _episode(rebuilt), equal_nan=True)):
        return "the task is randomised when built, and was another one in each job"
    if isinstance(then, JointController) and isinstance(now, JointController):
        if any((then.joints[bound] != now.joints[bound]).any() for bound in ("min_control", "max_control")):
            return "the motors' limits were taken to be the bounds of the action space"
        if now.target_kind != TORQUE and not _have_same_rig(then, now):
            return "the task was taken to write its action to ctrl unchanged, for as many substeps as it states"
    if not np.array_equal(today, _episode(then), equal_nan=True):
        return "the law did not reach the simulation as it should: rate: physics was off, or the state was stale"
    if with_behaviour and not _actions_are_torques(now):
        return "effort and saturation were those of the actions, which are not its torques"
    return None


def _episode(controller: Controller) -> np.ndarray:
    """The observations and rewards of some steps."""
    simulator, space, seen = controller.simulator, controller.action_space, []
    space.seed(0)
    with fixed_entropy():
        simulator.reset(0)
        for step in range(STEPS):
            # Small ones too, under which a law does not saturate.
            size = 0.1 if isinstance(space, spaces.Box) and step % 2 else 1
            drawn = np.clip(np.ravel(space.sample()), -1e3, 1e3) * size
            controller.action[0] = drawn.clip(*action_bounds(space))
            running = controller.step()
            seen += [*simulator.observation[0], simulator.reward[0]]
            if not running:
                simulator.reset(step + 1)
    return np.array(seen)


def _have_same_rig(then: JointController, now: JointController) -> bool:
    old, new = rigs = list[Any](one.simulator.rig(1) for one in (then, now))
    gains = [rig.batch.model.actuator_gainprm for rig in rigs]
    return (
        old.timestep == new.timestep
        and np.array_equal(old.joints()["control"], new.joints()["control"])
        and np.array_equal(*gains)
    )


def _actions_are_torques(now: Controller) -> bool:
    space, torques = now.simulator.action_space, now.simulator.torques()
    if not isinstance(space, spaces.Box):
        return True
    if torques is None or (np.maximum(-torques.low, torques.high) >= NO_BOUND).any():
        return False
    is_control = np.shares_memory(now.simulator.state[:, torques.columns[0]], now.simulator.control)
    return is_control and np.array_equal([torques.low, torques.high], [space.low.ravel(), space.high.ravel()])
