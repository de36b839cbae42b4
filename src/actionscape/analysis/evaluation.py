"""How a policy does without exploration noise, on episodes that are the same for every policy of a task."""

from collections.abc import Callable

import numpy as np
from gymnasium import spaces

from actionscape.control.controller import Controller
from actionscape.control.env import action_bounds
from actionscape.errors import DivergedError, InputError
from actionscape.runtime.streams import draw_seed, stream
from actionscape.tasks.joints import JOINT, NO_BOUND, joint_limits
from actionscape.tasks.simulator import LONGEST_EPISODE

#: A joint counts as beyond its limit from this far on, in rad or m: MuJoCo's limits are soft.
SLACK = 0.01
ENDLESS = 10_000


def evaluate(controller: Controller, act: Callable[[np.ndarray], np.ndarray], episodes: int) -> dict[str, np.ndarray]:
    """Each measure for each episode; NaN where the task has no such thing. `act` takes and gives rows."""
    rng, copies = stream(0, "evaluation"), controller.simulator.copies
    waves = [
        _wave(controller, act, min(copies, episodes - first), draw_seed(rng)) for first in range(0, episodes, copies)
    ]
    return {name: np.concatenate([wave[name] for wave in waves]) for name in waves[0]}


def _wave(
    controller: Controller, act: Callable[[np.ndarray], np.ndarray], episodes: int, seed: int
) -> dict[str, np.ndarray]:
    simulator, space = controller.simulator, controller.action_space
    try:
        joints = simulator.joints()
    except InputError:
        joints = np.zeros(0, JOINT)
    torques, (low, high) = simulator.torques(), joint_limits(joints)
    limits = np.maximum(-torques.low, torques.high) if torques else np.zeros(0)
    simulator.glimpse = glimpse = np.full_like(simulator.state, np.nan)
    simulator.reset(seed, episodes)
    totals = {name: np.zeros(simulator.copies) for name in ("return", "effort", "jitter", "beyond_limits")}
    success, bounds = np.full(simulator.copies, np.nan), action_bounds(space)
    steps = np.zeros(simulator.copies, np.int64)
    # Without its noise, a policy may never meet the only end of a task that has no time limit.
    while (running := ~simulator.over).any() and (simulator.horizon < LONGEST_EPISODE or steps.max() < ENDLESS):
        steps += running
        actions = act(controller.observation).reshape(controller.action.shape)
        controller.action[:] = actions.clip(*bounds) if isinstance(space, spaces.Box) else actions
        before = simulator.state[:, joints["velocity"]]
        controller.step()
        positions, measures = simulator.state[:, joints["position"]], {"return": simulator.reward}
        if len(joints):
            measures["jitter"] = (((simulator.state[:, joints["velocity"]] - before) / simulator.timestep) ** 2).mean(
                axis=1
            )
            measures["beyond_limits"] = ((positions < low - SLACK) | (positions > high + SLACK)).any(axis=1)
        if torques and (limits < NO_BOUND).any():
            applied = (simulator.state if np.isnan(glimpse[0, 0]) else glimpse)[:, torques.columns].clip(
                torques.low, torques.high
            )
            measures["effort"] = ((applied / limits)[:, limits < NO_BOUND] ** 2).mean(axis=1)
        for name, total in totals.items():
            total[running] += measures[name][running] if name in measures else np.nan
        if (ended := running & simulator.over).any() and (succeeded := simulator.succeeded()) is not None:
            success[ended] = succeeded[ended]
    if simulator.diverged()[:episodes].any():
        raise DivergedError("the physics diverged in the evaluation")
    found = {name: total if name == "return" else total / np.maximum(steps, 1) for name, total in totals.items()}
    found |= {"jitter": np.sqrt(found["jitter"]), "success": success, "length": steps}
    return {name: values[:episodes].copy() for name, values in found.items()}
