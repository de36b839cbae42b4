"""Gradient quality along a run."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field

from actionscape.config.conditions import Condition
from actionscape.config.fields import Section, SeededSection, Whole
from actionscape.config.settings import RunSettings
from actionscape.errors import DivergedError
from actionscape.pipeline.costs import EPISODE, Sizes, step_microseconds
from actionscape.pipeline.stages.definition import Job, Stage
from actionscape.runtime.deferred import deferred
from actionscape.store.files import Made

with deferred():
    import numpy as np

    from actionscape.analysis import gradients
    from actionscape.learning.sampling import Sampler
    from actionscape.learning.stored import StoredRun
    from actionscape.runtime.progress import progress_bar


class EstimateSection(Section):
    checkpoints: Annotated[Whole, Field(ge=1, le=1000)] = 3
    samples: Annotated[Whole, Field(ge=1, le=10**10)] = 16_000
    minibatches: Annotated[Whole, Field(ge=1, le=10_000)] = 100
    batch_size: Annotated[Whole, Field(ge=2, le=1024)] = 64
    lines: Annotated[Whole, Field(ge=0, le=100)] = 2
    line_samples: Annotated[Whole, Field(ge=2, le=10**7)] = 4000


class Gradients(EstimateSection, SeededSection):
    key = "gradients"


class GradientSettings(RunSettings):
    gradients: EstimateSection


def _plan(condition: Condition) -> Iterator[GradientSettings]:
    wanted = condition.variant.section(Gradients).model_dump(exclude={"seeds"})
    wanted["checkpoints"] = min(wanted["checkpoints"], condition.training.checkpoints)
    budget = EstimateSection(**wanted)
    return (GradientSettings(**dict(run), gradients=budget) for run in condition.runs(Gradients))


def _measure(job: Job[GradientSettings]) -> Made:
    run, budget, (part, parts) = StoredRun(job.sources[0], job.settings), dict(job.settings.gradients), job.part
    # Step 0, and evenly spaced ones of the stored checkpoints.
    chosen = np.unique(np.linspace(0, len(run.steps) - 1, budget.pop("checkpoints") + 1).round().astype(int))
    mine, sampler, seed, rows = np.array_split(chosen, parts)[part], Sampler(run.setup), job.settings.seed, []
    with progress_bar(len(mine) * job.settings.gradients.samples, "gradients", "sample") as bar:
        for index in mine:
            agent, step = run.agent(index), int(run.steps[index])
            try:
                rows.append(gradients.measure_checkpoint(sampler, agent, seed, step, **budget, advance=bar.update))
            except DivergedError as cause:
                raise DivergedError(f"checkpoint of step {step}: {cause}") from cause
    return Made(gradients.stack_rows(rows))


def _join(parts: list[dict[str, Any]]) -> dict[str, Any]:
    return gradients.join_parts(parts)


def _seconds(settings: GradientSettings) -> float:
    each = step_microseconds(settings) + 6 * settings.training.ppo.policy_kwargs.microseconds
    return (settings.gradients.checkpoints + 1) * (settings.gradients.samples + 50_000) * each / 1e6


def _memory(settings: GradientSettings, sizes: Sizes) -> float:
    budget = settings.gradients
    # A gradient for each chunk of the reference, in double precision, and a copy of them all.
    chunks = min(max(budget.samples // 100_000, 16 if budget.samples < 150_000 else 32), 128)
    networks = 21 + settings.training.checkpoints + 4 * chunks + 2 * budget.lines
    held = min(budget.samples, 150_000) + 1.2 * budget.minibatches * budget.batch_size + 32 * EPISODE
    return networks * sizes.network(settings) + 2 * held * sizes.sample + 8 * sizes.model


GRADIENTS = Stage(
    "gradients",
    rule="measure_gradients",
    target="gradients",
    plan=_plan,
    compute=_measure,
    made_from=("runs",),
    section=Gradients,
    is_analysis=True,
    seconds=_seconds,
    memory=_memory,
    pieces=lambda settings: settings.gradients.checkpoints + 1,
    join=_join,
)
