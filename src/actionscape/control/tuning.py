"""Gain tuning: the gains with which a law tracks its targets best on a rig."""

from dataclasses import dataclass

import numpy as np

from actionscape.control.controller import POSITION, VELOCITY, Controller, JointController
from actionscape.control.gains import checked_gains
from actionscape.control.laws.torque import Torque
from actionscape.control.setup import Setup
from actionscape.runtime.progress import progress_bar
from actionscape.runtime.streams import stream
from actionscape.tasks.joints import NO_BOUND, joint_limits
from actionscape.tasks.simulator import Simulator

#: log10 of the smallest and the largest gain searched.
BOUNDS = (-4.0, 3.0)
POSE_SECONDS = 1.0
NEAR_REST = 0.3
VELOCITY_STEPS = 6
#: What a tenfold larger gain must save of the error. Without it, a flat objective lets the result wander.
COST_PER_DECADE = 0.005
REPORTING_TRIALS = 256
SCAN_CANDIDATES = 128


@dataclass(frozen=True)
class Tracking:
    """What candidates did on a bench. Arrays are [step, candidate, trial, joint]."""

    #: Target minus position, or target minus velocity.
    error: np.ndarray
    saturated: np.ndarray
    diverged: np.ndarray

    def mean_error(self) -> np.ndarray:
        """[candidate, joint]. An unstable candidate gets a huge, finite error."""
        error = np.nan_to_num(np.abs(self.error).mean(axis=(0, 2)), nan=1e9, posinf=1e9)
        return np.where(self.diverged.any(axis=1, keepdims=True), 1e9, error)


