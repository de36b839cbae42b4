"""A condition's final policies, and action 0, on fresh episodes."""

from typing import Annotated

from pydantic import Field

from actionscape.config.conditions import Condition
from actionscape.config.fields import Section, Whole
from actionscape.config.settings import ConditionSettings
from actionscape.pipeline.costs import step_microseconds
from actionscape.pipeline.stages.definition import Job, Stage
from actionscape.runtime.deferred import deferred
from actionscape.store.files import Made

with deferred():
    import numpy as np

    from actionscape.analysis.evaluation import evaluate
    from actionscape.learning.stored import StoredRun


class Evaluation(Section):
    key = "evaluation"

    episodes: Annotated[Whole, Field(ge=2, le=100_000)] = 16


class EvaluationSettings(ConditionSettings):
    seeds: int
    evaluation: Evaluation


def _plan(condition: Condition) -> list[EvaluationSettings]:
    own: dict = {
        "seeds": condition.variant.seeds,
        "evaluation": Evaluation(**dict(condition.variant.section(Evaluation))),
    }
    return [EvaluationSettings(**dict(condition.settings), **own)] if condition.is_compared else []


def _evaluate(job: Job[EvaluationSettings]) -> Made:
    setup, episodes = StoredRun(job.sources[0]).setup, job.settings.evaluation.episodes
    controller = setup.controller(min(episodes, setup.task.kind.best_copies))
    seeds = [evaluate(controller, StoredRun(path).final_actor(), episodes) for path in job.sources]
    idle = evaluate(controller, lambda _: np.zeros_like(controller.action), episodes)
    arrays = {name: np.array([seed[name] for seed in seeds]) for name in idle}
    return Made(arrays | {f"idle/{name}": values for name, values in idle.items()})


def _seconds(settings: EvaluationSettings) -> float:
    steps = (settings.seeds + 1) * settings.evaluation.episodes * settings.task.definition.horizon
    return steps * (step_microseconds(settings) + 10) / 1e6


EVALUATIONS = Stage(
    "evaluations",
    rule="evaluate_agents",
    target="evaluate",
    plan=_plan,
    compute=_evaluate,
    made_from=("runs",),
    per_seed=False,
    section=Evaluation,
    seconds=_seconds,
    memory=lambda settings, sizes: 32 * (15e6 + sizes.model),
    libraries_mb=1500,
)
