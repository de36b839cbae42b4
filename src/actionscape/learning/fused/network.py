"""An actor and a critic over one flat vector of parameters, in the order of SB3's `policy.parameters()`."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from actionscape.learning.fused.coverage import ACTIVATIONS
from actionscape.learning.fused.matmul import multiply_add, transpose
from actionscape.runtime.compiled import inner, kernel

#: Columns of a layer table. Weights are [out, in] from OFFSET on, and the biases follow them.
OFFSET, FAN_IN, FAN_OUT, ACTIVATION = range(4)
TANH, RELU, LINEAR = range(3)
#: Samples that go through a network at once: their activations stay in the first-level cache.
BLOCK = 64


@dataclass(frozen=True)
class Network:
    observations: int
    #: The length of a continuous action, or the number of discrete ones.
    outputs: int
    discrete: bool
    actor_hidden: tuple[int, ...] = (64, 64)
    critic_hidden: tuple[int, ...] = (64, 64)
    activation: str = "tanh"

    @property
    def actor(self) -> np.ndarray:
        return self._tables[0]

    @property
    def critic(self) -> np.ndarray:
        return self._tables[1]

    @property
    def size(self) -> int:
        offset, fan_in, fan_out, _ = self.critic[-1]
        return int(offset + (fan_in + 1) * fan_out)

    @property
    def action_size(self) -> int:
        return 1 if self.discrete else self.outputs

    def weight_matrices(self, parameters: np.ndarray) -> Iterator[np.ndarray]:
        """Views of each layer's weights, as [neuron, input]."""
        for offset, fan_in, fan_out, _ in (*self.actor, *self.critic):
            yield parameters[offset : offset + fan_in * fan_out].reshape(fan_out, fan_in)

    def indices(self, table: np.ndarray) -> np.ndarray:
        """Where the weights and biases of the actor or the critic lie."""
        return np.concatenate([np.arange(offset, offset + (fan_in + 1) * out) for offset, fan_in, out, _ in table])

    def workspace(self) -> np.ndarray:
        """Scratch rows for one block: the input, each layer's output, and three for the backward pass."""
        layers = np.vstack(self._tables)
        width = layers[:, [FAN_IN, FAN_OUT]].max()
        return aligned_zeros((max(map(len, self._tables)) + 4, BLOCK * width))

    def transposed(self, parameters: np.ndarray) -> np.ndarray:
        """The same vector with each weight matrix as [in, out], which the forward pass reads."""
        result = aligned_zeros(parameters.shape)
        transpose_weights(self.actor, self.critic, parameters, result)
        return result

    @cached_property
    def _tables(self) -> tuple[np.ndarray, np.ndarray]:
        nonlinear = list(ACTIVATIONS.values()).index(self.activation)
        actor, critic = (
            [[0, fan_in, fan_out, nonlinear] for fan_in, fan_out in pairwise((self.observations, *hidden, outputs))]
            for hidden, outputs in ((self.actor_hidden, self.outputs), (self.critic_hidden, 1))
        )
        actor[-1][ACTIVATION] = critic[-1][ACTIVATION] = LINEAR
        # log_std comes first, then the hidden layers, then the two heads.
        offset = 0 if self.discrete else self.outputs
        for layer in (*actor[:-1], *critic[:-1], actor[-1], critic[-1]):
            layer[OFFSET] = offset
            offset += (layer[FAN_IN] + 1) * layer[FAN_OUT]
        return np.array(actor, np.int64), np.array(critic, np.int64)


def aligned_zeros(shape: tuple[int, ...]) -> np.ndarray:
    """float32 zeros that start on a cache line."""
    size = int(np.prod(shape))
    padded = np.zeros(size + 16, np.float32)
    start = -padded.ctypes.data % 64 // 4
    return padded[start : start + size].reshape(shape)


@inner
def matrix(flat: np.ndarray, offset: int, rows: int, columns: int) -> np.ndarray:
    return flat[offset : offset + rows * columns].reshape(rows, columns)


