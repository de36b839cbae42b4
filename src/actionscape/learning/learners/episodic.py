"""The learners that update once an episode, from its Monte-Carlo returns."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from actionscape.config.ppo import Schedule
from actionscape.errors import InputError
from actionscape.learning.learners.ppo import PPO, check_section, sb3_arguments
from actionscape.runtime.deferred import deferred

with deferred():
    from actionscape.config.training import Training
    from actionscape.learning import episodic


def _build(training: Training, horizon: int) -> tuple[Any, dict[str, Any]]:
    # SB3 refuses a rollout of one step.
    arguments = sb3_arguments(training.ppo) | {"max_episode_steps": max(horizon, 2)}
    return episodic.VPG if training.algorithm == "vpg" else episodic.EpisodicPPO, arguments


def _check(training: Training) -> None:
    if training.envs > 1:
        raise InputError(f"{training.algorithm} learns from one episode at a time, so training.envs must be 1")
    if training.episodes and any(isinstance(value, Schedule) for _, value in training.ppo):
        raise InputError("training: a schedule needs a budget of steps, not of episodes")
    check_section(training)


# An episode is both the rollout and the batch, and stock SB3 has no such learner.
EPISODIC_PPO = replace(
    PPO, name="episodic_ppo", build=_build, check=_check, unused=("engine", "n_steps", "batch_size", "gae_lambda")
)
VPG = replace(EPISODIC_PPO, name="vpg", unused=(*EPISODIC_PPO.unused, "n_epochs"))
