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

#: Numbers in an observation and an action, and bytes of one copy's model.
Sizes = tuple[int, int, int]
_BUILT_IN_SIZES = (24, 6, 0)
_EPISODE = 1000
#: With Snakemake's own process, and with the kernels still to compile.
_LIBRARIES_MB = {"runs": 1500, "landscapes": 1000, "gradients": 1000}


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
        overhead = 400 if _is_stock(training) else 60 if training["normalize"] else 5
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


def memory_mb(stage: str, settings: dict[str, Any], sizes: Sizes | None, attempt: int) -> int:
    """The libraries, and a quarter more than what grows with the job. `benchmarks/memory.py` checks it."""
    observations, actions, model = sizes or _BUILT_IN_SIZES
    training = settings["training"]
    network = 4 * _weights(training, observations, actions)
    # A sample is held about three times over while it is gathered.
    sample = 12 * (observations + 3 * actions + 12)
    stored = training["checkpoints"] + 1
    if stage == "runs":
        rollout = training["envs"] * training["ppo"].get("n_steps", _EPISODE)
        # Episodes and checkpoints are kept until the end, and copied for writing.
        grows = (10 + 3 * stored) * network + 2 * rollout * sample + 1.5 * training.get("steps", 0)
        grows += training["envs"] * (15e6 + model)
        # Torch keeps every layer's output and gradient for a whole batch.
        widths = sum(map(sum, training["ppo"]["policy_kwargs"]["net_arch"].values()))
        grows += 12 * widths * min(training["ppo"].get("batch_size", 0), rollout) * _is_stock(training)
    elif stage == "landscapes":
        budget = settings["landscape"]
        # The return surface runs as many points at once as there are copies for their episodes.
        together = min(budget["grid"] ** 2, 8 if sizes else 256 // max(2, budget["samples"] // _EPISODE))
        grows = (16 + stored + 3 * max(together, 1) * budget["with_return"]) * network + 8 * model
        grows += 2 * max(min(budget["loss_samples"], 200_000), 16 * _EPISODE) * sample + 1000 * budget["grid"] ** 2
    else:
        budget = settings["gradients"]
        # A gradient for each chunk of the reference, in double precision, and a copy of them all.
        chunks = min(max(budget["samples"] // 100_000, 16 if budget["samples"] < 150_000 else 32), 128)
        held = min(budget["samples"], 150_000) + 1.2 * budget["minibatches"] * budget["batch_size"] + 32 * _EPISODE
        grows = (20 + stored + 4 * chunks + 2 * budget["lines"]) * network + 2 * held * sample + 8 * model
    return attempt * math.ceil(_LIBRARIES_MB[stage] + 1.25 * grows / 1e6)


def _is_stock(training: dict[str, Any]) -> bool:
    ppo, policy = training["ppo"], training["ppo"]["policy_kwargs"]
    is_covered = policy["optimizer_class"] == "Adam" and policy["activation_fn"] in ("Tanh", "ReLU")
    return training["engine"] == "sb3" or ppo["use_sde"] or not is_covered


def _weights(training: dict[str, Any], observations: int = 20, actions: int = 4) -> int:
    layers = training["ppo"]["policy_kwargs"]["net_arch"].values()
    return sum(fan_in * fan_out for hidden in layers for fan_in, fan_out in pairwise([observations, *hidden, actions]))
