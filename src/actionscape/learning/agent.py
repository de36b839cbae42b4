"""A trained agent as plain arrays and numbers, which the analyses use without torch."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from actionscape.learning.fused.heads import no_scaling, standard_scaling
from actionscape.learning.fused.loss import Objective
from actionscape.learning.fused.network import Network


@dataclass(frozen=True)
class Agent:
    network: Network
    parameters: np.ndarray
    objective: Objective
    gamma: float
    gae_lambda: float
    #: Whether the critic stands in for what would have followed a time limit.
    bootstraps: bool
    #: As `policy.no_scaling` describes it.
    observation_scaling: np.ndarray
    #: The factor and the bound with which the learner saw rewards.
    reward_scaling: tuple[float, float]

    @classmethod
    def from_checkpoint(cls, description: Mapping[str, Any], checkpoint: Mapping[str, np.ndarray]) -> "Agent":
        """From what `sb3_bridge.describe` and `sb3_bridge.snapshot` return, or a run file holds."""
        shape: dict[str, Any] = {
            key: tuple(v) if isinstance(v, list) else v for key, v in description["network"].items()
        }
        network = Network(**shape)
        observation_scaling, reward_scaling = no_scaling(network.observations), (1.0, math.inf)
        normalize = description["normalize"] or {}
        if normalize.get("norm_obs"):
            moments = checkpoint["observation_mean"], checkpoint["observation_var"]
            observation_scaling = standard_scaling(*moments, normalize["epsilon"], normalize["clip_obs"])
        if normalize.get("norm_reward"):
            reward_scaling = (1 / math.sqrt(checkpoint["return_var"] + normalize["epsilon"]), normalize["clip_reward"])
        # The clip ranges may follow a schedule, so they belong to the checkpoint.
        clip_ranges: dict[str, Any] = {name: float(checkpoint[name]) for name in ("clip_range", "clip_range_vf")}
        return cls(
            network,
            np.array(checkpoint["parameters"], np.float32),
            Objective(**description["objective"], **clip_ranges),
            float(description["gamma"]),
            float(description["gae_lambda"]),
            description["bootstraps"],
            observation_scaling,
            reward_scaling,
        )
