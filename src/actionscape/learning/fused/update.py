"""One epoch of PPO's update: minibatches, gradient clipping and Adam, as torch computes them."""

import math
from typing import NamedTuple

import numpy as np

from actionscape.learning.fused.loss import APPROXIMATE_KL, STATISTICS, Loss, Model, Samples, evaluate
from actionscape.learning.fused.network import transpose_weights
from actionscape.runtime.compiled import inner, kernel

_F = np.float32


class Adam(NamedTuple):
    learning_rate: float
    beta1: float
    beta2: float
    epsilon: float
    max_gradient_norm: float
    mean: np.ndarray
    square: np.ndarray
    #: One integer: the steps taken so far.
    steps: np.ndarray
    #: Room for the gradient.
    gradient: np.ndarray
    #: The clipped gradient of the last step, which torch leaves in `grad`.
    applied: np.ndarray


@kernel
def run_epoch(
    model: Model, loss: Loss, adam: Adam, samples: Samples, order: np.ndarray, batch_size: int, max_kl: float
) -> np.ndarray:
    """The statistics of each minibatch. One whose KL divergence passes `max_kl` is the last, and takes no step."""
    statistics = np.empty(((len(order) + batch_size - 1) // batch_size, STATISTICS))
    for batch in range(len(statistics)):
        indices = order[batch * batch_size : (batch + 1) * batch_size]
        terms = evaluate(model, loss, samples, indices, adam.gradient, np.bool_(True))
        for i in range(STATISTICS):
            statistics[batch, i] = terms[i]
        if terms[APPROXIMATE_KL] > max_kl:
            return statistics[: batch + 1]
        clip = _step(adam, model.parameters)
        # Under a limit on the KL divergence, any step may turn out to be the last.
        if batch == len(statistics) - 1 or max_kl < math.inf:
            for i in range(len(adam.gradient)):
                adam.applied[i] = clip * adam.gradient[i]
        transpose_weights(model.actor, model.critic, model.parameters, model.transposed)
    return statistics


@inner
def _step(adam: Adam, parameters: np.ndarray) -> np.float32:
    """Returns the factor by which it clipped the gradient."""
    gradient, mean, square = adam.gradient, adam.mean, adam.square
    squared_norm = _F(0)
    for i in range(len(gradient)):
        squared_norm += gradient[i] * gradient[i]
    clip = _F(min(1.0, adam.max_gradient_norm / (math.sqrt(squared_norm) + 1e-6)))

    adam.steps[0] += 1
    step_size = _F(adam.learning_rate / (1 - adam.beta1 ** adam.steps[0]))
    unbias = _F(1 / math.sqrt(1 - adam.beta2 ** adam.steps[0]))
    forget1, forget2, epsilon = _F(1 - adam.beta1), _F(1 - adam.beta2), _F(adam.epsilon)
    for i in range(len(gradient)):
        clipped = clip * gradient[i]
        mean[i] = new_mean = mean[i] + forget1 * (clipped - mean[i])
        square[i] = new_square = square[i] + forget2 * (clipped * clipped - square[i])
        parameters[i] -= step_size * new_mean / (math.sqrt(new_square) * unbias + epsilon)
    return clip
