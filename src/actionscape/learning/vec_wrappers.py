"""What the `VecEnv` wrappers around a model's environment did while it trained."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecCheckNan, VecEnvWrapper, VecMonitor, VecNormalize, VecVideoRecorder

from actionscape.errors import InputError
from actionscape.learning.fused.obstacles import own_method
from actionscape.learning.normalizing import is_normalizing

_STEP = ("reset", "step", "step_async", "step_wait")
_NORMALIZE = ("normalize_obs", "_normalize_obs", "normalize_reward")
#: These change no observation, action or reward.
_ONLOOKERS = (VecMonitor, VecCheckNan, VecVideoRecorder)


def note_reward_scaling(model: Any) -> None:
    """Keep `norm_reward` in the model and in what it saves. A later `learn` has another `start_time`."""
    if normalize := model.get_vec_normalize_env():
        model.norm_reward_since = [model.start_time, bool(normalize.norm_reward)]


def refuse_normalizing_twice(model: PPO, normalize: VecNormalize) -> None:
    if normalize.norm_obs and is_normalizing(model.policy.features_extractor):
        raise InputError("this model's policy normalises observations itself, so its VecNormalize needs norm_obs=False")


def as_in_training(model: PPO, given: VecNormalize | None, norm_reward: bool | None) -> VecNormalize | None:
    """A copy of the normaliser, with any switch that was turned off for evaluation on again."""
    for env in (model.get_env(), given):
        _refuse_other_wrappers(env)
    normalize = given or model.get_vec_normalize_env()
    # SB3 keeps this, also in a saved model, only if it trained under VecNormalize.
    was_normalized = model._last_original_obs is not None
    if normalize is None:
        if was_normalized or norm_reward or _noted(model):
            raise InputError("this model was trained with VecNormalize; pass that as normalize=")
        return None
    if was_normalized and model.num_timesteps and not any(_has_learned(normalize, n) for n in ("obs_rms", "ret_rms")):
        raise InputError("this VecNormalize has no statistics; pass the one that the model was trained with")
    refuse_normalizing_twice(model, normalize)
    normalizes_itself = is_normalizing(model.policy.features_extractor)
    # Statistics of observations are gathered only while they are used. Those of returns always are.
    norm_obs = normalize.norm_obs or (_has_learned(normalize, "obs_rms") and not normalizes_itself)
    norm_reward = _scaled_rewards(model, normalize) if norm_reward is None else norm_reward
    return _switched(normalize, norm_obs=norm_obs, norm_reward=norm_reward)


def _switched(normalize: VecNormalize, **switches: bool) -> VecNormalize:
    # `copy.copy` fails on one that was unpickled without an environment.
    twin = object.__new__(type(normalize))
    vars(twin).update(vars(normalize), **switches)
    return twin


def _scaled_rewards(model: PPO, normalize: VecNormalize) -> bool:
    if (noted := _noted(model)) is not None:
        return noted
    buffer, raw = model.rollout_buffer, normalize.old_reward
    if buffer.full and raw.shape == buffer.rewards[-1].shape:
        # Unless the normaliser has stepped since, its last rewards are those that the buffer got last.
        scaled = _switched(normalize, norm_reward=True).normalize_reward(raw)
        is_raw, is_scaled = (
            np.any((buffer.rewards[-1] == rewards) & (raw != 0) & (abs(rewards) != normalize.clip_reward))
            for rewards in (raw.astype(np.float32), scaled)
        )
        if is_raw != is_scaled:
            return bool(is_scaled)
    if normalize.norm_reward or not model.num_timesteps:
        return normalize.norm_reward
    raise InputError(
        "this VecNormalize has norm_reward=False, which may have been set for evaluation, and stock SB3 keeps no "
        "record; pass norm_reward=True or norm_reward=False, as it was in training"
    )


def _noted(model: PPO) -> bool | None:
    start, norm_reward = getattr(model, "norm_reward_since", (None, None))
    return norm_reward if start == model.start_time else None


def _has_learned(normalize: VecNormalize, name: str) -> bool:
    statistics = vars(normalize).get(name)
    return statistics is not None and bool(np.any(statistics.mean != 0) or np.any(statistics.var != 1))


def _refuse_other_wrappers(env: Any) -> None:
    wrappers = [wrapper for wrapper in _wrappers(env) if not _is_onlooker(wrapper)]
    for number, wrapper in enumerate(wrappers):
        if not isinstance(wrapper, VecNormalize) or own_method(wrapper, _STEP + _NORMALIZE):
            raise InputError(
                f"the analyses cannot honour {type(wrapper).__name__}; if a Gymnasium wrapper in env does the same, "
                "load the model and its VecNormalize without it"
            )
        if number:
            raise InputError("the analyses cannot honour a second VecNormalize")


def _is_onlooker(wrapper: VecEnvWrapper) -> bool:
    return isinstance(wrapper, _ONLOOKERS) and not own_method(wrapper, _STEP)


def _wrappers(env: Any) -> Iterator[VecEnvWrapper]:
    while isinstance(env, VecEnvWrapper):
        yield env
        env = env.venv
