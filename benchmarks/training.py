"""Training, beside stock SB3 and SBX."""

import time
from functools import cache
from typing import Any

import gymnasium
import numpy as np
import stable_baselines3
from stable_baselines3.common.env_util import make_vec_env

from actionscape import PPO, VPG, make_env
from actionscape.config.settings import Control, GainSettings
from actionscape.control.setup import Setup
from actionscape.learning.vec_env import BatchedEnv
from actionscape.papers.conditions import THREE_MODES
from actionscape.tasks.registry import Task
from benchmarks.timing import Work, heading, in_turns, median, row, spread

TARGETS = {"pendulum": 25, "reacher": 14, "reacher-easy": 25, "finger-spin": 20, "cheetah-run": 20, "walker-walk": 8}


@cache
def gains_for(task: str, mode: str) -> Any:
    return Setup(Task(task), Control(mode=mode)).find_gains(GainSettings(source="tuned", generations=5))


def learning(model: Any, steps: int) -> Work:
    def work() -> int:
        before = model.num_timesteps
        model.learn(steps, reset_num_timesteps=False)
        return model.num_timesteps - before

    return work


def upstream(task: str) -> gymnasium.Env:
    env = Task(task).upstream()
    return (
        gymnasium.wrappers.FlattenObservation(env) if isinstance(env.observation_space, gymnasium.spaces.Dict) else env
    )


@cache
def training_costs(task: str, repeats: int) -> dict[str, np.ndarray]:
    """The peers train under torque control on the upstream environment, which is their cheapest case."""
    import sbx

    ours = {mode: PPO("MlpPolicy", make_env(task, mode, gains_for(task, mode)), seed=0) for mode in THREE_MODES}
    sampling_only = stable_baselines3.PPO("MlpPolicy", upstream(task), seed=0, device="cpu")
    sampling_only.train = lambda: None
    return in_turns(
        repeats,
        sb3=learning(stable_baselines3.PPO("MlpPolicy", upstream(task), seed=0, device="cpu"), 4096),
        sb3_sampling=learning(sampling_only, 2048),
        sbx=learning(sbx.PPO("MlpPolicy", upstream(task), seed=0), 4096),
        **{mode: learning(model, 20_480) for mode, model in ours.items()},
    )


def against_peers(repeats: int) -> None:
    columns = ("ours, µs", "SB3, µs", "SBX, µs", "× SB3", "target", "× SBX (target 5)")
    heading("PPO with SB3's defaults", "task", "mode", *columns)
    for task, target in TARGETS.items():
        costs = training_costs(task, repeats)
        for mode in THREE_MODES:
            ratios = spread(costs["sb3"] / costs[mode], target), target, spread(costs["sbx"] / costs[mode], 5)
            row(task, mode, *(median(costs[name]) for name in (mode, "sb3", "sbx")), *ratios)


def on_upstream_environments(repeats: int) -> None:
    """The environment is the `VecEnv` that both learners are given."""
    heading("Time outside an upstream environment", "task", "copies", "ours, µs", "SB3, µs", "ours / SB3 (target 0.1)")
    for task in ("Hopper-v5", "CartPole-v1"):
        for copies in (1, 8):
            inside: dict[str, list[float]] = {"ours": [], "sb3": []}
            learners = {"ours": PPO, "sb3": stable_baselines3.PPO}
            works = {name: _timing_the_env(learner, task, copies, inside[name]) for name, learner in learners.items()}
            ours, sb3 = (total - inside[name][1:] for name, total in in_turns(repeats, **works).items())
            row(task, copies, median(ours), median(sb3), spread(ours / sb3, most=0.1))


def _timing_the_env(learner: type, task: str, copies: int, microseconds: list[float]) -> Work:
    env, spent = make_vec_env(task, copies), [0.0]
    step = env.step

    def timed_step(actions: np.ndarray) -> Any:
        start = time.perf_counter()
        result = step(actions)
        spent[0] += time.perf_counter() - start
        return result

    env.step = timed_step
    learn = learning(learner("MlpPolicy", env, seed=0, device="cpu"), 4096)

    def work() -> float:
        spent[0] = 0.0
        steps = learn()
        microseconds.append(1e6 * spent[0] / steps)
        return steps

    return work


LARGE_BATCHES = "reacher, 50 copies, batches of 100,000"


@cache
def other_costs(repeats: int) -> dict[str, dict[str, np.ndarray]]:
    def own_law(target_position: Any, position: Any, velocity: Any, kp: Any, kd: Any) -> Any:
        return kp * np.tanh(target_position - position) - kd * velocity

    wide = {"policy_kwargs": {"net_arch": [256, 256]}}
    gains = gains_for("cheetah-run", "position")
    large = BatchedEnv(make_env("reacher").setup, 50), make_vec_env(lambda: upstream("reacher"), 50)
    cases = {
        "cheetah-run, 256-256": (make_env("cheetah-run"), upstream("cheetah-run"), wide),
        "cheetah-run, an own control law": (make_env("cheetah-run", own_law, gains), upstream("cheetah-run"), {}),
        LARGE_BATCHES: (*large, {"n_steps": 2000, "batch_size": 100_000}),
    }
    return {
        name: in_turns(
            repeats,
            ours=learning(PPO("MlpPolicy", ours, seed=0, **settings), 10_240),
            sb3=learning(stable_baselines3.PPO("MlpPolicy", theirs, seed=0, device="cpu", **settings), 2048),
        )
        for name, (ours, theirs, settings) in cases.items()
    }


def other_settings(repeats: int) -> None:
    heading("Other settings", "training", "ours, µs", "SB3, µs", "× SB3")
    for name, costs in other_costs(repeats).items():
        row(name, median(costs["ours"]), median(costs["sb3"]), spread(costs["sb3"] / costs["ours"]))
    for task, horizon in (("cartpole", 200), ("cheetah-run", 1000)):
        model = VPG("MlpPolicy", make_env(task, "native"), horizon, seed=0, learning_rate=0.01)
        cost = median(in_turns(repeats, ours=learning(model, 30_000))["ours"])
        length = np.mean([episode["l"] for episode in model.ep_info_buffer])
        row(f"{task}, VPG, an update every {length:.0f} steps", cost, "–", "–")
