"""Learners with one update an episode, from its Monte-Carlo returns."""

from typing import Any

from actionscape.errors import InputError
from actionscape.learning.ppo import PPO


class EpisodicPPO(PPO):
    """Clipped PPO on one whole episode at a time, with no bootstrap at the time limit.

    `max_episode_steps` must be at least the length of the longest episode. The other arguments are PPO's.
    """

    episodic = True
    bootstraps = False

    def __init__(self, policy: Any, env: Any, max_episode_steps: int = 1000, **kwargs: Any) -> None:
        super().__init__(policy, env, n_steps=max_episode_steps, batch_size=max_episode_steps, gae_lambda=1.0, **kwargs)

    def _setup_learn(self, *args: Any, **kwargs: Any) -> Any:
        if self.n_envs > 1:
            self._hand_over("several environments")
        return super()._setup_learn(*args, **kwargs)

    def _hand_over(self, obstacle: str) -> None:
        # Stock SB3 would train by another algorithm.
        raise InputError(f"{type(self).__name__} does not support {obstacle}")

    def train(self) -> None:
        assert self._last_episode_starts is not None
        if not self._last_episode_starts[0]:
            raise InputError(f"an episode is longer than max_episode_steps={self.n_steps}")
        super().train()


class VPG(EpisodicPPO):
    """REINFORCE with a learned baseline: one step along the gradient of log-likelihood times advantage."""

    vanilla = True

    def __init__(self, policy: Any, env: Any, max_episode_steps: int = 1000, **kwargs: Any) -> None:
        super().__init__(policy, env, max_episode_steps, n_epochs=1, **kwargs)
