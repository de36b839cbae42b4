"""One unit of each analysis at the paper's exact budget, beside the same agent's result in a finished study.

python -m checks.paper_units results/study
"""

import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from actionscape.analysis.ruggedness import surface_ruggedness
from actionscape.cli import init
from actionscape.config.overlays import overlaid, read_config
from actionscape.figures.stored import SURFACES, TERMS
from actionscape.store import hdf5
from benchmarks.timing import heading, row
from benchmarks.workflow import snakemake


class Unit(NamedTuple):
    stage: str
    task: str
    mode: str

    @property
    def path(self) -> str:
        return f"{self.stage}/{self.task}/{self.mode}/seed0.h5"


LANDSCAPE, GRADIENT = Unit("landscapes", "reacher-easy", "torque"), Unit("gradients", "reacher", "position")


def build(unit: Unit, folder: Path, study: Path) -> tuple[Path, float, float]:
    """The result's file, and the seconds and peak MB of the Snakemake call that made it from the trained agent."""
    init(folder)
    # One checkpoint besides step 0.
    changes = {"compare": [{"task": unit.task, "modes": [unit.mode]}], "seeds": 1, "gradients": {"checkpoints": 1}}
    config = overlaid(read_config(folder / "presets/paper.yaml"), changes)
    snakemake(folder, config, "train", cores=2)
    seconds, megabytes = snakemake(folder, config, unit.stage, cores=2)
    path = folder / "results/paper" / unit.path
    if hdf5.read_header(path).source != hdf5.read_header(study / unit.path).source:
        raise RuntimeError(f"{study / unit.path} belongs to another agent")
    return path, seconds, megabytes


def compare_landscapes(reduced: dict[str, np.ndarray], full: dict[str, np.ndarray]) -> None:
    _, ours, theirs = np.intersect1d(reduced["x"].round(9), full["x"].round(9), return_indices=True)
    columns = ("correlation", "of its halves: study", "paper", "ruggedness: study", "paper")
    heading(f"Surfaces, correlated at the {len(ours) ** 2} points that both grids have", "surface", *columns)
    for surface, name in SURFACES.items():
        shared = reduced[name][np.ix_(ours, ours)].ravel(), full[name][np.ix_(theirs, theirs)].ravel()
        halves = [arrays[f"halves/{name}"] for arrays in (reduced, full)]
        correlations = [np.corrcoef(pair)[0, 1] for pair in (shared, *(both.reshape(2, -1) for both in halves))]
        row(surface, *(f"{value:.3f}" for value in (*correlations, *map(surface_ruggedness, halves))))


def compare_gradients(reduced: dict[str, np.ndarray], full: dict[str, np.ndarray]) -> None:
    heading("Gradient quality", "step", "term", "cosine: study", "corrected", "paper", "reliability: study", "paper")
    for index in (0, -1):
        for term in TERMS:
            shown = ((reduced, "cosine"), (reduced, "corrected"), (full, "cosine"))
            shown += ((reduced, "reliability"), (full, "reliability"))
            numbers = (f"{arrays[f'{kind}/{term}'][index]:.3f}" for arrays, kind in shown)
            row(f"{full['step'][index]:,}", term, *numbers)


def main(study: Path) -> None:
    comparisons = {LANDSCAPE: compare_landscapes, GRADIENT: compare_gradients}
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        built = list(pool.map(lambda unit: build(unit, Path(name, unit.stage), study), comparisons))
        heading("Side by side, a core each", "unit", "seconds", "peak MB")
        for unit, (_, seconds, megabytes) in zip(comparisons, built, strict=True):
            row(unit.path, f"{seconds:.0f}", f"{megabytes:.0f}")
        for (unit, compare), (path, *_) in zip(comparisons.items(), built, strict=True):
            compare(hdf5.read(study / unit.path), hdf5.read(path))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
