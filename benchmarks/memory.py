"""The memory that jobs ask of a cluster, beside what they take."""

import tempfile
from pathlib import Path

from actionscape.cli import init
from actionscape.config.overlays import layered_config
from actionscape.pipeline.plan import Plan
from benchmarks.timing import heading, row
from benchmarks.workflow import snakemake

SHORT = {
    "name": "bench",
    "seeds": 1,
    "training": {"steps": 256, "checkpoints": 4, "ppo": {"n_steps": 64, "n_epochs": 1}},
    "landscape": {"grid": 5, "samples": 100},
    "gradients": {"checkpoints": 1, "samples": 1000, "minibatches": 10, "lines": 1, "line_samples": 64},
}
WIDE = {"ppo": {"policy_kwargs": {"net_arch": [2048, 2048], "ortho_init": False}}}
MANY = {"gradients": {"samples": 150_000, "minibatches": 2000}, "landscape": {"loss_samples": 200_000}}
CASES = {
    "the default network": {"task": "cheetah-run"},
    "2×2,048 units": {"task": "pendulum", "training": WIDE},
    "348 observations, many samples": {"task": "Humanoid-v5", **MANY},
    "a grid of 501": {"task": "pendulum", "landscape": {"grid": 501}},
}


def requests(repeats: int) -> None:
    heading("Memory of a job in MB, taken / asked for", "case", "training", "landscape", "gradients")
    for case, entry in CASES.items():
        with tempfile.TemporaryDirectory() as name:
            init(folder := Path(name))
            config = SHORT | {"compare": [entry | {"modes": ["torque"]}]}
            cells = []
            for result in Plan(layered_config(folder / "config.yaml", config)).results.values():
                if result.stage.name not in ("runs", "landscapes", "gradients"):
                    continue
                asked = result.memory_mb()
                taken = snakemake(folder, config, result.path)[1]
                cells.append(f"{taken:,.0f} / {asked:,}" + " **missed**" * (taken > asked))
            row(case, *cells)
