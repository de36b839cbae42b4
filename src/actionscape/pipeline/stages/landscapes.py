"""The return and the loss around a run's last checkpoint."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from actionscape.config.conditions import Condition
from actionscape.config.fields import Nullable, Positive, Section, SeededSection, Whole, one_of
from actionscape.config.settings import RunSettings
from actionscape.pipeline.costs import EPISODE, Sizes, step_microseconds
from actionscape.pipeline.stages.definition import Job, Stage
from actionscape.runtime.deferred import deferred
from actionscape.store.files import Made

with deferred():
    from actionscape.analysis import landscapes
    from actionscape.learning.sampling import Sampler
    from actionscape.learning.stored import StoredRun


def _odd(grid: int) -> int:
    if grid % 2 == 0:
        raise ValueError(f"must be odd, so that the trained agent is a point of the grid; use {grid + 1}")
    return grid


class GridSection(Section):
    grid: Annotated[Whole, Field(ge=3, le=501), AfterValidator(_odd)] = 9
    radius: Positive = 1.0
    scaling: Annotated[str, one_of("neuron", "input")] = "neuron"


class Landscape(GridSection, SeededSection):
    key = "landscape"

    return_seeds: Annotated[Whole, Field(ge=0, le=1000)] = 1
    samples: Annotated[Whole, Field(ge=1, le=10**8)] = 2000
    loss_samples: Annotated[Annotated[Whole, Field(ge=1, le=10**8)] | None, Nullable] = None

    def surfaces(self, with_return: bool) -> "Surfaces":
        grid, loss_samples = self.model_dump(include=set(GridSection.model_fields)), self.loss_samples or self.samples
        return Surfaces(**grid, with_return=with_return, samples=self.samples * with_return, loss_samples=loss_samples)


class Surfaces(GridSection):
    with_return: bool
    samples: int
    loss_samples: int


class LandscapeSettings(RunSettings):
    landscape: Surfaces


def _plan(condition: Condition) -> Iterator[LandscapeSettings]:
    wanted = condition.variant.section(Landscape)
    for run in condition.runs(Landscape):
        yield LandscapeSettings(**dict(run), landscape=wanted.surfaces(run.seed < wanted.return_seeds))


def _map(job: Job[LandscapeSettings]) -> Made:
    run, settings = StoredRun(job.sources[0], job.settings), job.settings
    agent, budget = run.agent(-1), dict[str, Any](settings.landscape, part=job.part, progress=True)
    return Made(landscapes.map_landscape(Sampler(run.setup), agent.policy, agent.objective, settings.seed, **budget))


def _join(parts: list[dict[str, Any]]) -> dict[str, Any]:
    return landscapes.join_parts(parts)


def _seconds(settings: LandscapeSettings) -> float:
    budget, forward = settings.landscape, settings.training.ppo.policy_kwargs.microseconds
    each = budget.samples * (step_microseconds(settings) + forward) + budget.loss_samples * forward
    return budget.grid**2 * each / 1e6


def _memory(settings: LandscapeSettings, sizes: Sizes) -> float:
    budget = settings.landscape
    # The return surface runs as many points at once as there are copies for their episodes.
    together = min(budget.grid**2, 8 if sizes.model else max(1, 256 // max(2, budget.samples // EPISODE)))
    networks = 17 + settings.training.checkpoints + 3 * together * budget.with_return
    samples = 2 * max(min(budget.loss_samples, 200_000), 16 * EPISODE)
    return networks * sizes.network(settings) + samples * sizes.sample + 8 * sizes.model + 1000 * budget.grid**2


LANDSCAPES = Stage(
    "landscapes",
    rule="map_landscape",
    target="landscapes",
    plan=_plan,
    compute=_map,
    made_from=("runs",),
    section=Landscape,
    is_analysis=True,
    seconds=_seconds,
    memory=_memory,
    pieces=lambda settings: settings.landscape.grid**2,
    join=_join,
)
