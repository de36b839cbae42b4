"""Between SB3's objects and the plain arrays of the kernels."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3 import PPO
from stable_baselines3.common.buffers import RolloutBuffer
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import FlattenExtractor
from stable_baselines3.common.vec_env import VecNormalize
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from actionscape.learning.loss import Objective
from actionscape.learning.network import Network
from actionscape.learning.update import Adam

_ACTIVATIONS = {torch.nn.Tanh: "tanh", torch.nn.ReLU: "relu"}
NORMALIZE_SETTINGS = ("norm_obs", "norm_reward", "clip_obs", "clip_reward", "gamma", "epsilon")


def policy_obstacle(model: PPO) -> str | None:
    """The setting, if any, for which the kernels cannot compute this model's policy and loss."""
    policy, observations = model.policy, model.observation_space
    obstacles = {
        f"the policy class {type(policy).__name__}": type(policy) is not ActorCriticPolicy,
        "use_sde": model.use_sde,
        f"activation_fn={policy.activation_fn.__name__}": policy.activation_fn not in _ACTIVATIONS,
        "features_extractor_class": type(policy.features_extractor) is not FlattenExtractor,
        "rollout_buffer_class": type(model.rollout_buffer) is not RolloutBuffer,
        f"the action space {model.action_space}": not isinstance(model.action_space, spaces.Box | spaces.Discrete),
        f"the observation space {observations}": not isinstance(observations, spaces.Box)
        or (observations.dtype == np.uint8 and len(observations.shape) > 1),
    }
    return next((name for name, applies in obstacles.items() if applies), None)


def training_obstacle(model: PPO) -> str | None:
    """The setting, if any, for which stock SB3 must train this model."""
    optimiser = model.policy.optimizer
    group = optimiser.param_groups[0]
    obstacles = {
        f"device={model.device}": model.device.type != "cpu",
        f"optimizer_class={type(optimiser).__name__}": type(optimiser) is not torch.optim.Adam,
        "several groups of parameters": len(optimiser.param_groups) > 1,
        "frozen parameters": not all(parameter.requires_grad for parameter in group["params"]),
        **{name: group.get(name) for name in ("weight_decay", "amsgrad", "maximize")},
    }
    return policy_obstacle(model) or next((name for name, applies in obstacles.items() if applies), None)


def network_of(model: PPO) -> Network:
    policy = model.policy
    actor, critic = (
        tuple(layer.out_features for layer in layers if isinstance(layer, torch.nn.Linear))
        for layers in (policy.mlp_extractor.policy_net, policy.mlp_extractor.value_net)
    )
    discrete = isinstance(model.action_space, spaces.Discrete)
    outputs = int(policy.action_net.out_features)  # type: ignore[arg-type]
    return Network(int(policy.features_dim), outputs, discrete, actor, critic, _ACTIVATIONS[policy.activation_fn])


def objective_of(model: PPO) -> Objective:
    progress = model._current_progress_remaining
    clip_range, clip_range_vf = (
        math.inf if schedule is None else float(schedule(progress))  # type: ignore[operator]
        for schedule in (model.clip_range, model.clip_range_vf)
    )
    return Objective(
        clip_range,
        float(model.vf_coef),
        float(model.ent_coef),
        clip_range_vf,
        bool(model.normalize_advantage),
        getattr(model, "vanilla", False),
    )


def share_vector(tensors: list[torch.Tensor]) -> np.ndarray:
    """Move tensors into one flat array, so that torch and the kernels work on the same memory."""
    flat = parameters_to_vector(tensors).detach()
    vector_to_parameters(flat, tensors)
    return flat.numpy()


def share_adam(model: PPO) -> Adam:
    """The optimiser's state, in shared memory but for its step count: see `store_adam_steps`."""
    optimiser = model.policy.optimizer
    group = optimiser.param_groups[0]
    states = [optimiser.state[parameter] for parameter in group["params"]]
    for parameter, state in zip(group["params"], states, strict=True):
        if not state:
            zeros = torch.zeros_like(parameter)
            state.update(step=torch.tensor(0.0), exp_avg=zeros, exp_avg_sq=zeros.clone())
    mean, square = (share_vector([state[key] for state in states]) for key in ("exp_avg", "exp_avg_sq"))
    numbers = map(float, (group["lr"], *group["betas"], group["eps"], model.max_grad_norm))
    return Adam(*numbers, mean, square, np.array([gradient_steps(model)]), np.empty_like(mean))  # type: ignore


def store_adam_steps(model: PPO, adam: Adam) -> None:
    for state in model.policy.optimizer.state.values():
        state["step"].fill_(int(adam.steps[0]))


def gradient_steps(model: PPO) -> int:
    return next((int(state.get("step", 0)) for state in model.policy.optimizer.state.values()), 0)


def describe(model: PPO, normalize: VecNormalize | None) -> dict[str, Any]:
    """What stays the same throughout training. The network is left out if the kernels cannot compute it."""
    objective = objective_of(model)._asdict()
    del objective["clip_range"], objective["clip_range_vf"]
    return {
        "network": None if policy_obstacle(model) else asdict(network_of(model)),
        "objective": objective,
        "gamma": model.gamma,
        "gae_lambda": model.gae_lambda,
        "bootstraps": getattr(model, "bootstraps", True),
        "normalize": normalize and {name: getattr(normalize, name) for name in NORMALIZE_SETTINGS},
    }


def snapshot(model: PPO, normalize: VecNormalize | None) -> dict[str, Any]:
    """What changes during training."""
    objective = objective_of(model)
    checkpoint = {
        "step": model.num_timesteps,
        "parameters": parameters_to_vector(model.policy.parameters()).detach().cpu().numpy(),
        "clip_range": objective.clip_range,
        "clip_range_vf": objective.clip_range_vf,
    }
    for name, statistics in _running_statistics(normalize).items():
        checkpoint |= {f"{name}_{part}": np.copy(getattr(statistics, part)) for part in ("mean", "var", "count")}
    return checkpoint


def restore(model: PPO, normalize: VecNormalize | None, checkpoint: dict[str, Any]) -> None:
    vector_to_parameters(torch.tensor(checkpoint["parameters"]), model.policy.parameters())
    model.num_timesteps = int(checkpoint["step"])
    for name, statistics in _running_statistics(normalize).items():
        for part in ("mean", "var", "count"):
            setattr(statistics, part, checkpoint[f"{name}_{part}"])


def _running_statistics(normalize: VecNormalize | None) -> dict[str, Any]:
    if normalize is None:
        return {}
    return {"return": normalize.ret_rms} | ({"observation": normalize.obs_rms} if normalize.norm_obs else {})
