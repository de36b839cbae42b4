"""A policy as plain arrays: enough to act, and so to map the return around it."""

from dataclasses import dataclass

import numpy as np

from actionscape.learning.fused.network import Network


@dataclass(frozen=True)
class Policy:
    network: Network
    parameters: np.ndarray
    #: As `heads.no_scaling` describes it.
    observation_scaling: np.ndarray
    #: Discounts the return that it was trained for.
    gamma: float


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
