"""A trained agent as plain arrays and numbers, which the analyses use without torch."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from actionscape.learning.fused.heads import no_scaling, standard_scaling
from actionscape.learning.fused.loss import Loss
from actionscape.learning.fused.network import Network
from actionscape.learning.objective import Objective
from actionscape.learning.policy import Policy


@dataclass(frozen=True)
class Agent:
    policy: Policy
    objective: Objective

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
        loss, gamma = Loss(**description["objective"], **clip_ranges), float(description["gamma"])
        return cls(
            Policy(network, np.array(checkpoint["parameters"], np.float32), observation_scaling, gamma),
            Objective(loss, float(description["gae_lambda"]), description["bootstraps"], reward_scaling),
        )
