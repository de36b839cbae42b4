"""The analyses and gain tuning, beside the bare physics and EnvPool."""

from functools import cache

import numpy as np

from actionscape import PPO, gradient_quality, landscape, make_env
from actionscape.api.analyses import _prepare
from actionscape.config.settings import Control
from actionscape.control.setup import Setup
from actionscape.control.tuning import tune_gains
from actionscape.learning.agent import Agent
from actionscape.learning.sampling import Sampler
from actionscape.papers.conditions import PAPER_MODES
from actionscape.tasks.registry import Task
from benchmarks.timing import Work, heading, in_turns, median, row, spread
from benchmarks.training import gains_for

#: EnvPool's name for each task, and the least ratio of our rate to its own.
ENVPOOL = {
    "pendulum": ("Pendulum-v1", 3),
    "reacher": ("Reacher-v5", 1),
    "reacher-easy": ("ReacherEasy-v1", 1.3),
    "finger-spin": ("FingerSpin-v1", 1.3),
    "cheetah-run": ("CheetahRun-v1", 1.3),
    "walker-walk": ("WalkerWalk-v1", 1.3),
}


def _trained(task: str) -> PPO:
    return PPO("MlpPolicy", make_env(task, "position", gains_for(task, "position")), seed=0).learn(20_000)


def _recorded(sampler: Sampler, agent: Agent) -> np.ndarray:
    """The controls [step, copy, motor] of a full wave of episodes, which leaves the sampler at their starts."""
    simulator, controls = sampler.simulator, []
    step = simulator.step
    simulator.step = lambda each_substep=None: (controls.append(simulator.control.copy()), step(each_substep))[1]
    sampler.discounted_returns(agent.policy, agent.policy.parameters[None], simulator.copies, seed=0)
    del simulator.step
    return np.array(controls)


def _bare_physics(sampler: Sampler, controls: np.ndarray) -> Work:
    """`mujoco.batch` alone, from the same starts and under the same controls, with no outputs bound."""
    from mujoco.batch import Batch

    ours = sampler.simulator
    ours.reset(0, ours.copies)
    starts, batch = ours.state.copy(), Batch(ours.batch.model, ours.copies, 1, ours.batch.persistent)
    ctrl, substeps, stage = batch.bind("ctrl"), ours._handle.substeps, ours._stage

    def work() -> int:
        for _ in range(_waves(controls)):
            batch.state[:] = starts
            for control in controls:
                ctrl[:] = control
                batch.step(None, substeps, stage)
        return _waves(controls) * controls[..., 0].size

    return work


def _waves(controls: np.ndarray) -> int:
    return max(1, 30_000 // controls[..., 0].size)


def _envpool(task: str, controls: np.ndarray) -> Work:
    import envpool

    pool = envpool.make_gymnasium(ENVPOOL[task][0], num_envs=controls.shape[1], num_threads=1)
    controls = controls.astype(pool.action_space.dtype)
    pool.reset()

    def work() -> int:
        for _ in range(_waves(controls)):
            for control in controls:
                pool.step(control)
        return _waves(controls) * controls[..., 0].size

    return work


@cache
def analysis_costs(task: str, repeats: int) -> dict[str, np.ndarray]:
    model = _trained(task)
    sampler, agent = _prepare(model, None, None)
    controls = _recorded(sampler, agent)

    def return_surface() -> int:
        # Every grid point has the same starts, so drawing them, in the warm-up here, does not count.
        for _ in range(_waves(controls)):
            sampler.discounted_returns(agent.policy, agent.policy.parameters[None], sampler.simulator.copies, seed=0)
        return _waves(controls) * controls[..., 0].size

    contenders = {"landscape": return_surface, "envpool": _envpool(task, controls)}
    if task != "pendulum":
        contenders["bare"] = _bare_physics(sampler, controls)
    costs = in_turns(repeats, **contenders)

    def quality() -> int:
        found = gradient_quality(model, samples=200_000 if task == "walker-walk" else 1_000_000, progress=False)
        return found["samples"][0] + 32_000

    def loss_surface() -> int:
        landscape(model, grid=31, samples=4000, with_return=False, progress=False)
        return 31 * 31 * 4000

    gradient_quality(model, samples=1, progress=False)
    return {"bare": np.zeros(repeats)} | costs | in_turns(repeats, False, gradients=quality, loss=loss_surface)


def analyses(repeats: int) -> None:
    costs = {task: analysis_costs(task, repeats) for task in PAPER_MODES}
    columns = ("ours, µs", "bare physics, µs", "over 1.1 × bare, µs (target 0.5)", "EnvPool, µs", "× EnvPool", "target")
    heading("Landscape sampling, with policy and position control", "task", *columns, "× EnvPool at bare physics")
    for task, cost in costs.items():
        ours, target = cost["landscape"], ENVPOOL[task][1]
        peer = median(cost["envpool"]), spread(cost["envpool"] / ours, target), target
        limit = median(cost["envpool"] / cost["bare"]) if cost["bare"].any() else "–"
        row(task, median(ours), median(cost["bare"]), spread(ours - 1.1 * cost["bare"], most=0.5), *peer, limit)
    heading("Gradient quality, everything included", "task", "ours, µs a sample", "over 1.1 × bare, µs (target 1.5)")
    for task, cost in costs.items():
        row(task, median(cost["gradients"]), spread(cost["gradients"] - 1.1 * cost["bare"], most=1.5))


def small_inputs(repeats: int) -> None:
    model = _trained("cheetah-run")
    calls = {
        "`landscape(model, grid=5, samples=2000)`": lambda: landscape(model, grid=5, samples=2000, progress=False),
        "`gradient_quality(model, samples=20_000)`": lambda: gradient_quality(model, samples=20_000, progress=False),
    }
    heading("The Python functions on a small input (cheetah-run)", "call", "seconds")
    for name, call in calls.items():
        row(name, spread(in_turns(repeats, call=lambda call=call: call() and 1e6)["call"]))


def tuning(repeats: int) -> None:
    heading("Gain tuning, seconds (target 20)", "task", "position", "velocity")
    for task in PAPER_MODES:
        simulator = Task(task).simulator(1)
        works = {
            mode: lambda setup=Setup(Task(task), Control(mode=mode)), on=simulator: tune_gains(on, setup, 40) and 1e6  # noqa: B008
            for mode in ("position", "velocity")
        }
        row(task, *(spread(seconds, most=20) for seconds in in_turns(min(repeats, 2), False, **works).values()))
