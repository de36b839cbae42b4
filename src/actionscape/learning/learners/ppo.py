"""PPO, on the kernels or as SB3 ships it."""

from __future__ import annotations

import math
from typing import Any

from actionscape.config.ppo import Ppo, Schedule
from actionscape.errors import InputError
from actionscape.learning.fused.coverage import uncovered_policy, uncovered_update
from actionscape.learning.learners.definition import Learner
from actionscape.runtime.deferred import deferred

with deferred():
    import stable_baselines3
    import torch
    from stable_baselines3.common.utils import LinearSchedule

    from actionscape.config.training import Training
    from actionscape.learning import ppo
    from actionscape.learning.fused import sb3_bridge


def sb3_arguments(settings: Ppo) -> dict[str, Any]:
    """YAML has names and numbers where SB3 wants classes and functions."""
    arguments, policy = settings.model_dump(exclude_unset=True), settings.policy_kwargs
    for name, value in settings:
        if isinstance(value, Schedule):
            arguments[name] = LinearSchedule(value.start, value.end, end_fraction=1.0)
    arguments["policy_kwargs"] = policy.model_dump(exclude_none=True) | {
        "activation_fn": getattr(torch.nn, policy.activation_fn),
        "optimizer_class": getattr(torch.optim, policy.optimizer_class),
    }
    return arguments | {"max_grad_norm": settings.max_grad_norm or math.inf}


def _build(training: Training, horizon: int) -> tuple[Any, dict[str, Any]]:
    return ppo.PPO if training.engine == "fused" else stable_baselines3.PPO, sb3_arguments(training.ppo)


def _describe(model: Any) -> dict[str, Any]:
    return sb3_bridge.describe(model, model.get_vec_normalize_env())


def _snapshot(model: Any) -> dict[str, Any]:
    return sb3_bridge.snapshot(model, model.get_vec_normalize_env())


def check_section(training: Training) -> None:
    if training.ppo.policy_kwargs.squash_output and not training.ppo.use_sde:
        raise InputError("training.ppo: squash_output needs use_sde")
    if training.envs * training.ppo.n_steps > 10**7:
        raise InputError("training: a rollout, envs times n_steps, may hold at most 10,000,000 samples")


def _check(training: Training) -> None:
    if training.episodes:
        raise InputError("training.episodes is a budget for vpg and episodic_ppo; give ppo its steps")
    check_section(training)


def _obstacle(training: Training) -> str | None:
    policy = training.ppo.policy_kwargs
    return uncovered_policy(training.ppo.use_sde, policy.squash_output, policy.activation_fn)


def is_stock(training: Training) -> bool:
    policy = training.ppo.policy_kwargs
    update = uncovered_update(policy.optimizer_class, dict(policy.optimizer_kwargs or ()))
    return training.engine == "sb3" or bool(_obstacle(training) or update)


def _microseconds(training: Training) -> float:
    overhead = 400 if is_stock(training) else 60 if training.normalize else 5
    return overhead + 3 * training.ppo.policy_kwargs.microseconds * training.ppo.n_epochs


PPO = Learner("ppo", Ppo, _build, _describe, _snapshot, _check, _obstacle, _microseconds)
