"""Rough costs of jobs, for splitting them and for what they ask of a cluster. No result depends on these."""

import math
from itertools import pairwise
from typing import Any

#: Microseconds of one core for a step of the physics, resets included.
_STEP = {
    "pendulum": 0.3,
    "reacher": 13,
    "joint-reacher": 13,
    "reacher-easy": 2.5,
    "finger-spin": 6,
    "cheetah-run": 6,
    "walker-walk": 47,
    "cartpole": 8,
    "acrobot": 20,
}
_UNKNOWN_STEP = 150
_START_UP_SECONDS = 30


def seconds(stage: str, settings: dict[str, Any]) -> float:
    step = _STEP.get(settings["task"]["name"], _UNKNOWN_STEP) * (1.5 if settings["control"]["rate"] == "physics" else 1)
    if stage == "gains":
        return 60 + settings["gains"].get("generations", 0) * step / 50
    training = settings["training"]
    # One sample through both networks.
    forward = 0.05 + _weights(training) / 70_000
    if stage == "runs":
        steps = training.get("steps") or 1000 * training["episodes"]
        ppo = training["ppo"]
        is_stock = training["engine"] == "sb3" or ppo["use_sde"] or ppo["policy_kwargs"]["optimizer_class"] != "Adam"
        is_stock |= ppo["policy_kwargs"]["activation_fn"] not in ("Tanh", "ReLU")
        overhead = 400 if is_stock else 60 if training["normalize"] else 5
        microseconds = steps * (step + overhead + 3 * forward * ppo.get("n_epochs", 1))
    elif stage == "landscapes":
        budget = settings["landscape"]
        microseconds = budget["grid"] ** 2 * (budget["samples"] * (step + forward) + budget["loss_samples"] * forward)
    else:
        budget = settings["gradients"]
        microseconds = (budget["checkpoints"] + 1) * (budget["samples"] + 50_000) * (step + 6 * forward)
    return microseconds / 1e6


def parts(stage: str, settings: dict[str, Any], max_minutes: float) -> int:
    """A landscape splits between grid points, and a gradient analysis between checkpoints."""
    units = settings["landscape"]["grid"] ** 2 if stage == "landscapes" else settings["gradients"]["checkpoints"] + 1
    units_per_part = max(1, int(60 * max_minutes / (seconds(stage, settings) / units)))
    return math.ceil(units / units_per_part)


def runtime_minutes(estimated_seconds: float, attempt: int) -> int:
    """Three times the estimate, for slower nodes, and as much again at each retry."""
    return math.ceil(attempt * 3 * (estimated_seconds + _START_UP_SECONDS) / 60) + 5


def memory_mb(stage: str, settings: dict[str, Any], attempt: int) -> int:
    megabytes = 1500.0
    if stage == "runs":
        training = settings["training"]
        rollout = training["envs"] * training["ppo"].get("n_steps", 1000)
        megabytes += 15 * training["envs"]
        # Episodes are kept until the end, and copied once for writing.
        megabytes += (
            2000 * rollout + 1.5 * training.get("steps", 0) + 12 * _weights(training) * training["checkpoints"]
        ) / 1e6
    return attempt * math.ceil(megabytes)


def _weights(training: dict[str, Any]) -> int:
    layers = training["ppo"]["policy_kwargs"]["net_arch"].values()
    return sum(fan_in * fan_out for hidden in layers for fan_in, fan_out in pairwise([20, *hidden, 4]))
