"""Observation statistics as part of a policy, which then acts on raw observations wherever it is taken."""

import sys
from typing import Any

import cloudpickle
import torch
from gymnasium import spaces
from stable_baselines3.common.torch_layers import FlattenExtractor

# So that a saved model loads without this package. Import nothing from it here.
cloudpickle.register_pickle_by_value(sys.modules[__name__])


class NormalizingExtractor(FlattenExtractor):
    """`VecNormalize`'s formula, with statistics that `state_dict` and `save` keep."""

    mean: torch.Tensor
    var: torch.Tensor
    count: torch.Tensor

    def __init__(self, observation_space: spaces.Space, clip_obs: float, epsilon: float) -> None:
        super().__init__(observation_space)
        self.clip_obs, self.epsilon = clip_obs, epsilon
        self.register_buffer("mean", torch.zeros(self.features_dim, dtype=torch.float64))
        self.register_buffer("var", torch.ones_like(self.mean))
        self.register_buffer("count", torch.zeros((), dtype=torch.float64))

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        scores = (self.flatten(observations) - self.mean) / (self.var + self.epsilon).sqrt()
        return scores.clamp(-self.clip_obs, self.clip_obs).float()


def is_normalizing(module: Any) -> bool:
    """By name, because a model saved by another process brings its own copy of the class."""
    return type(module).__name__ == NormalizingExtractor.__name__ and type(module).__module__ == __name__