@kernel
def transpose_weights(actor: np.ndarray, critic: np.ndarray, parameters: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(parameters)):
        out[i] = parameters[i]
    for table in (actor, critic):
        for offset, fan_in, fan_out, _ in table:
            transpose(matrix(parameters, offset, fan_out, fan_in), matrix(out, offset, fan_in, fan_out))


_F = np.float32
# A minimax fit of tanh(x) / x on [0, 8.3] as a ratio of polynomials in x², good to float32 rounding.
_TANH_LIMIT = _F(8.3)
_P1, _P2, _P3, _P4 = map(_F, (0.1342835318, 0.003552083184, 2.155527644e-05, 1.471138589e-08))
_Q1, _Q2, _Q3, _Q4 = map(_F, (0.4676168083, 0.02609112272, 0.0003378662592, 8.321272923e-07))


@inner
def _activate(kind: int, values: np.ndarray) -> None:
    # Comparisons, not min and max, so that a NaN stays one. libm's tanh would not vectorise.
    if kind == TANH:
        for i in range(len(values)):
            x = _TANH_LIMIT if values[i] > _TANH_LIMIT else values[i]
            x = -_TANH_LIMIT if x < -_TANH_LIMIT else x
            s = x * x
            numerator = _F(1) + s * (_P1 + s * (_P2 + s * (_P3 + s * _P4)))
            values[i] = x * numerator / (_F(1) + s * (_Q1 + s * (_Q2 + s * (_Q3 + s * _Q4))))
    elif kind == RELU:
        for i in range(len(values)):
            values[i] = _F(0) if values[i] < 0 else values[i]


@inner
def forward(table: np.ndarray, transposed: np.ndarray, work: np.ndarray, rows: int) -> np.ndarray:
    """The outputs for the `rows` inputs in `work[0]`. Each layer's activations stay in `work`."""
    below = matrix(work[0], 0, rows, table[0, FAN_IN])
    for layer in range(len(table)):
        offset, fan_in, fan_out = table[layer, OFFSET], table[layer, FAN_IN], table[layer, FAN_OUT]
        above = matrix(work[layer + 1], 0, rows, fan_out)
        bias = matrix(transposed, offset + fan_in * fan_out, 1, fan_out)
        multiply_add(below, matrix(transposed, offset, fan_in, fan_out), bias, above)
        _activate(table[layer, ACTIVATION], work[layer + 1, : rows * fan_out])
        below = above
    return below


@inner
def output_gradient(table: np.ndarray, work: np.ndarray, rows: int) -> np.ndarray:
    """Where `backward` expects the loss's gradient by the outputs."""
    return matrix(work[-1], 0, rows, table[-1, FAN_OUT])


@inner
def backward(table: np.ndarray, parameters: np.ndarray, work: np.ndarray, rows: int, gradient: np.ndarray) -> None:
    """Add the gradient of the block that has just gone through `forward`."""
    # The third row from the end stays zero.
    above, below, zeros = work[-1], work[-2], work[-3]
    for layer in range(len(table) - 1, -1, -1):
        offset, fan_in, fan_out = table[layer, OFFSET], table[layer, FAN_IN], table[layer, FAN_OUT]
        delta, inputs = matrix(above, 0, rows, fan_out), work[layer]
        weights_gradient = matrix(gradient, offset, fan_out, fan_in)
        multiply_add(delta.T, matrix(inputs, 0, rows, fan_in), weights_gradient, weights_gradient)
        bias_gradient = matrix(gradient, offset + fan_in * fan_out, 1, fan_out)
        multiply_add(_ONES[:, :rows], delta, bias_gradient, bias_gradient)
        if layer == 0:
            break
        weights = matrix(parameters, offset, fan_out, fan_in)
        multiply_add(delta, weights, matrix(zeros, 0, 1, fan_in), matrix(below, 0, rows, fan_in))
        if table[layer - 1, ACTIVATION] == TANH:
            for i in range(rows * fan_in):
                below[i] *= _F(1) - inputs[i] * inputs[i]
        else:
            for i in range(rows * fan_in):
                below[i] = below[i] if inputs[i] > 0 else _F(0)
        above, below = below, above


_ONES = np.ones((1, BLOCK), np.float32)
