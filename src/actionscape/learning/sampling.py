"""Whole episodes of fixed policies, on many copies at once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from actionscape.control.controller import Controller
from actionscape.control.env import action_bounds
from actionscape.control.setup import Setup
from actionscape.errors import DivergedError
from actionscape.learning.agent import Agent
from actionscape.learning.fused.heads import act, draw_noise
from actionscape.learning.fused.loss import Samples
from actionscape.learning.policy import Played, Policy
from actionscape.runtime.streams import draw_seed

#: Steps for which noise is drawn at once.
NOISE_STEPS = 1000
PILOT_EPISODES = 16
_NONE = np.zeros(0, int)


def play(
    controller: Controller,
    act_at: Callable[[int], None],
    rewards: np.ndarray,
    steps: range,
    watch: Callable[[int], None] | None = None,
) -> bool:
    """The loop in which nearly all simulated steps are taken. Tells whether any copy still runs."""
    advance, reward = controller.step, controller.simulator.reward
    for step in steps:
        act_at(step)
        running = advance()
        rewards[step] = reward
        if watch:
            watch(step)
        if not running:
            return False
    return True


@dataclass(frozen=True)
class Episodes:
    """Samples of whole episodes, one episode after the other."""

    samples: Samples
    lengths: np.ndarray
    #: Undiscounted, and in the task's own units.
    returns: np.ndarray
    #: The simulator's state after each sample's step, in the columns asked for.
    states: np.ndarray

    def split(self, parts: int) -> list[np.ndarray]:
        """The indices of the samples in parts that share no episode."""
        edges = np.concatenate([[0], np.cumsum(self.lengths)])
        cuts = edges[np.arange(parts + 1) * len(self.lengths) // parts]
        return [np.arange(cuts[part], cuts[part + 1]) for part in range(parts)]


class Sampler:
    def __init__(self, setup: Setup, copies: int | None = None) -> None:
        self.controller = setup.controller(copies or setup.task.kind.best_copies)
        self.simulator = self.controller.simulator
        self._bounds = action_bounds(self.controller.action_space)

    def episode_length(self, policy: Policy, rng: np.random.Generator) -> float:
        """For fixing a number of episodes beforehand: stopping at a count of samples would favour short ones."""
        if self.simulator.fixed_length:
            return self.simulator.horizon
        waves = (self.play(policy, size, draw_seed(rng))[0] for size in self.waves(PILOT_EPISODES))
        return float(np.concatenate([wave.lengths for wave in waves]).mean())

    def waves(self, episodes: int) -> Iterator[int]:
        """Sizes of groups of episodes that can each run at once."""
        count = -(-episodes // self.simulator.copies)
        return ((episodes + wave) // count for wave in range(count))

    def discounted_returns(self, policy: Policy, parameters: np.ndarray, episodes: int, seed: int) -> np.ndarray:
        """[row of `parameters`, episode], all rows from the same starts and noise. NaN where the physics failed."""
        rewards, _, _ = self._run(policy, parameters, episodes, seed, keep=False)
        copies = rewards.shape[1]
        played = np.arange(len(rewards))[:, None] < self.simulator.length[:copies]
        returns = (np.where(played, rewards, 0) * policy.gamma ** np.arange(len(rewards))[:, None]).sum(axis=0)
        return np.where(self.simulator.diverged()[:copies], np.nan, returns).reshape(len(parameters), episodes)

    def collect(self, agent: Agent, episodes: int, rng: np.random.Generator, columns: np.ndarray = _NONE) -> Episodes:
        """Fresh episodes with their advantages, and with the given columns of the simulator's state."""
        waves = [self._collect_wave(agent, size, draw_seed(rng), columns) for size in self.waves(episodes)]
        *samples, lengths, returns, states = map(np.concatenate, zip(*waves, strict=True))
        return Episodes(Samples(*samples), lengths, returns, states)

    def _collect_wave(self, agent: Agent, episodes: int, seed: int, columns: np.ndarray) -> tuple[np.ndarray, ...]:
        played, states = self.play(agent.policy, episodes, seed, columns)
        returns = np.bincount(np.repeat(np.arange(episodes), played.lengths), played.rewards)
        return *agent.objective.samples(agent.policy, played), played.lengths, returns, states

    def play(self, policy: Policy, episodes: int, seed: int, columns: np.ndarray = _NONE) -> tuple[Played, np.ndarray]:
        """One wave, and these columns of the simulator's state after each of its steps."""
        simulator = self.simulator
        states = np.empty((simulator.horizon, episodes, len(columns)), np.float32)
        # The last torque of a step is the weakest, so it cannot stand for those before it.
        glimpse = simulator.glimpse = np.full_like(simulator.state, np.nan) if len(columns) else None

        def watch(step: int) -> None:
            seen = simulator.state if glimpse is None or np.isnan(glimpse[0, 0]) else glimpse
            states[step] = seen[:episodes, columns]

        rewards, observations, actions = self._run(
            policy, policy.parameters[None], episodes, seed, keep=True, watch=watch if len(columns) else None
        )
        if simulator.diverged()[:episodes].any():
            raise DivergedError("the physics diverged while sampling the agent's own policy")
        lengths = simulator.length[:episodes].copy()
        # Rows of the [step, copy] arrays, flattened, in the order of the episodes.
        copy = np.repeat(np.arange(episodes), lengths)
        step = np.arange(len(copy)) - (np.cumsum(lengths) - lengths)[copy]
        observations, actions, rewards, states = (
            array.reshape(len(array) * episodes, -1).take(step * episodes + copy, axis=0)
            for array in (observations, actions, rewards, states[: len(rewards)] if len(columns) else rewards)
        )
        ends = self.controller.observation[:episodes].copy(), simulator.terminated[:episodes].copy()
        return Played(observations, actions, rewards[:, 0], lengths, *ends), states[:, : len(columns)]

    def _run(
        self,
        policy: Policy,
        parameters: np.ndarray,
        episodes: int,
        seed: int,
        keep: bool,
        watch: Callable[[int], None] | None = None,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Rewards and, with `keep`, observations and actions, each [step, copy, ...]."""
        simulator, network = self.simulator, policy.network
        transposed = np.array([network.transposed(row) for row in parameters])
        copies, kept = len(transposed) * episodes, simulator.horizon if keep else 1
        # Pages of these that no step reaches take no memory.
        rewards = np.empty((simulator.horizon, simulator.copies))
        observations = np.empty((kept, copies, network.observations), np.float32)
        actions = np.empty((kept, copies, network.action_size), np.float32)
        actor = (network.actor, network.discrete, transposed, network.workspace(), policy.observation_scaling)
        arrays = (self._bounds, self.controller.observation, self.controller.action, observations, actions)

        simulator.reset(seed, episodes, repeats=len(transposed))
        rng = np.random.default_rng([seed, 1])
        for first in range(0, simulator.horizon, NOISE_STEPS):
            steps = range(first, min(first + NOISE_STEPS, simulator.horizon))
            noise = draw_noise(network, rng, min(NOISE_STEPS, simulator.horizon), episodes)
            if not play(self.controller, partial(act, *actor, *arrays, noise), rewards, steps, watch):
                break
        end = simulator.elapsed
        return rewards[:end, :copies], observations[:end], actions[:end]
