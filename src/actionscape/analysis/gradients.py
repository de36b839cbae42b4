"""Gradient quality at one checkpoint, and what else its samples tell."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium import spaces

from actionscape.analysis import behaviour
from actionscape.analysis.directions import draw_directions
from actionscape.analysis.reliability import corrected_cosine, reliability
from actionscape.errors import InputError
from actionscape.learning.agent import Agent
from actionscape.learning.fused import loss
from actionscape.learning.sampling import Episodes, Sampler
from actionscape.runtime.streams import stream
from actionscape.tasks.simulator import Torques

BATCH_SIZES = (16, 64, 256, 1024, 4096, 16384)
#: Samples in memory at once, over which advantages are normalised.
DRAW = 100_000
FEWEST_CHUNKS, MOST_CHUNKS = 16, 128
LINE_POINTS = 21


def measure_checkpoint(
    sampler: Sampler,
    agent: Agent,
    seed: int,
    step: int,
    *,
    samples: int,
    minibatches: int,
    batch_size: int,
    lines: int,
    line_samples: int,
    advance: Callable[[int], object] = lambda samples: None,
) -> dict[str, Any]:
    """One row of each array of a gradient file. `advance` is told of each further part of `samples` that is done."""
    rng = stream(seed, "gradient quality", step)
    length = sampler.episode_length(agent.policy, rng)
    chunks, used, mean_return = chunk_gradients(sampler, agent, samples, length, rng, advance)
    row: dict[str, Any] = {"step": step, "samples": used, "return": mean_return, "batch_sizes": BATCH_SIZES}

    # Where episodes vary in length, draw more than enough, and in the rare case that it is not, again.
    needed = max(minibatches * batch_size, BATCH_SIZES[-1])
    joints, torques = _joints(sampler), sampler.simulator.torques()
    columns = np.array([*(() if joints is None else joints["position"]), *(torques.columns if torques else ())], int)
    episodes = max(2, math.ceil(needed / length * (1 if sampler.simulator.fixed_length else 1.2)))
    while (buffer := sampler.collect(agent, episodes, rng, columns)).lengths.sum() < needed:
        episodes *= 2
    order = rng.permutation(buffer.lengths.sum())

    terms = agent.objective.parameters_of_terms(agent.policy)
    reference = chunks.mean(axis=0, dtype=float)
    cosines = {
        size: mean_cosines(agent, buffer.samples, order[: minibatches * size], size, reference)
        for size in {batch_size, *BATCH_SIZES}
    }
    for term, indices in terms.items():
        trust, cosine = reliability(chunks[:, indices]), cosines[batch_size][term]
        row |= {
            f"cosine/{term}": cosine,
            f"corrected/{term}": corrected_cosine(cosine, trust),
            f"reliability/{term}": trust.value,
            f"reliability_low/{term}": trust.low,
            f"reliability_high/{term}": trust.high,
            f"batch_cosine/{term}": [cosines[size][term] for size in BATCH_SIZES],
        }
    along = _loss_along_lines(agent, buffer, stream(seed, "lines"), lines, line_samples)
    row |= {f"lines/{term}": along[..., statistic] for term, statistic in agent.objective.terms.items()}
    measures = _behaviour(sampler, agent, buffer, joints, torques)
    return row | {f"behaviour/{name}": value for name, value in measures.items()}


def stack_rows(rows: list[dict[str, Any]]) -> dict[str, np.ndarray]:
    return {name: np.array([row[name] for row in rows]) for name in (rows[0] if rows else ())}


def join_parts(parts: list[dict[str, np.ndarray]]) -> dict[str, np.ndarray]:
    parts = [part for part in parts if part]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def chunk_gradients(
    sampler: Sampler,
    agent: Agent,
    wanted: int,
    length: float,
    rng: np.random.Generator,
    advance: Callable[[int], object],
) -> tuple[np.ndarray, int, float]:
    """Gradients [chunk, parameter] whose mean is the reference; the number of samples; the mean return."""
    episodes = math.ceil(wanted / length)
    draws = max(1, min(round(wanted / DRAW), episodes))
    chunks_per_draw = math.ceil(FEWEST_CHUNKS / draws)
    episodes = max(episodes, draws * chunks_per_draw)
    sums = np.zeros((min(draws * chunks_per_draw, MOST_CHUNKS), agent.policy.network.size))
    used, total_return = 0, 0.0
    for draw in range(draws):
        drawn = sampler.collect(agent, (episodes + draw) // draws, rng)
        objective, prepared = agent.objective.pooled([drawn.samples])
        samples, parts = prepared(drawn.samples), drawn.split(chunks_per_draw)
        for number, gradient in enumerate(objective.gradients(agent.policy, samples, parts)):
            sums[(draw * chunks_per_draw + number) % len(sums)] += len(parts[number]) * gradient
        used, total_return = used + len(samples.values), total_return + drawn.returns.sum()
        advance((wanted + draw) // draws)
    return sums * len(sums) / used, used, total_return / episodes


def mean_cosines(
    agent: Agent, samples: loss.Samples, order: np.ndarray, batch_size: int, reference: np.ndarray
) -> dict[str, float]:
    """For each term, the mean cosine between the reference and the gradients of disjoint minibatches."""
    terms = agent.objective.parameters_of_terms(agent.policy)
    masks = np.zeros((len(reference), len(terms)), np.float32)
    for column, indices in enumerate(terms.values()):
        masks[indices, column] = 1
    targets = masks * reference[:, None].astype(np.float32)
    batches = order[: len(order) - len(order) % batch_size].reshape(-1, batch_size)
    cosines, estimates = [], agent.objective.gradients(agent.policy, samples, batches)
    with np.errstate(invalid="ignore", divide="ignore"):
        targets /= np.linalg.norm(targets, axis=0)
        for group in np.array_split(batches, math.ceil(len(batches) / 16)):
            gradients = np.array([next(estimates) for _ in group])
            # An estimate of zero points nowhere, and counts as orthogonal.
            cosines.append(gradients @ targets / np.maximum(np.sqrt(gradients**2 @ masks), 1e-30))
    return dict(zip(terms, np.concatenate(cosines).mean(axis=0, dtype=float), strict=True))


def _loss_along_lines(agent: Agent, buffer: Episodes, rng: np.random.Generator, lines: int, samples: int) -> np.ndarray:
    """[half of the episodes, line, point, statistic]"""
    directions = draw_directions(agent.policy, rng, lines)
    offsets = np.linspace(-1, 1, LINE_POINTS, dtype=np.float32)
    points = (agent.policy.parameters + offset * direction for direction in directions for offset in offsets)
    halves = [np.sort(rng.permutation(half)[: samples // 2]) for half in buffer.split(2)]
    objective, prepared = agent.objective.pooled([buffer.samples])
    statistics = objective.at(agent.policy, points, prepared(buffer.samples), halves)
    return statistics.reshape(lines, LINE_POINTS, 2, loss.STATISTICS).transpose(2, 0, 1, 3)


def _joints(sampler: Sampler) -> np.ndarray | None:
    try:
        return sampler.simulator.joints()
    except InputError:
        return None


def _behaviour(
    sampler: Sampler, agent: Agent, buffer: Episodes, joints: np.ndarray | None, torques: Torques | None
) -> dict[str, float]:
    measures = dict.fromkeys(("coverage", "effort", "saturation", "sign_flips", "policy_std"), np.nan)
    if not isinstance(sampler.controller.action_space, spaces.Box):
        return measures
    measures["policy_std"] = float(np.exp(agent.policy.parameters[: agent.policy.network.outputs]).mean())
    if joints is not None:
        measures["coverage"] = behaviour.coverage(buffer.states[:, : len(joints)], joints)
    if torques:
        applied = buffer.states[:, -len(torques.columns) :]
        measures |= behaviour.torque_use(applied, torques.low, torques.high, buffer.lengths)
    return measures
