"""The one loss and gradient behind training, landscapes and gradient quality. It is SB3's PPO loss."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from actionscape.learning.fused.heads import log_probabilities, policy_gradients
from actionscape.learning.fused.network import BLOCK, Network, backward, forward, matrix, output_gradient
from actionscape.runtime.compiled import inner, kernel


class Samples(NamedTuple):
    """float32 arrays with a row for each sample, all from the policy that collected them."""

    observations: np.ndarray
    actions: np.ndarray
    log_probabilities: np.ndarray
    values: np.ndarray
    advantages: np.ndarray
    returns: np.ndarray


class Loss(NamedTuple):
    clip_range: float = 0.2
    vf_coef: float = 0.5
    ent_coef: float = 0.0
    #: Infinite where values are not clipped.
    clip_range_vf: float = math.inf
    normalize_advantage: bool = True
    #: VPG's log-likelihood times advantage, in place of PPO's clipped ratio.
    vanilla: bool = False


class Model(NamedTuple):
    """A network's layout, its weights in both orientations, and room to work."""

    actor: np.ndarray
    critic: np.ndarray
    discrete: bool
    parameters: np.ndarray
    transposed: np.ndarray
    work: np.ndarray


def bind(network: Network, parameters: np.ndarray) -> Model:
    transposed = network.transposed(parameters)
    return Model(network.actor, network.critic, network.discrete, parameters, transposed, network.workspace())


#: What `evaluate` returns, each a mean over the samples. The last two give the effective sample size.
TOTAL, POLICY, VALUE, ENTROPY, APPROXIMATE_KL, CLIP_FRACTION, RATIO, SQUARED_RATIO = range(8)
STATISTICS = 8


@kernel
def evaluate(
    model: Model, loss: Loss, samples: Samples, indices: np.ndarray, gradient: np.ndarray, differentiate: bool
) -> np.ndarray:
    """The loss of the samples at `indices`. With `differentiate`, its gradient replaces `gradient`."""
    count, work = len(indices), model.work
    shift, scale = 0.0, 1.0
    if loss.normalize_advantage:
        shift, scale = _advantage_scaling(count, *_moments(samples.advantages, indices))
    totals = np.zeros(STATISTICS)
    actions = np.empty((BLOCK, samples.actions.shape[1]), np.float32)
    log_probability, by_log_probability = np.empty(BLOCK, np.float32), np.empty(BLOCK, np.float32)
    gradient[:] = 0
    for first in range(0, count, BLOCK):
        block = indices[first : first + BLOCK]
        rows = len(block)
        _gather(samples.observations, block, matrix(work[0], 0, rows, samples.observations.shape[1]))
        _gather(samples.actions, block, actions)

        outputs = forward(model.actor, model.transposed, work, rows)
        log_probabilities(model.discrete, model.parameters, outputs, actions, log_probability)
        for row, sample in enumerate(block):
            advantage = (samples.advantages[sample] - shift) * scale
            slope = _policy_term(loss, log_probability[row], samples.log_probabilities[sample], advantage, totals)
            by_log_probability[row] = slope / count
        by_entropy, by_outputs = -loss.ent_coef / count, output_gradient(model.actor, work, rows)
        totals[ENTROPY] += policy_gradients(
            model.discrete, model.parameters, outputs, actions, by_log_probability, by_entropy, by_outputs, gradient
        )
        if differentiate:
            backward(model.actor, model.parameters, work, rows, gradient)

        values = forward(model.critic, model.transposed, work, rows)
        by_values = output_gradient(model.critic, work, rows)
        for row, sample in enumerate(block):
            slope = _value_term(loss, values[row, 0], samples.values[sample], samples.returns[sample], totals)
            by_values[row, 0] = loss.vf_coef * slope / count
        if differentiate:
            backward(model.critic, model.parameters, work, rows, gradient)

    for i in range(STATISTICS):
        totals[i] /= count
    totals[TOTAL] = totals[POLICY] + loss.vf_coef * totals[VALUE] - loss.ent_coef * totals[ENTROPY]
    return totals


@inner
def _policy_term(loss: Loss, new: float, old: float, advantage: float, totals: np.ndarray) -> float:
    """Add one sample's share, and return its derivative by the new log-probability."""
    log_ratio = np.float64(new - old)
    ratio = math.exp(log_ratio)
    totals[APPROXIMATE_KL] += ratio - 1 - log_ratio
    totals[CLIP_FRACTION] += abs(ratio - 1) > loss.clip_range
    totals[RATIO] += ratio
    totals[SQUARED_RATIO] += ratio * ratio
    if loss.vanilla:
        totals[POLICY] -= advantage * new
        return -advantage
    plain = advantage * ratio
    clipped = advantage * min(max(ratio, 1 - loss.clip_range), 1 + loss.clip_range)
    # Only a ratio past the bound that its advantage pushes towards is clipped. A NaN counts as not clipped.
    is_clipped = clipped < plain
    totals[POLICY] -= clipped if is_clipped else plain
    return 0.0 if is_clipped else -plain


@inner
def _value_term(loss: Loss, new: float, old: float, target: float, totals: np.ndarray) -> float:
    """Add one sample's squared error, and return its derivative by the new value."""
    is_clipped = abs(new - old) > loss.clip_range_vf
    error = (old + math.copysign(loss.clip_range_vf, new - old) if is_clipped else new) - target
    totals[VALUE] += error * error
    return 0.0 if is_clipped else 2 * error


@inner
def _moments(advantages: np.ndarray, indices: np.ndarray) -> tuple[float, float]:
    """The mean, and the sum of squares around it."""
    mean = squares = 0.0
    for sample in indices:
        mean += advantages[sample]
    mean /= len(indices)
    for sample in indices:
        squares += (advantages[sample] - mean) ** 2
    return mean, squares


@inner
def _advantage_scaling(count: int, mean: float, squares: float) -> tuple[float, float]:
    return (mean, 1 / (math.sqrt(squares / (count - 1)) + 1e-8)) if count > 1 else (0.0, 1.0)


@kernel
def _all_moments(advantages: np.ndarray) -> tuple[float, float]:
    return _moments(advantages, np.arange(len(advantages)))


def pooled_scaling(parts: Iterable[np.ndarray]) -> tuple[float, float]:
    """The shift and the scale that `evaluate` would give to all these advantages in one batch."""
    counts, means, squares = np.array([(len(part), *_all_moments(part)) for part in parts]).T
    mean = np.average(means, weights=counts)
    return _advantage_scaling.py_func(counts.sum(), mean, (squares + counts * (means - mean) ** 2).sum())  # type: ignore[attr-defined]


@inner
def _gather(source: np.ndarray, indices: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(indices)):
        sample = source[indices[row]]
        for i in range(len(sample)):
            out[row, i] = sample[i]