class Bench:
    """Runs a population of gains through the same starts and targets."""

    def __init__(self, simulator: Simulator, setup: Setup, candidates: int, trials: int, purpose: str) -> None:
        setup = setup.for_rig()
        self.law = setup.law
        self.rig = simulator.rig(candidates * trials)
        any_gains = dict.fromkeys(self.law.gain_names, 1.0)
        self.controller: JointController = setup.with_gains(any_gains).attach(self.rig)
        self.candidates, self.trials = candidates, trials
        joints, reach = self.controller.joints, self.controller.action_range[:, 1]
        joints = _near_rest(joints) if setup.task.robot else joints
        start, goal = stream(0, purpose).uniform(-1, 1, (2, trials, len(joints)))
        # Clear of the limits, whose soft contact would hold a joint for it.
        self.starts = joints["centre"] + 0.9 * joints["half_range"] * start
        self.steps = _trial_steps(self.law, self.rig)
        if self.law.target_kind == VELOCITY:
            self.starts = (self.starts + joints["centre"]) / 2
            self.targets = self._reachable_velocities(goal)
        elif self.law.target_kind == POSITION:
            # The poses that actions can ask for and the joint can take.
            centre, half = self.controller.action_range[:, 0], joints["half_range"]
            middle = np.where(joints["limited"], joints["centre"], centre)
            low, high = (np.clip(centre - middle + side * reach, -half, half) for side in (-1, 1))
            self.targets = middle + (high + low) / 2 + 0.9 * ((high - low) / 2) * goal
        else:
            inside = joints["half_range"] * np.array([[-0.95], [0.95]]) + joints["centre"]
            self.targets = np.clip(self.starts + reach * goal, *inside)

    def run(self, gains: np.ndarray) -> Tracking:
        """`gains` is [candidate, name, joint]."""
        controller, joints = self.controller, self.controller.joints
        self._restart()
        controller.use_gains(np.repeat(gains, self.trials, axis=0).swapaxes(0, 1))
        controller.target[...] = np.tile(self.targets, (self.candidates, 1))
        error, control = np.empty((2, self.steps, *controller.target.shape))
        for step in range(self.steps):
            controller.track()
            target, position, velocity = controller.read()
            error[step] = target - (velocity if self.law.target_kind == VELOCITY else position)
            control[step] = self.rig.applied()
        saturated = (control <= joints["min_control"]) | (control >= joints["max_control"])
        shape = (self.steps, self.candidates, self.trials, -1)
        return Tracking(error.reshape(shape), saturated.reshape(shape), self.rig.diverged().reshape(shape[1:3]))

    def initial_error(self) -> np.ndarray:
        """[trial, joint]"""
        self._restart()
        self.controller.target[: self.trials] = self.targets
        target, position, velocity = self.controller.read()[:, : self.trials]
        return target - (velocity if self.law.target_kind == VELOCITY else position)

    def _restart(self) -> None:
        self.rig.reset(0, repeats=self.rig.copies)
        self.rig.place(np.tile(self.starts, (self.candidates, 1)))
        self.controller.reset(np.arange(self.rig.copies))

    def _reachable_velocities(self, effort: np.ndarray) -> np.ndarray:
        """What a constant torque reaches in half the steps, if the joint has room to keep it up."""
        joints = self.controller.joints
        self.controller.use_gains(np.zeros_like(self.controller.gains))
        self._restart()
        middle, reach = Torque.span(joints)
        is_bounded = reach < NO_BOUND / 2
        self.rig.state[: self.trials, joints["control"]] = (middle + reach * effort) * is_bounded
        for _ in range(self.steps // 2):
            self.rig.step()
        room = np.where(joints["wraps"], np.inf, joints["half_range"] / 2 / (self.steps * self.rig.timestep))
        top = np.minimum(room, self.controller.action_range[:, 1])
        reached = np.clip(self.rig.state[: self.trials, joints["velocity"]], -top, top)
        return np.where(is_bounded, reached, top * effort)


def _near_rest(joints: np.ndarray) -> np.ndarray:
    """A robot works around its rest pose. Steps across whole ranges would only show its torque limits."""
    low, high = (np.clip(joints["rest"] + side * NEAR_REST, *joint_limits(joints)) for side in (-1, 1))
    near = joints.copy()
    near["centre"], near["half_range"], near["limited"] = (high + low) / 2, (high - low) / 2, True
    return near


def _trial_steps(law: type[Controller], simulator: Simulator) -> int:
    return VELOCITY_STEPS if law.target_kind == VELOCITY else round(POSE_SECONDS / simulator.timestep)


def tune_gains(simulator: Simulator, setup: Setup, generations: int, progress: bool = False) -> dict[str, list[float]]:
    """Per-joint gains that minimise the mean absolute tracking error."""
    from cmaes import CMA

    law, joints = setup.for_rig().law, len(simulator.joints())
    shape = (len(law.gain_names), joints)
    population = 8 + len(law.gain_names) * joints
    # Short trials of small robots are cheap, and each says little: run more of them.
    trials = max(8, 3000 // (_trial_steps(law, simulator) * joints**2))
    bench = Bench(simulator, setup, population, trials, "tuning")
    rng = stream(0, "gain search")
    scans = -(-SCAN_CANDIDATES // population)
    bar = progress_bar(scans + generations, "tuning", "generation", progress)

    def cost(log_gains: np.ndarray) -> np.ndarray:
        """[candidate, joint]"""
        bar.update()
        return bench.run(10.0**log_gains).mean_error() * (1 + COST_PER_DECADE * log_gains.mean(axis=1))

    # Errors say nothing of where to go when gains are far off, so first scan the whole range with gains
    # that all joints share. Each joint starts from the candidate that suited it.
    scanned = rng.uniform(*BOUNDS, (scans * population, shape[0], 1)).repeat(joints, axis=2)
    scan_costs = np.concatenate([cost(batch) for batch in np.split(scanned, scans)])
    start = scanned[scan_costs.argmin(axis=0), :, 0].T

    # CMA-ES needs two dimensions: a single gain gets a second that nothing reads.
    mean = np.resize(start, max(start.size, 2))
    optimiser = CMA(mean, 0.25, np.tile(BOUNDS, (len(mean), 1)), seed=0, population_size=population)
    best, lowest = start, np.inf
    for _ in range(generations):
        points = [optimiser.ask() for _ in range(population)]
        candidates = np.array(points)[:, : start.size].reshape(-1, *shape)
        costs = cost(candidates).mean(axis=1)
        optimiser.tell(list(zip(points, costs, strict=True)))
        if costs.min() < lowest:
            best, lowest = candidates[costs.argmin()], costs.min()
    bar.close()
    return {name: [float(f"{gain:.4g}") for gain in row] for name, row in zip(law.gain_names, 10.0**best, strict=True)}


def assess_gains(simulator: Simulator, setup: Setup) -> dict:
    """Tracking error, saturation and the typical step response, on targets that the tuner never sees."""
    bench = Bench(simulator, setup, 1, REPORTING_TRIALS, "reporting")
    gains = np.array(checked_gains(setup.gains, bench.law.gain_names, len(bench.controller.joints), bench.law.name))
    tracking = bench.run(gains[None])
    initial = bench.initial_error()
    # The least-squares share of the initial error that is gone, so that tiny steps do not dominate.
    remaining = (tracking.error[:, 0] * initial).sum(axis=1) / (initial**2).sum(axis=0)
    response = np.vstack([np.zeros(len(gains.T)), 1 - remaining])
    return {
        "error": float(tracking.mean_error().mean()),
        "saturation": float(tracking.saturated.mean()),
        "step_response": {"timestep": float(bench.rig.timestep), "joints": response.T.round(4).tolist()},
    }


def scaled_gains(gains: dict[str, list[float]], stiffness: float) -> dict[str, list[float]]:
    """Stiffer or softer gains. Beside kp, kd grows by the root, which keeps the damping ratio."""
    factors = {name: stiffness**0.5 if name == "kd" and "kp" in gains else stiffness for name in gains}
    return {name: [factors[name] * gain for gain in row] for name, row in gains.items()}
