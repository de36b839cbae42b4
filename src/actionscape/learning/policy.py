"""A policy as plain arrays: enough to act, and so to map the return around it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from actionscape.learning.fused.heads import act
from actionscape.learning.fused.network import Network


@dataclass(frozen=True)
class Policy:
    network: Network
    parameters: np.ndarray
    #: As `heads.no_scaling` describes it.
    observation_scaling: np.ndarray
    #: Discounts the return that it was trained for.
    gamma: float

    def likeliest_actions(self, observations: np.ndarray) -> np.ndarray:
        """For rows of raw observations, before any clipping."""
        network, rows = self.network, len(observations)
        actions, applied = np.empty((2, rows, network.action_size), np.float32)
        actor = (network.actor, network.discrete, *self._workings, self.observation_scaling)
        unbounded = np.full((2, network.action_size), [[-np.inf], [np.inf]], np.float32)
        noise, seen = np.zeros((1, rows, network.outputs), np.float32), np.empty_like(observations)
        act(*actor, unbounded, observations, applied, seen[None], actions[None], noise, 0)
        return actions

    @cached_property
    def _workings(self) -> tuple[np.ndarray, np.ndarray]:
        return self.network.transposed(self.parameters)[None], self.network.workspace()


@dataclass(frozen=True)
class Played:
    """Whole episodes of a policy. The first three arrays have a row for each step, one episode after the other."""

    #: As the network saw them.
    observations: np.ndarray
    actions: np.ndarray
    rewards: np.ndarray
    lengths: np.ndarray
    #: For each episode, the raw observation after its last step, and whether the task's own rule ended it.
    last_observations: np.ndarray
    terminated: np.ndarray
