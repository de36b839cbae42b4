"""The policy's two heads, Gaussian and categorical, and acting with them."""

import math

import numpy as np

from actionscape.learning.fused.network import BLOCK, Network, forward, matrix
from actionscape.runtime.compiled import inner, kernel

_HALF_LOG_TWO_PI = 0.5 * math.log(2 * math.pi)


def draw_noise(network: Network, rng: np.random.Generator, steps: int, episodes: int) -> np.ndarray:
    """All the chance in acting, as [step, episode, output]. The largest logit plus Gumbel noise is a sample."""
    shape = (steps, episodes, network.outputs)
    return rng.gumbel(size=shape).astype(np.float32) if network.discrete else rng.standard_normal(shape, np.float32)


def no_scaling(observations: int) -> np.ndarray:
    """Rows of the mean, the inverse deviation and the bound with which observations are normalised."""
    return np.repeat(np.array([[0], [1], [np.inf]], np.float32), observations, axis=1)


def standard_scaling(mean: np.ndarray, variance: np.ndarray, epsilon: float, bound: float) -> np.ndarray:
    """The same rows for `VecNormalize`'s formula. Observations of any shape reach the network flattened."""
    return np.array([mean.ravel(), 1 / np.sqrt(variance.ravel() + epsilon), np.full(mean.size, bound)], np.float32)


@inner
def _clip(value: float, low: float, high: float) -> float:
    # Comparisons, so that a NaN stays one.
    return low if value < low else (high if value > high else value)


@inner
def _normalise(raw: np.ndarray, scaling: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(out)):
        for i in range(out.shape[1]):
            out[row, i] = _clip((raw[row, i] - scaling[0, i]) * scaling[1, i], -scaling[2, i], scaling[2, i])


@kernel
def normalised(raw: np.ndarray, scaling: np.ndarray) -> np.ndarray:
    out = np.empty_like(raw)
    _normalise(raw, scaling, out)
    return out


@kernel
def act(
    actor: np.ndarray,
    discrete: bool,
    transposed: np.ndarray,
    work: np.ndarray,
    scaling: np.ndarray,
    bounds: np.ndarray,
    raw_observation: np.ndarray,
    applied: np.ndarray,
    observations: np.ndarray,
    actions: np.ndarray,
    noise: np.ndarray,
    step: int,
) -> None:
    """Sample one step's actions for several agents, each on its own consecutive copies, with the same noise.

    `transposed` has a row for each agent. The clipped actions go to `applied`. What the policy saw and drew
    goes to row `step` of `observations` and `actions`. Time wraps around in those two and in `noise`.
    """
    episodes, size = noise.shape[1], applied.shape[1]
    seen, drawn, chance = (
        observations[step % len(observations)],
        actions[step % len(actions)],
        noise[step % len(noise)],
    )
    for agent in range(len(transposed)):
        for first in range(0, episodes, BLOCK):
            rows, copy = min(BLOCK, episodes - first), agent * episodes + first
            inputs = matrix(work[0], 0, rows, seen.shape[1])
            _normalise(raw_observation[copy:], scaling, inputs)
            _copy(inputs, seen[copy:])
            outputs = forward(actor, transposed[agent], work, rows)
            if discrete:
                for row in range(rows):
                    choice, best = 0, outputs[row, 0] + chance[first + row, 0]
                    for option in range(1, outputs.shape[1]):
                        score = outputs[row, option] + chance[first + row, option]
                        if score > best:
                            choice, best = option, score
                    applied[copy + row, 0] = drawn[copy + row, 0] = choice
                continue
            for i in range(size):
                deviation = math.exp(transposed[agent, i])
                for row in range(rows):
                    action = outputs[row, i] + deviation * chance[first + row, i]
                    drawn[copy + row, i] = action
                    applied[copy + row, i] = _clip(action, bounds[0, i], bounds[1, i])


