"""Gymnasium's normalising wrappers, whose statistics live in one copy of the environment and in no checkpoint."""

from collections.abc import Collection, Iterator
from typing import Any

import gymnasium
from gymnasium.wrappers import NormalizeObservation, NormalizeReward

from actionscape.errors import InputError

#: Each with the attribute that holds its statistics.
NORMALIZERS: dict[type[gymnasium.Wrapper], str] = {NormalizeObservation: "obs_rms", NormalizeReward: "return_rms"}


def has_wrapper(env: gymnasium.Env, kind: type) -> bool:
    return any(isinstance(wrapper, kind) for wrapper in _wrappers(env))


def refuse_moving_statistics(env: gymnasium.Env, kinds: Collection[type] = NORMALIZERS) -> None:
    """Each new copy would start from nothing, and so show the policy other numbers than training did."""
    for wrapper in _wrappers(env):
        for kind in kinds:
            if isinstance(wrapper, kind) and wrapper.update_running_mean:  # type: ignore[attr-defined]
                raise InputError(
                    f"{kind.__name__} learns statistics that no model stores. In a config, drop the wrapper and set "
                    f"training: {{normalize: true}}; for a trained model, give the wrapper the trained "
                    f"{NORMALIZERS[kind]} and set update_running_mean = False"
                )


def _wrappers(env: Any) -> Iterator[gymnasium.Wrapper]:
    while env is not None:
        if isinstance(env, gymnasium.Wrapper):
            yield env
            env = env.env
        else:
            # An environment from `make_env` holds its task's own in the simulator.
            env = getattr(getattr(env, "simulator", None), "envs", [None])[0]
