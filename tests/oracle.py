"""What stock SB3 and torch's autograd compute, for comparison."""

import numpy as np
import stable_baselines3
import torch
from stable_baselines3.common.logger import Logger
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from actionscape.learning.agent import Agent
from actionscape.learning.fused import sb3_bridge


def stock_model(env, **settings):
    """With weights far enough from their start that no term of the loss vanishes."""
    model = stable_baselines3.PPO("MlpPolicy", env, seed=1, device="cpu", **settings)
    model.set_logger(Logger(None, []))
    set_weights(model, weights(model) + 0.05 * np.random.default_rng(0).standard_normal(len(weights(model))))
    return model


def weights(model):
    return parameters_to_vector(model.policy.parameters()).detach().numpy().copy()


def set_weights(model, vector):
    vector_to_parameters(torch.tensor(vector, dtype=torch.float32), model.policy.parameters())


def agent_of(model):
    normalize = model.get_vec_normalize_env()
    return Agent.from_checkpoint(sb3_bridge.describe(model, normalize), sb3_bridge.snapshot(model, normalize))


def torch_loss(model, samples, indices=slice(None), vanilla=False):
    """The terms of the loss, from SB3's own networks and distributions."""
    observations, actions, old_log_probability, old_values, advantages, returns = (
        torch.tensor(array[indices]) for array in samples
    )
    if not model.action_space.shape:
        actions = actions.long().flatten()
    values, log_probability, entropy = model.policy.evaluate_actions(observations, actions)
    values = values.flatten()
    if model.normalize_advantage:
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)
    ratio, clip = (log_probability - old_log_probability).exp(), model.clip_range(1)
    clipped = torch.minimum(ratio * advantages, ratio.clamp(1 - clip, 1 + clip) * advantages)
    policy = -(log_probability * advantages if vanilla else clipped).mean()
    if model.clip_range_vf:
        values = old_values + (values - old_values).clamp(-model.clip_range_vf(1), model.clip_range_vf(1))
    value = ((values - returns) ** 2).mean()
    return {"total": policy + model.vf_coef * value - model.ent_coef * entropy.mean(), "policy": policy, "value": value}


def torch_gradient(term, parameters):
    gradients = torch.autograd.grad(term, list(parameters), retain_graph=True)
    return torch.cat([gradient.flatten() for gradient in gradients]).numpy()
