"""Random directions in parameter space, and the loss along them."""

from collections.abc import Callable, Iterable

import numpy as np

from actionscape.learning.agent import Agent
from actionscape.learning.fused import loss
from actionscape.learning.fused.network import transpose_weights


def draw_directions(agent: Agent, rng: np.random.Generator, count: int, scaling: str = "neuron") -> np.ndarray:
    """Gaussian directions over the weight matrices, as [direction, parameter]. Biases and `log_std` stay put.

    Each neuron's incoming weights, or each input's outgoing ones, get the norm that they have in the agent.
    """
    network, axis = agent.network, {"neuron": 1, "input": 0}[scaling]
    directions = np.zeros((count, network.size), np.float32)
    for direction in directions:
        for step, weights in zip(*map(network.weight_matrices, (direction, agent.parameters)), strict=True):
            noise = rng.standard_normal(weights.shape)
            norm_of_noise, norm = (np.linalg.norm(matrix, axis=axis, keepdims=True) for matrix in (noise, weights))
            step[...] = noise * norm / norm_of_noise
    return directions


def losses_at(
    agent: Agent,
    points: Iterable[np.ndarray],
    objective: loss.Objective,
    samples: loss.Samples,
    parts: list[np.ndarray],
    after_each: Callable[[], object] = lambda: None,
) -> np.ndarray:
    """The loss's statistics as [point, part of the samples, statistic]. Only the evaluated networks move."""
    model = loss.bind(agent.network, agent.parameters.copy())
    statistics = []
    for point in points:
        model.parameters[:] = point
        transpose_weights(model.actor, model.critic, model.parameters, model.transposed)
        statistics.append([loss.loss_terms(model, objective, samples, part) for part in parts])
        after_each()
    return np.array(statistics)
