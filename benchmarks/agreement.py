"""Checks that speed cost nothing: the fused and the stock engine learn alike, through the pipeline."""

import tempfile
from pathlib import Path

import numpy as np

from actionscape.analysis.curves import binned
from actionscape.cli import init
from actionscape.store import hdf5
from benchmarks.timing import heading, row
from benchmarks.workflow import snakemake

TASKS, ENGINES, SEEDS, STEPS, POINTS = ("pendulum", "reacher"), ("fused", "sb3"), 5, 300_000, 6
CONFIG = {
    "name": "agreement",
    "compare": [{"task": task, "modes": list(ENGINES)} for task in TASKS],
    "variants": {engine: {"mode": "torque", "training": {"engine": engine}} for engine in ENGINES},
    "seeds": SEEDS,
    "training": {"steps": STEPS},
}


def curves(folder: Path, task: str, engine: str) -> np.ndarray:
    """[seed, point]"""
    runs = (hdf5.read(path, "episodes") for path in sorted(folder.glob(f"results/*/runs/{task}/{engine}/*.h5")))
    return np.array([binned(run["step"], run["return"], STEPS, POINTS)[1] for run in runs])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        init(folder := Path(name))
        snakemake(folder, CONFIG, "train", cores=2)
        columns = (f"to {STEPS // POINTS * (point + 1) // 1000}k" for point in range(POINTS))
        heading(f"Training return: mean ± deviation over {SEEDS} seeds", "task", "engine", *columns)
        for task in TASKS:
            fused, stock = both = [curves(folder, task, engine) for engine in ENGINES]
            for engine, seeds in zip(ENGINES, both, strict=True):
                row(task, engine, *(f"{point.mean():.4g} ± {float(f'{point.std(ddof=1):.2g}'):g}" for point in seeds.T))
            deviation = np.sqrt((fused.var(axis=0, ddof=1) + stock.var(axis=0, ddof=1)) / 2)
            row(task, "gap / deviation", *(f"{gap:.2f}" for gap in (fused - stock).mean(axis=0) / deviation))
