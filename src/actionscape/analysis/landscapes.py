"""The return and the loss on a grid along two random directions."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from actionscape.analysis.directions import draw_directions
from actionscape.learning.agent import Agent
from actionscape.learning.fused import loss
from actionscape.learning.objective import Objective
from actionscape.learning.policy import Policy
from actionscape.learning.sampling import Episodes, Sampler
from actionscape.runtime.progress import counted, progress_bar
from actionscape.runtime.streams import draw_seed, stream

#: The most samples that are in memory at once.
CHUNK = 200_000


def map_landscape(
    sampler: Sampler,
    policy: Policy,
    objective: Objective | None,
    seed: int,
    *,
    grid: int,
    radius: float,
    scaling: str,
    samples: int,
    loss_samples: int,
    with_return: bool,
    part: tuple[int, int] = (0, 1),
    progress: bool = False,
) -> dict[str, np.ndarray]:
    """The arrays of a landscape file. Part `(i, n)` has only its own points, in one row, for `join_parts`.

    Without an objective there is only the return.
    """
    axis = radius * (np.arange(grid) - grid // 2) / (grid // 2)
    directions = draw_directions(policy, stream(seed, "landscape directions"), 2, scaling)
    mine = np.array_split(np.arange(grid * grid), part[1])[part[0]]

    def parameters_at(points: np.ndarray) -> np.ndarray:
        x, y = (axis[index][..., None].astype(np.float32) for index in np.divmod(points, grid))
        return policy.parameters + x * directions[0] + y * directions[1]

    length = sampler.episode_length(policy, stream(seed, "landscape pilot"))
    # Two episodes at least, so that there are two halves.
    loss_episodes, episodes = (max(2, math.ceil(count / length)) for count in (loss_samples, samples))
    arrays, surfaces = {"x": axis, "y": axis, "directions": directions}, dict[str, np.ndarray]()
    if objective:
        agent, chunks = Agent(policy, objective), min(-(-loss_samples // CHUNK), loss_episodes // 2)
        surfaces |= _loss_surfaces(sampler, agent, seed, parameters_at, mine, loss_episodes, chunks, progress)
        arrays["loss_episodes"] = np.array(loss_episodes)
    if with_return:
        surfaces |= _return_surfaces(sampler, policy, seed, parameters_at, mine, episodes, progress)
        arrays["episodes"] = np.array(episodes)
    own = surfaces | (arrays if part[0] == 0 else {})
    return join_parts([own]) if part[1] == 1 else own


def join_parts(parts: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    """The first part also holds what all share."""
    arrays, grid = dict(parts[0]), len(parts[0]["x"])
    for name in arrays.keys() - {"x", "y", "directions", "episodes", "loss_episodes"}:
        points = np.concatenate([part[name] for part in parts], axis=-1)
        arrays[name] = points.reshape(*points.shape[:-1], grid, grid)
    return arrays


def _loss_surfaces(
    sampler: Sampler,
    agent: Agent,
    seed: int,
    parameters_at: Callable[[np.ndarray], np.ndarray],
    points: np.ndarray,
    episodes: int,
    chunks: int,
    progress: bool,
) -> dict[str, np.ndarray]:
    """All points are judged on the same samples, from the centre's policy."""

    @lru_cache(maxsize=1)
    def chunk(number: int) -> Episodes:
        return sampler.collect(agent, (episodes + number) // chunks, stream(seed, "landscape buffer", number))

    # Advantages are normalised once, over all chunks. Drawing these twice costs little beside the grid.
    objective, prepared = agent.objective.pooled(chunk(number).samples for number in reversed(range(chunks)))

    sums, counts = np.zeros((len(points), 2, loss.STATISTICS)), np.zeros((2, 1))
    with progress_bar(chunks * len(points), "loss surface", "point", progress) as bar:
        for number in range(chunks):
            samples, halves = prepared(chunk(number).samples), chunk(number).split(2)
            sizes = np.array([[len(half)] for half in halves])
            sums += sizes * objective.at(agent.policy, map(parameters_at, counted(points, bar)), samples, halves)
            counts += sizes
    # An overflowing ratio makes a point missing, not infinitely bad.
    sums[~np.isfinite(sums)] = np.nan
    whole, by_half = sums.sum(axis=1).T / counts.sum(), (sums / counts).T
    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        surfaces = {"effective_samples": counts.sum() * whole[loss.RATIO] ** 2 / whole[loss.SQUARED_RATIO]}
    for term, statistic in objective.terms.items():
        name = "loss" if term == "total" else f"{term}_loss"
        surfaces |= {name: whole[statistic], f"halves/{name}": by_half[statistic]}
    return surfaces


def _return_surfaces(
    sampler: Sampler,
    policy: Policy,
    seed: int,
    parameters_at: Callable[[np.ndarray], np.ndarray],
    points: np.ndarray,
    episodes: int,
    progress: bool,
) -> dict[str, np.ndarray]:
    """All points get the same starts and the same noise. A point at which any episode diverged is NaN."""
    rng = stream(seed, "landscape episodes")
    sums, squares, diverged = (np.zeros((2, len(points))), np.zeros(len(points)), np.zeros(len(points), np.int64))
    done = 0
    with progress_bar(episodes * len(points), "return surface", "episode", progress) as bar:
        for wave in sampler.waves(episodes):
            wave_seed, together = draw_seed(rng), sampler.simulator.copies // wave
            for first in range(0, len(points), together):
                block = slice(first, first + together)
                returns = sampler.discounted_returns(policy, parameters_at(points[block]), wave, wave_seed)
                # Episodes go to the two halves in turn.
                for half in range(2):
                    sums[(done + half) % 2, block] += returns[:, half::2].sum(axis=1)
                squares[block] += (returns**2).sum(axis=1)
                diverged[block] += np.isnan(returns).sum(axis=1)
                bar.update(returns.size)
            done += wave
    mean = sums.sum(axis=0) / episodes
    variance = np.maximum(squares / episodes - mean**2, 0) * episodes / (episodes - 1)
    return {
        "return": mean,
        "return_se": np.sqrt(variance / episodes),
        "halves/return": sums / np.array([[(episodes + 1) // 2], [episodes // 2]]),
        "diverged": diverged,
    }
