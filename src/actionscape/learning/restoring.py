"""From a checkpoint to an SB3 model that acts as it did then, on its own environment or on any other copy."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import torch
from gymnasium.wrappers import NormalizeObservation
from stable_baselines3 import PPO
from stable_baselines3.common.running_mean_std import RunningMeanStd
from stable_baselines3.common.vec_env import VecNormalize
from torch.nn.utils import vector_to_parameters

from actionscape.config.training import Training
from actionscape.control.setup import Setup
from actionscape.errors import InputError
from actionscape.learning.building import ingredients
from actionscape.learning.fused.sb3_bridge import MOMENTS
from actionscape.learning.gym_wrappers import refuse_moving_statistics
from actionscape.learning.normalizing import NormalizingExtractor, is_normalizing
from actionscape.learning.vec_wrappers import note_reward_scaling, refuse_normalizing_twice


def restore_model(setup: Setup, training: Training, seed: int, checkpoint: Mapping[str, Any]) -> PPO:
    """The statistics of observations go into the policy. Those of returns stay in a frozen `VecNormalize`."""
    learner, env, arguments = ingredients(setup, training, seed)
    for copy in getattr(env.unwrapped, "envs", [])[:1]:
        refuse_moving_statistics(copy, [NormalizeObservation])
    if isinstance(env, VecNormalize):
        learner = _resuming(learner)
        if env.norm_obs:
            arguments["policy_kwargs"] |= {
                "features_extractor_class": NormalizingExtractor,
                "features_extractor_kwargs": {"clip_obs": env.clip_obs, "epsilon": env.epsilon},
            }
        env.training = env.norm_obs = False
        for part in MOMENTS:
            setattr(env.ret_rms, part, checkpoint[f"return_{part}"])
    model = learner("MlpPolicy", env, **arguments)
    vector_to_parameters(torch.tensor(checkpoint["parameters"]), model.policy.parameters())
    model.num_timesteps = int(checkpoint["step"])
    if is_normalizing(model.policy.features_extractor):
        _set_statistics(model, {part: checkpoint[f"observation_{part}"] for part in MOMENTS})
    note_reward_scaling(model)
    return model


@cache
def _resuming(learner: Any) -> Any:
    class Resuming(learner):
        """Moves the statistics on while it learns, and only then."""

        def learn(self, *args: Any, **kwargs: Any) -> Any:
            if not (normalize := self.get_vec_normalize_env()):
                return super().learn(*args, **kwargs)
            refuse_normalizing_twice(self, normalize)
            was_training, normalize.training = normalize.training, True
            try:
                return super().learn(*args, **kwargs)
            finally:
                normalize.training = was_training

        def train(self) -> None:
            super().train()
            # After the update, which must see the observations as the rollout did.
            if is_normalizing(extractor := self.policy.features_extractor):
                statistics, buffer = RunningMeanStd(), self.rollout_buffer
                vars(statistics).update({part: getattr(extractor, part).cpu().numpy() for part in MOMENTS})
                seen = buffer.observations.reshape(-1, extractor.features_dim)[: buffer.size() * buffer.n_envs]
                statistics.update(seen.astype(float))
                _set_statistics(self, vars(statistics))

    Resuming.__name__ = Resuming.__qualname__ = learner.__name__
    return Resuming


def _set_statistics(model: Any, moments: Mapping[str, Any]) -> None:
    model.policy.features_extractor.load_state_dict({part: torch.tensor(moments[part]) for part in MOMENTS})
    normalize = model.get_vec_normalize_env()
    if normalize and not normalize.norm_obs:
        # Where SB3's users look for them.
        normalize.obs_rms = RunningMeanStd()
        vars(normalize.obs_rms).update(moments, mean=moments["mean"].view(_SubtractedMean))


class _SubtractedMean(np.ndarray):
    """Copying statistics to an evaluation environment is SB3's habit, and would here normalise twice."""

    def __rsub__(self, observations: Any) -> Any:
        raise InputError(
            "a policy from load_policy normalises observations itself: give it raw ones, "
            "and give any VecNormalize around it norm_obs=False"
        )

    def __reduce__(self) -> Any:
        # A saved VecNormalize loads without this package.
        return np.asarray(self).__reduce__()
