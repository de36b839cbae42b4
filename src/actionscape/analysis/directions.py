"""Random directions in parameter space."""

import numpy as np

from actionscape.learning.policy import Policy


def draw_directions(policy: Policy, rng: np.random.Generator, count: int, scaling: str = "neuron") -> np.ndarray:
    """Gaussian directions over the weight matrices, as [direction, parameter]. Biases and `log_std` stay put.

    Each neuron's incoming weights, or each input's outgoing ones, get the norm that they have in the policy.
    """
    network, axis = policy.network, {"neuron": 1, "input": 0}[scaling]
    directions = np.zeros((count, network.size), np.float32)
    for direction in directions:
        for step, weights in zip(*map(network.weight_matrices, (direction, policy.parameters)), strict=True):
            noise = rng.standard_normal(weights.shape)
            norm_of_noise, norm = (np.linalg.norm(matrix, axis=axis, keepdims=True) for matrix in (noise, weights))
            step[...] = noise * norm / norm_of_noise
    return directions
