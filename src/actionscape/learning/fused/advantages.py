"""Generalised advantage estimation. With λ = 1 it gives Monte-Carlo returns."""

import numpy as np

from actionscape.runtime.compiled import kernel


@kernel
def estimate_advantages(
    rewards: np.ndarray, values: np.ndarray, ends: np.ndarray, last_values: np.ndarray, gamma: float, gae_lambda: float
) -> np.ndarray:
    """Arrays are [step, copy]. `ends` marks the last step of each episode.

    As in SB3, the reward of a truncated episode's last step must already hold the discounted value of what
    would have followed.
    """
    advantages = np.empty_like(values)
    for copy in range(values.shape[1]):
        next_value, advantage = float(last_values[copy]), 0.0
        for step in range(len(values) - 1, -1, -1):
            if ends[step, copy]:
                next_value = advantage = 0.0
            error = rewards[step, copy] + gamma * next_value - values[step, copy]
            advantages[step, copy] = advantage = error + gamma * gae_lambda * advantage
            next_value = values[step, copy]
    return advantages
