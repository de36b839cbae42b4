"""Between SB3's objects and the plain arrays of the kernels."""

import math
from collections.abc import Iterable
from dataclasses import asdict
from itertools import accumulate
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize
from torch.nn.utils import vector_to_parameters

from actionscape.learning.fused.heads import standard_scaling
from actionscape.learning.fused.loss import Loss, Model, bind
from actionscape.learning.fused.network import Network
from actionscape.learning.fused.obstacles import ACTIVATIONS, policy_obstacle, sizes_of, weights_of
from actionscape.learning.fused.update import Adam
from actionscape.learning.normalizing import is_normalizing

NORMALIZE_SETTINGS = ("norm_obs", "norm_reward", "clip_obs", "clip_reward", "gamma", "epsilon")
MOMENTS = ("mean", "var", "count")


def network_of(model: PPO) -> Network:
    """For a model without a `policy_obstacle`."""
    extractor = model.policy.mlp_extractor
    stacks: list[list[Any]] = [list(extractor.policy_net), list(extractor.value_net)]
    actor, critic = (tuple(layer.out_features for layer in stack[::2]) for stack in stacks)
    activation = next((ACTIVATIONS[type(stack[1])] for stack in stacks if stack), "tanh")
    return Network(*sizes_of(model), actor, critic, activation)


def scaling_of(model: PPO) -> np.ndarray | None:
    """How the policy itself normalises observations, if it does."""
    extractor: Any = model.policy.features_extractor
    if not is_normalizing(extractor):
        return None
    return standard_scaling(extractor.mean.numpy(), extractor.var.numpy(), extractor.epsilon, extractor.clip_obs)


def loss_of(model: PPO) -> Loss:
    progress = model._current_progress_remaining
    clip_range, clip_range_vf = (
        math.inf if schedule is None else float(schedule(progress))  # type: ignore[operator]
        for schedule in (model.clip_range, model.clip_range_vf)
    )
    return Loss(
        clip_range,
        float(model.vf_coef),
        float(model.ent_coef),
        clip_range_vf,
        bool(model.normalize_advantage),
        getattr(model, "vanilla", False),
    )


def share_vector(tensors: list[torch.Tensor]) -> np.ndarray:
    """Move tensors into one flat array, so that torch and the kernels work on the same memory."""
    storage = tensors[0].untyped_storage()
    edges = list(accumulate((tensor.nbytes for tensor in tensors), initial=storage.data_ptr()))
    is_shared = [*map(torch.Tensor.data_ptr, tensors), edges[0] + storage.nbytes()] == edges
    if is_shared and all(map(torch.Tensor.is_contiguous, tensors)):
        return tensors[0].new_empty(0).set_(storage).numpy()
    flat = _joined(tensors)
    vector_to_parameters(flat, tensors)
    return flat.numpy()


def _joined(tensors: Iterable[torch.Tensor]) -> torch.Tensor:
    # torch's `parameters_to_vector` fails on a transposed weight.
    return torch.cat([tensor.detach().reshape(-1) for tensor in tensors])


def share_model(model: PPO) -> Model:
    return bind(network_of(model), share_vector(weights_of(model)))


def share_adam(model: PPO) -> Adam:
    """The optimiser's state and each `grad`, in shared memory but for the step count: see `store_adam_steps`."""
    optimiser, parameters = model.policy.optimizer, weights_of(model)
    # In the policy's order, whatever the optimiser's is.
    group, states = optimiser.param_groups[0], [optimiser.state[parameter] for parameter in parameters]
    for parameter, state in zip(parameters, states, strict=True):
        if not state:
            zeros = torch.zeros_like(parameter)
            state.update(step=torch.tensor(0.0), exp_avg=zeros, exp_avg_sq=zeros.clone())
        if parameter.grad is None:
            parameter.grad = torch.zeros_like(parameter)
    mean, square = (share_vector([state[key] for state in states]) for key in ("exp_avg", "exp_avg_sq"))
    applied = share_vector([parameter.grad for parameter in parameters])  # type: ignore[misc]
    numbers = map(float, (group["lr"], *group["betas"], group["eps"], model.max_grad_norm))
    return Adam(*numbers, mean, square, np.array([int(states[0]["step"])]), np.empty_like(mean), applied)  # type: ignore


def store_adam_steps(model: PPO, adam: Adam) -> None:
    optimiser = model.policy.optimizer
    for parameter in optimiser.param_groups[0]["params"]:
        optimiser.state[parameter]["step"].fill_(int(adam.steps[0]))


def gradient_steps(model: PPO) -> int:
    return next((int(state.get("step", 0)) for state in model.policy.optimizer.state.values()), 0)


def describe(model: PPO, normalize: VecNormalize | None) -> dict[str, Any]:
    """What stays the same throughout training. The network is left out if the kernels cannot compute it."""
    objective = loss_of(model)._asdict()
    del objective["clip_range"], objective["clip_range_vf"]
    settings = {name: getattr(normalize, name) for name in NORMALIZE_SETTINGS} if normalize else {}
    if is_normalizing(extractor := model.policy.features_extractor):
        settings |= {"norm_obs": True, "clip_obs": extractor.clip_obs, "epsilon": extractor.epsilon}
    return {
        "network": None if policy_obstacle(model) else asdict(network_of(model)),
        "objective": objective,
        "gamma": model.gamma,
        "gae_lambda": model.gae_lambda,
        "bootstraps": getattr(model, "bootstraps", True),
        "normalize": settings or None,
    }


def snapshot(model: PPO, normalize: VecNormalize | None) -> dict[str, Any]:
    """What changes during training."""
    objective = loss_of(model)
    checkpoint = {
        "step": model.num_timesteps,
        "parameters": _joined(model.policy.parameters()).cpu().numpy(),
        "clip_range": objective.clip_range,
        "clip_range_vf": objective.clip_range_vf,
    }
    sources: dict[str, Any] = {"return": normalize.ret_rms} if normalize else {}
    if is_normalizing(extractor := model.policy.features_extractor):
        sources["observation"] = SimpleNamespace(**{part: getattr(extractor, part).cpu().numpy() for part in MOMENTS})
    elif normalize and normalize.norm_obs:
        sources["observation"] = normalize.obs_rms
    for name, statistics in sources.items():
        checkpoint |= {f"{name}_{part}": np.copy(getattr(statistics, part)) for part in MOMENTS}
    return checkpoint
