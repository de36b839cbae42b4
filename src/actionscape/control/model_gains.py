"""Gains that follow from the robot's model: those of its own servos, and those for its inertia."""

from __future__ import annotations

import math
from typing import Any

from actionscape.control.gains import GainSource
from actionscape.errors import InputError
from actionscape.runtime.deferred import deferred

with deferred():
    import numpy as np

    from actionscape.config.settings import GainSettings
    from actionscape.control.setup import Setup
    from actionscape.tasks import anatomy

#: The error, in rad, at which the law overcomes a joint's dry friction.
FRICTION_ERROR = 0.05
#: The share of a floating robot that one leg carries.
STANCE = 0.25


def _robot(setup: Setup, source: str) -> Any:
    if not set(setup.law.gain_names) <= {"kp", "kd"}:
        raise InputError(f"gains from {source} are kp and kd; tune those of mode {setup.law.name}, or give them")
    simulator = setup.task.simulator(1)
    try:
        return simulator.robot()
    except InputError as cause:
        raise InputError(f"gains from {source} cannot be had: {cause}") from None


def _of_the_model(setup: Setup, *_: object) -> dict[str, list[float]]:
    robot = _robot(setup, "the model")
    if setup.law.gain_size or robot.own_gains is None or np.isnan(robot.own_gains).any():
        lacking = (
            "this mode's gains are not the joints'" if setup.law.gain_size else "not every joint has a position servo"
        )
        raise InputError(f"the model has no gains to take, because {lacking}; use gains: {{source: inertia}}")
    if "kp" not in setup.law.gain_names and not robot.own_gains[1].all():
        raise InputError(
            "a servo of the model has no kd, so velocity control would do nothing; use gains: {source: inertia}"
        )
    gains = dict(zip(("kp", "kd"), robot.own_gains.tolist(), strict=True))
    return {name: gains[name] for name in setup.law.gain_names}


def _for_the_inertia(setup: Setup, wanted: GainSettings, *_: object) -> dict[str, list[float]]:
    omega, ratio = 2 * math.pi * (wanted.frequency or 0), wanted.damping_ratio or 0
    robot = _robot(setup, "the inertia")
    if setup.law.gain_size:
        # Such a law multiplies by the inertia itself.
        return {"kp": [omega**2], "kd": [2 * ratio * omega]}
    model, joints = robot.model, robot.joint_ids
    dofs, inertia = model.jnt_dofadr[joints], anatomy.loads(model, joints, robot.rest)[0]
    carried = STANCE * anatomy.carried_mass(model, joints) * anatomy.levers(model, joints, robot.rest) ** 2
    resisted = np.maximum(omega * model.dof_damping[dofs], model.dof_frictionloss[dofs] / FRICTION_ERROR)
    kp = np.maximum(omega**2 * np.maximum(inertia, carried), resisted)
    # A leg is damped for its swing, which a kd for the whole body would make far too slow.
    gains = (
        {"kp": kp, "kd": 2 * ratio * np.sqrt(kp * inertia)}
        if "kp" in setup.law.gain_names
        else {"kd": 2 * ratio * kp / omega}
    )
    return {
        name: [float(f"{gain:.3g}") for gain in gains[name] / np.abs(robot.strength)] for name in setup.law.gain_names
    }


MODEL = GainSource("model", _of_the_model, reads_model=True)
INERTIA = GainSource("inertia", _for_the_inertia, ("frequency", "damping_ratio"), reads_model=True)
