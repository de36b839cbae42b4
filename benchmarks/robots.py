"""Training on the tasks for any robot, beside MuJoCo's bare physics."""

from pathlib import Path

import numpy as np
from mujoco.batch import Batch
from stable_baselines3.common.logger import Logger

from actionscape.config.overlays import layered_config
from actionscape.config.resolving import resolve
from actionscape.control.setup import Setup
from actionscape.learning.building import build_model
from benchmarks.timing import Work, heading, in_turns, median, row

REPOSITORY = Path(__file__).parents[1]
CASES = {
    ("reach", "arm"): ("torque", "position", "delta_target", "hand_ik", "hand_impedance"),
    ("walk", "quadruped"): ("position",),
}
STEPS = 20_480


def _bare_physics(setup: Setup) -> Work:
    """From the same starts, under the controls of an untrained policy."""
    controller, rng, controls = setup.controller(32), np.random.default_rng(0), []
    simulator = controller.simulator
    simulator.reset(0, 32)
    starts = simulator.state.copy()
    for _ in range(simulator.horizon):
        controller.action[:] = rng.normal(0, 0.6, controller.action.shape)
        controller.step()
        controls.append(simulator.batch.ctrl.copy())
    batch, substeps = Batch(simulator.batch.model, 32, 1), simulator.robot().substeps

    def work() -> int:
        batch.state[:] = starts
        for batch.ctrl in controls:
            batch.step(None, substeps)
        return 32 * len(controls)

    return work


def training(repeats: int) -> None:
    heading("Training on the example robots, µs a step", "task", "mode", "ours", "bare physics")
    for (task, robot), modes in CASES.items():
        entry = {"task": task, "robot": str(REPOSITORY / f"examples/any_robot/{robot}.xml"), "modes": list(modes)}
        for condition in resolve(layered_config(REPOSITORY / "config.yaml", {"compare": [entry]}))[1]:
            setup = Setup.of(condition.settings)
            setup = setup.with_gains(setup.find_gains(condition.settings.gains))
            model = build_model(setup, condition.training, 0)
            model.set_logger(Logger(None, []))
            contenders = {"ours": lambda model=model: model.learn(STEPS) and STEPS, "bare": _bare_physics(setup)}
            row(task, condition.label, *map(median, in_turns(repeats, **contenders).values()))
