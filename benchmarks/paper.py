"""The paper preset, without running it: its cost from the measured rates, and drawing at its size."""

import tempfile
import time
from collections import defaultdict
from contextlib import chdir
from pathlib import Path

import numpy as np

from actionscape.cli import init
from actionscape.config.overlays import layered_config, overlaid, read_config
from actionscape.papers.conditions import PAPER_MODES
from actionscape.pipeline.exhibits import plan_exhibits
from actionscape.pipeline.plan import Plan
from actionscape.pipeline.results import PlannedResult
from actionscape.store.files import write_atomically
from benchmarks.sampling import analysis_costs
from benchmarks.timing import heading, row
from benchmarks.training import LARGE_BATCHES, other_costs, training_costs
from benchmarks.workflow import snakemake

REPOSITORY = Path(__file__).parents[1]
PAPER = read_config(REPOSITORY / "presets/paper.yaml")


def _plan() -> Plan:
    return Plan(layered_config(REPOSITORY / "config.yaml", PAPER))


def _microseconds(result: PlannedResult, task: str, repeats: int) -> tuple[float, float]:
    """Ours and stock SB3's. In the analyses, SB3 is charged for its sampling alone."""
    measured = training_costs(task, repeats) | analysis_costs(task, repeats)
    rate, settings = {name: np.median(costs) for name, costs in measured.items()}, result.settings
    if result.stage.name == "runs":
        steps, large = settings.training.steps, other_costs(repeats)[LARGE_BATCHES]
        if settings.training.envs > 1:
            return steps * np.median(large["ours"]), steps * np.median(large["sb3"])
        return steps * rate.get(settings.control.mode, rate["position"]), steps * rate["sb3"]
    if result.stage.name == "gradients":
        samples = (settings.gradients.checkpoints + 1) * settings.gradients.samples
        return samples * rate["gradients"], samples * rate["sb3_sampling"]
    budget = settings.landscape
    sampled, evaluated = (budget.grid**2 * count for count in (budget.samples, budget.loss_samples))
    return sampled * rate["landscape"] + evaluated * rate["loss"], sampled * rate["sb3_sampling"]


def core_hours(repeats: int) -> None:
    """Gain tuning, classic control and drawing take minutes, and are left out."""
    plan, hours = _plan(), defaultdict(lambda: np.zeros(2))
    for condition in plan.conditions:
        if (task := condition.task_label.removeprefix("joint-")) in PAPER_MODES:
            for stage in ("runs", "landscapes", "gradients"):
                for result in plan.stages[condition][stage]:
                    part = stage if condition.role == "main" else condition.role
                    hours[part] += np.array(_microseconds(result, task, repeats)) / 3.6e9
    sums = {"the first three": sum(hours[stage] for stage in ("runs", "landscapes", "gradients"))}
    heading("The paper preset in core-hours, extrapolated", "part", "ours", "stock SB3")
    for part, both in (hours | sums | {"all": sum(hours.values())}).items():
        row(part, *(f"{value:,.1f}" for value in both))


def drawing(repeats: int) -> None:
    """Every result is a link to one of the paper's shape, computed from few samples."""
    one = {"compare": [{"task": "reacher", "modes": ["position"]}], "seeds": 1, "name": "bench"}
    few = {"landscape": {"samples": 100}, "gradients": {"samples": 1000, "line_samples": 1000}}
    with tempfile.TemporaryDirectory() as name, chdir(name):
        init(folder := Path(name))
        snakemake(folder, overlaid(PAPER, one | few), "landscapes", "gradients")
        plan, seconds = _plan(), {}
        for result in plan.results.values():
            Path(result.path).parent.mkdir(parents=True, exist_ok=True)
            Path(result.path).symlink_to(next((folder / "results/bench" / result.stage.name).rglob("*.*")))
        for (kind, key), exhibit in plan_exhibits(plan).items():
            order, start = exhibit.order, time.perf_counter()
            for path, content in zip(exhibit.paths, order.contents(), strict=True):
                write_atomically(path, content)
            seconds[f"{kind} `{key}`"] = time.perf_counter() - start
    heading("Drawing at the paper's size, once", "exhibit", "seconds")
    for exhibit in dict.fromkeys([*sorted(seconds, key=seconds.get, reverse=True)[:3], "report `report`"]):
        row(exhibit, f"{seconds[exhibit]:.1f}")
    row(f"all {len(seconds)}", f"{sum(seconds.values()):.0f}")
