"""What PPO and VPG minimise: the samples that they learn from, the named terms of the loss, and its gradient."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from actionscape.errors import DivergedError
from actionscape.learning.fused import heads
from actionscape.learning.fused.advantages import estimate_advantages
from actionscape.learning.fused.loss import POLICY, TOTAL, VALUE, Loss, Samples, bind, evaluate, pooled_scaling
from actionscape.learning.fused.network import aligned_zeros, transpose_weights
from actionscape.learning.policy import Played, Policy


@dataclass(frozen=True)
class Objective:
    #: Where each term stands among the statistics that `at` returns.
    terms: ClassVar[dict[str, int]] = {"total": TOTAL, "policy": POLICY, "value": VALUE}

    loss: Loss
    gae_lambda: float
    #: Whether the critic stands in for what would have followed a time limit.
    bootstraps: bool
    #: The factor and the bound with which the learner saw rewards.
    reward_scaling: tuple[float, float]

    def samples(self, policy: Policy, played: Played) -> Samples:
        model, (factor, bound) = bind(policy.network, policy.parameters), self.reward_scaling
        observations, actions, ends = played.observations, played.actions, np.cumsum(played.lengths) - 1
        values = heads.predict_values(model.critic, model.transposed, model.work, observations)
        rewards = np.clip(factor * played.rewards[:, None], -bound, bound).astype(np.float32)
        if self.bootstraps:
            last = heads.normalised(played.last_observations, policy.observation_scaling)
            future = heads.predict_values(model.critic, model.transposed, model.work, last)
            rewards[ends, 0] += policy.gamma * future * ~played.terminated
        is_end = np.zeros(rewards.shape, bool)
        is_end[ends] = True
        advantages = estimate_advantages(
            rewards, values[:, None].copy(), is_end, np.zeros(1, np.float32), policy.gamma, self.gae_lambda
        ).ravel()
        if not np.isfinite(advantages).all():
            raise DivergedError("the agent's own policy met an observation or a reward that is not finite")
        log_probabilities = heads.predict_log_probabilities(
            model.actor, model.discrete, model.transposed, model.work, observations, actions
        )
        return Samples(observations, actions, log_probabilities, values, advantages, advantages + values)

    def pooled(self, parts: Iterable[Samples]) -> tuple["Objective", Callable[[Samples], Samples]]:
        """An objective under which these parts add up to their whole, and what prepares samples for it."""
        if not self.loss.normalize_advantage:
            return self, lambda samples: samples
        shift, scale = pooled_scaling(part.advantages for part in parts)

        def normalise(samples: Samples) -> Samples:
            return samples._replace(advantages=((samples.advantages.astype(float) - shift) * scale).astype(np.float32))

        return replace(self, loss=self.loss._replace(normalize_advantage=False)), normalise

    def at(self, policy: Policy, points: Iterable[np.ndarray], samples: Samples, parts: list[np.ndarray]) -> np.ndarray:
        """Statistics as [point, part of the samples, statistic]. Only the evaluated networks move."""
        model = bind(policy.network, policy.parameters.copy())
        statistics, unused = [], np.empty_like(model.parameters)
        for point in points:
            model.parameters[:] = point
            transpose_weights(model.actor, model.critic, model.parameters, model.transposed)
            statistics.append([evaluate(model, self.loss, samples, part, unused, False) for part in parts])
        return np.array(statistics)

    def gradients(self, policy: Policy, samples: Samples, parts: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """That of the total, on each part of the samples."""
        model = bind(policy.network, policy.parameters)
        for part in parts:
            evaluate(model, self.loss, samples, part, gradient := aligned_zeros(model.parameters.shape), True)
            yield gradient

    def parameters_of_terms(self, policy: Policy) -> dict[str, np.ndarray]:
        """Actor and critic share no parameter, so each term's gradient is a part of the total's."""
        network = policy.network
        indices = (np.arange(network.size), network.indices(network.actor), network.indices(network.critic))
        return dict(zip(self.terms, indices, strict=True))