@inner
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    """Copy as many rows as both have. Numba's slice assignment is several times slower."""
    flat_source, flat_target = source.reshape(-1), target.reshape(-1)
    for i in range(min(len(flat_source), len(flat_target))):
        flat_target[i] = flat_source[i]


@inner
def log_probabilities(
    discrete: bool, parameters: np.ndarray, outputs: np.ndarray, actions: np.ndarray, out: np.ndarray
) -> None:
    """Also overwrites `outputs` with what gradients need: log-softmax, or the actions' z-scores."""
    rows, size = outputs.shape
    if discrete:
        for row in range(rows):
            top, total = outputs[row, 0], 0.0
            for i in range(size):
                top = max(top, outputs[row, i])
            for i in range(size):
                total += math.exp(outputs[row, i] - top)
            shift = top + math.log(total)
            for i in range(size):
                outputs[row, i] -= shift
            out[row] = outputs[row, int(actions[row, 0])]
        return
    constant = 0.0
    for i in range(size):
        constant -= parameters[i] + _HALF_LOG_TWO_PI
    for row in range(rows):
        out[row] = constant
    for i in range(size):
        inverse_deviation = math.exp(-parameters[i])
        for row in range(rows):
            outputs[row, i] = z = (actions[row, i] - outputs[row, i]) * inverse_deviation
            out[row] -= np.float32(0.5) * z * z


@inner
def policy_gradients(
    discrete: bool,
    parameters: np.ndarray,
    outputs: np.ndarray,
    actions: np.ndarray,
    by_log_probability: np.ndarray,
    by_entropy: float,
    by_outputs: np.ndarray,
    gradient: np.ndarray,
) -> float:
    """Carry a loss's derivatives by each log-probability and entropy back to the outputs and to `log_std`.

    `outputs` is as `log_probabilities` left it. Returns the sum of the entropies.
    """
    rows, size = outputs.shape
    total_entropy = 0.0
    if discrete:
        for row in range(rows):
            entropy = 0.0
            for i in range(size):
                entropy -= math.exp(outputs[row, i]) * outputs[row, i]
            for i in range(size):
                probability, chosen = math.exp(outputs[row, i]), i == actions[row, 0]
                by_outputs[row, i] = by_log_probability[row] * (chosen - probability)
                by_outputs[row, i] -= by_entropy * probability * (outputs[row, i] + entropy)
            total_entropy += entropy
        return total_entropy
    for i in range(size):
        inverse_deviation, by_log_std = math.exp(-parameters[i]), np.float32(0)
        for row in range(rows):
            z = outputs[row, i]
            by_outputs[row, i] = by_log_probability[row] * z * inverse_deviation
            by_log_std += by_log_probability[row] * (z * z - np.float32(1))
        gradient[i] += by_log_std + by_entropy * rows
        total_entropy += rows * (parameters[i] + _HALF_LOG_TWO_PI + 0.5)
    return total_entropy


@kernel
def predict_values(
    critic: np.ndarray, transposed: np.ndarray, work: np.ndarray, observations: np.ndarray
) -> np.ndarray:
    values = np.empty(len(observations), np.float32)
    for first in range(0, len(observations), BLOCK):
        block = observations[first : first + BLOCK]
        _copy(block, matrix(work[0], 0, len(block), block.shape[1]))
        outputs = forward(critic, transposed, work, len(block))
        for row in range(len(block)):
            values[first + row] = outputs[row, 0]
    return values


@kernel
def predict_log_probabilities(
    actor: np.ndarray,
    discrete: bool,
    transposed: np.ndarray,
    work: np.ndarray,
    observations: np.ndarray,
    actions: np.ndarray,
) -> np.ndarray:
    result = np.empty(len(observations), np.float32)
    for first in range(0, len(observations), BLOCK):
        block = observations[first : first + BLOCK]
        _copy(block, matrix(work[0], 0, len(block), block.shape[1]))
        outputs = forward(actor, transposed, work, len(block))
        log_probabilities(discrete, transposed, outputs, actions[first:], result[first:])
    return result
