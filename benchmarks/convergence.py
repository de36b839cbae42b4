"""How many samples the analyses need, measured at the last checkpoints of a study's stored runs.

Each of the first paper's conditions that has five seeds there is measured.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from actionscape import gradient_quality, load_policy
from actionscape.analysis import gradients
from actionscape.analysis.directions import draw_directions
from actionscape.api.analyses import _prepare
from actionscape.learning.agent import Agent
from actionscape.learning.objective import Objective
from actionscape.learning.sampling import Sampler
from actionscape.papers.conditions import PAPER_MODES
from actionscape.runtime.streams import draw_seed
from benchmarks.timing import heading, row

SEEDS = 5
#: The large reference is made of this many small ones.
SMALL, PIECES = 25_000, 64
LADDER = (25_000, 50_000, 100_000, 200_000, 400_000)
GRID, RETURN_SAMPLES, LOSS_SAMPLES = 7, 60_000, 200_000
SURFACE_BUDGETS = (2000, 10_000, 30_000)
WANTED_CORRELATION = 0.99


def cosine_errors(runs: list[Path], sampler: Sampler, agent: Agent, rng: np.random.Generator) -> pd.DataFrame:
    """By budget and term: the cosine's root mean squared error, over its deviation between seeds."""
    horizon = sampler.simulator.horizon
    estimates = sampler.collect(agent, 32_000 // horizon, rng).samples
    order = rng.permutation(32_000)

    def cosines(pieces: np.ndarray) -> pd.Series:
        return pd.Series(gradients.mean_cosines(agent, estimates, order, 64, pieces.mean(axis=0)))

    pieces = np.array(
        [gradients.chunk_gradients(sampler, agent, SMALL, horizon, rng, int)[0].mean(axis=0) for _ in range(PIECES)]
    )
    errors = {}
    for budget in LADDER:
        # Each reference is compared with one from all the other samples.
        groups = np.arange(PIECES).reshape(-1, budget // SMALL)[:16]
        gaps = pd.DataFrame(cosines(pieces[group]) - cosines(np.delete(pieces, group, axis=0)) for group in groups)
        errors[budget] = (gaps**2).mean() ** 0.5
    seeds = [gradient_quality(load_policy(run), samples=100_000, lines=0, progress=False) for run in runs]
    spread = pd.DataFrame({term: seed[f"cosine/{term}"][0] for term in Objective.terms} for seed in seeds).std()
    return pd.DataFrame(errors).T / spread


def surfaces(sampler: Sampler, agent: Agent, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Each as [1000 samples, grid point]."""
    axis = np.linspace(-1, 1, GRID, dtype=np.float32)
    first, second = draw_directions(agent.policy, rng, 2)
    points = np.array([agent.policy.parameters + x * first + y * second for x in axis for y in axis])
    horizon = sampler.simulator.horizon
    waves = [(size, draw_seed(rng)) for size in sampler.waves(RETURN_SAMPLES // horizon)]
    returns = [
        np.hstack([sampler.discounted_returns(agent.policy, point[None], *wave) for wave in waves]) for point in points
    ]
    buffer = sampler.collect(agent, LOSS_SAMPLES // horizon, rng)
    objective, prepared = agent.objective.pooled([buffer.samples])
    losses = objective.at(agent.policy, points, prepared(buffer.samples), buffer.split(LOSS_SAMPLES // 1000))
    by_term = {term: losses[..., statistic].T for term, statistic in Objective.terms.items()}
    return {"return": np.reshape(returns, (len(points), RETURN_SAMPLES // 1000, -1)).mean(axis=2).T} | by_term


def approach(surface: np.ndarray) -> pd.Series:
    """Correlations with the other samples' surface; and the budget for the wanted one, as noise falls with 1 / n."""
    found = {}
    for budget in SURFACE_BUDGETS:
        size = budget // 1000
        groups = np.arange(len(surface) // size * size).reshape(-1, size)
        pairs = ((surface[group].mean(axis=0), np.delete(surface, group, axis=0).mean(axis=0)) for group in groups)
        found[budget] = np.mean([np.corrcoef(*pair)[0, 1] for pair in pairs])
    centred = surface - surface.mean(axis=1, keepdims=True)
    noise = centred.var(axis=0, ddof=1).mean()
    signal = centred.mean(axis=0).var() - noise / len(surface)
    needed = 1000 * noise / signal / (WANTED_CORRELATION**-2 - 1) if signal > 0 else np.inf
    return pd.Series(found | {"needed": needed})


def measure(folder: Path) -> tuple[pd.DataFrame, pd.DataFrame]:
    torch.set_num_threads(1)
    runs, rng = [folder / f"seed{seed}.h5" for seed in range(SEEDS)], np.random.default_rng(0)
    sampler, agent = _prepare(load_policy(runs[0]), None, None)
    approaches = {name: approach(surface) for name, surface in surfaces(sampler, agent, rng).items()}
    return cosine_errors(runs, sampler, agent, rng), pd.DataFrame(approaches)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks.convergence", description=__doc__)
    parser.add_argument("results", type=Path, help="such as results/study")
    runs = parser.parse_args().results / "runs"
    conditions = [(task, mode) for task, modes in PAPER_MODES.items() for mode in modes]
    conditions = [c for c in conditions if runs.joinpath(*c, f"seed{SEEDS - 1}.h5").exists()]
    with ProcessPoolExecutor() as pool:
        measured = dict(zip(conditions, pool.map(measure, [runs.joinpath(*c) for c in conditions]), strict=True))

    ladder = ", ".join(f"{budget // 1000}k" for budget in LADDER)
    heading(f"The cosine's error over its spread, at {ladder} samples", "task", "mode", *Objective.terms)
    for condition, (errors, _) in measured.items():
        row(*condition, *(" ".join(f"{error:.2f}" for error in errors[term]) for term in Objective.terms))
    ladder = ", ".join(f"{budget // 1000}k" for budget in SURFACE_BUDGETS)
    title = f"A surface's correlation at {ladder} samples, and the samples for {WANTED_CORRELATION}"
    heading(title, "task", "mode", "return", *Objective.terms)
    for condition, (_, approaches) in measured.items():
        cells = ("{:.3f} {:.3f} {:.3f}; {:,.0f}".format(*approaches[name]) for name in approaches)
        row(*condition, *cells)
