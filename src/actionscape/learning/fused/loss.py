"""The one loss and gradient behind training, landscapes and gradient quality. It is SB3's PPO loss."""

import math
from typing import NamedTuple

import numpy as np

from actionscape.learning.fused.heads import log_probabilities, policy_gradients
from actionscape.learning.fused.network import BLOCK, Network, aligned_zeros, backward, forward, matrix, output_gradient
from actionscape.runtime.compiled import inner, kernel


class Samples(NamedTuple):
    """float32 arrays with a row for each sample, all from the policy that collected them."""

    observations: np.ndarray
    actions: np.ndarray
    log_probabilities: np.ndarray
    values: np.ndarray
    advantages: np.ndarray
    returns: np.ndarray


class Objective(NamedTuple):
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
    model: Model, objective: Objective, samples: Samples, indices: np.ndarray, gradient: np.ndarray, differentiate: bool
) -> np.ndarray:
    """The loss of the samples at `indices`. With `differentiate`, its gradient replaces `gradient`."""
    count, work = len(indices), model.work
    shift, scale = _advantage_scaling(samples.advantages, indices, objective.normalize_advantage)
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
            slope = _policy_term(objective, log_probability[row], samples.log_probabilities[sample], advantage, totals)
            by_log_probability[row] = slope / count
        by_entropy, by_outputs = -objective.ent_coef / count, output_gradient(model.actor, work, rows)
        totals[ENTROPY] += policy_gradients(
            model.discrete, model.parameters, outputs, actions, by_log_probability, by_entropy, by_outputs, gradient
        )
        if differentiate:
            backward(model.actor, model.parameters, work, rows, gradient)

        values = forward(model.critic, model.transposed, work, rows)
        by_values = output_gradient(model.critic, work, rows)
        for row, sample in enumerate(block):
            slope = _value_term(objective, values[row, 0], samples.values[sample], samples.returns[sample], totals)
            by_values[row, 0] = objective.vf_coef * slope / count
        if differentiate:
            backward(model.critic, model.parameters, work, rows, gradient)

    for i in range(STATISTICS):
        totals[i] /= count
    totals[TOTAL] = totals[POLICY] + objective.vf_coef * totals[VALUE] - objective.ent_coef * totals[ENTROPY]
    return totals


@inner
def _policy_term(objective: Objective, new: float, old: float, advantage: float, totals: np.ndarray) -> float:
    """Add one sample's share, and return its derivative by the new log-probability."""
    log_ratio = np.float64(new - old)
    ratio = math.exp(log_ratio)
    totals[APPROXIMATE_KL] += ratio - 1 - log_ratio
    totals[CLIP_FRACTION] += abs(ratio - 1) > objective.clip_range
    totals[RATIO] += ratio
    totals[SQUARED_RATIO] += ratio * ratio
    if objective.vanilla:
        totals[POLICY] -= advantage * new
        return -advantage
    plain = advantage * ratio
    clipped = advantage * min(max(ratio, 1 - objective.clip_range), 1 + objective.clip_range)
    # Only a ratio past the bound that its advantage pushes towards is clipped. A NaN counts as not clipped.
    is_clipped = clipped < plain
    totals[POLICY] -= clipped if is_clipped else plain
    return 0.0 if is_clipped else -plain


@inner
def _value_term(objective: Objective, new: float, old: float, target: float, totals: np.ndarray) -> float:
    """Add one sample's squared error, and return its derivative by the new value."""
    is_clipped = abs(new - old) > objective.clip_range_vf
    error = (old + math.copysign(objective.clip_range_vf, new - old) if is_clipped else new) - target
    totals[VALUE] += error * error
    return 0.0 if is_clipped else 2 * error


@inner
def _advantage_scaling(advantages: np.ndarray, indices: np.ndarray, normalise: bool) -> tuple[float, float]:
    if not normalise or len(indices) == 1:
        return 0.0, 1.0
    mean = squares = 0.0
    for sample in indices:
        mean += advantages[sample]
    mean /= len(indices)
    for sample in indices:
        squares += (advantages[sample] - mean) ** 2
    return mean, 1 / (math.sqrt(squares / (len(indices) - 1)) + 1e-8)


@inner
def _gather(source: np.ndarray, indices: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(indices)):
        sample = source[indices[row]]
        for i in range(len(sample)):
            out[row, i] = sample[i]


def loss_terms(model: Model, objective: Objective, samples: Samples, indices: np.ndarray) -> np.ndarray:
    return evaluate(model, objective, samples, indices, np.empty_like(model.parameters), False)


def loss_gradient(model: Model, objective: Objective, samples: Samples, indices: np.ndarray) -> np.ndarray:
    gradient = aligned_zeros(model.parameters.shape)
    evaluate(model, objective, samples, indices, gradient, True)
    return gradient


def normalised_once(objective: Objective, samples: Samples) -> tuple[Objective, Samples]:
    """Normalise the advantages over all samples, so that parts of them add up to the whole."""
    if objective.normalize_advantage and len(samples.advantages) > 1:
        advantages = samples.advantages.astype(np.float64)
        advantages = (advantages - advantages.mean()) / (advantages.std(ddof=1) + 1e-8)
        samples = samples._replace(advantages=advantages.astype(np.float32))
    return objective._replace(normalize_advantage=False), samples
