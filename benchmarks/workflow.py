"""The pipeline as a user calls it: start-up, cores, and how cost grows with the budget."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from actionscape.cli import init
from benchmarks.timing import heading, on_cores, row, spread

SMALL = {"name": "bench", "compare": [{"task": "cheetah-run", "modes": ["torque", "position"]}], "seeds": 4}
# A child's peak memory starts at that of its parent, so a small process stands in between.
_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def snakemake(folder: Path, config: dict[str, Any], *arguments: str, cores: int = 1) -> tuple[float, float]:
    """Seconds, and the peak memory of the largest process in MB."""
    (folder / "bench.yaml").write_text(yaml.safe_dump(config))
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores", str(cores), "--configfile", "bench.yaml"]
    with on_cores(cores):
        start = time.perf_counter()
        done = subprocess.run([sys.executable, "-c", _PEAK, *command], cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr[-3000:])
    return time.perf_counter() - start, int(done.stdout.split()[-1]) / 1024


def _seconds_of_a_job(folder: Path, config: dict[str, Any], output: str) -> tuple[float, float]:
    """Less the time of the same call when there is nothing to do."""
    path = f"results/bench/{output}/cheetah-run/position/seed0.h5"
    source = "gains/cheetah-run/position.yaml" if output == "runs" else "runs/cheetah-run/position/seed0.h5"
    snakemake(folder, config, f"results/bench/{source}")
    seconds, megabytes = snakemake(folder, config, path, "--force")
    return seconds - snakemake(folder, config, path)[0], megabytes


def pipeline(repeats: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        init(folder)
        tiny = SMALL | {"training": {"steps": 2, "ppo": {"n_steps": 2, "batch_size": 2}}}
        snakemake(folder, tiny | {"seeds": 1}, "landscapes", "gradients", cores=2)
        start_up = np.array([_seconds_of_a_job(folder, tiny, "runs")[0] for _ in range(repeats)])

        wall = {}
        for cores in (1, 2):
            shutil.rmtree(folder / "results")
            wall[cores] = snakemake(folder, SMALL, cores=cores)[0]
        nothing = np.array([snakemake(folder, SMALL)[0] for _ in range(repeats)])
        figure = "results/bench/figures/landscapes-cheetah-run.pdf"
        redraw = np.array([snakemake(folder, SMALL, figure, "--force")[0] for _ in range(repeats)])
        paper = yaml.safe_load((folder / "presets/paper.yaml").read_text())
        dag = np.array([snakemake(folder, paper, "--dry-run")[0] for _ in range(repeats)])

        heading("Snakemake", "what", "measured", "target")
        row("start-up of a training job, s", spread(start_up, most=3), 3)
        row("a run with nothing to do, s", spread(nothing, most=5), 5)
        row("redrawing one figure, s", spread(redraw, most=15), 15)
        row("the paper preset's DAG, s", spread(dag, most=15), 15)
        row(f"2 cores against 1 ({wall[1]:.0f} s)", spread(np.array([wall[1] / wall[2]]), 1.8), 1.8)


def growth(repeats: int) -> None:
    with tempfile.TemporaryDirectory() as name:
        init(folder := Path(name))
        heading("Ten times the budget (cheetah-run)", "job", "seconds", "× time (target 10.5)", "peak MB")
        budgets = {
            "runs": ("training", "steps", 200_000, {}),
            "landscapes": ("landscape", "samples", 20_000, {"grid": 7}),
            "gradients": ("gradients", "samples", 1_000_000, {"checkpoints": 1}),
        }
        for output, (section, key, size, rest) in budgets.items():
            small, large = (
                _seconds_of_a_job(folder, SMALL | {section: {key: n, **rest}}, output) for n in (size, 10 * size)
            )
            ratio = spread(np.array([large[0] / small[0]]), most=10.5)
            row(
                f"{output}, {size:,} {key}",
                f"{small[0]:.1f} → {large[0]:.1f}",
                ratio,
                f"{small[1]:.0f} → {large[1]:.0f}",
            )
