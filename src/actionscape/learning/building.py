"""From a job's training settings to an SB3 model."""

import copy
import math
from collections.abc import Mapping
from typing import Any

import stable_baselines3
import torch
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.utils import LinearSchedule
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecNormalize

from actionscape.control.env import ControlledEnv, Setup
from actionscape.learning.episodic import VPG, EpisodicPPO
from actionscape.learning.ppo import PPO
from actionscape.learning.vec_env import BatchedEnv
from actionscape.tasks.batched import BatchedSimulator


def build_model(setup: Setup, training: Mapping[str, Any], seed: int) -> stable_baselines3.PPO:
    learner, env, arguments = ingredients(setup, training, seed)
    return learner("MlpPolicy", env, **arguments)


def ingredients(setup: Setup, training: Mapping[str, Any], seed: int) -> tuple[Any, VecEnv, dict[str, Any]]:
    """The learner's class, its environment and its other arguments."""
    first, copies = ControlledEnv(setup), training["envs"]
    env: VecEnv
    if copies > 1 and isinstance(first.simulator, BatchedSimulator):
        env = BatchedEnv(setup, copies)
    else:
        env = DummyVecEnv([lambda: Monitor(first), *[lambda: Monitor(ControlledEnv(setup))] * (copies - 1)])
    arguments = _sb3_arguments({**training["ppo"], "seed": seed, "device": "cpu"})
    if training["normalize"]:
        env = VecNormalize(env, gamma=arguments["gamma"], **training["normalize"])
    if training["algorithm"] == "ppo":
        return PPO if training["engine"] == "fused" else stable_baselines3.PPO, env, arguments
    # SB3 refuses a rollout of one step.
    arguments["max_episode_steps"] = max(first.simulator.horizon, 2)
    return VPG if training["algorithm"] == "vpg" else EpisodicPPO, env, arguments


def _sb3_arguments(settings: Mapping[str, Any]) -> dict[str, Any]:
    """YAML has names and numbers where SB3 wants classes and functions."""
    arguments = copy.deepcopy(dict(settings))
    for name in ("learning_rate", "clip_range", "clip_range_vf"):
        if isinstance(arguments[name], dict):
            arguments[name] = LinearSchedule(**arguments[name], end_fraction=1.0)
    arguments["max_grad_norm"] = arguments["max_grad_norm"] or math.inf
    policy = arguments["policy_kwargs"]
    policy["activation_fn"] = getattr(torch.nn, policy["activation_fn"])
    policy["optimizer_class"] = getattr(torch.optim, policy["optimizer_class"])
    return arguments
