"""A trained agent, with its episodes and checkpoints."""

from actionscape.config.conditions import Condition
from actionscape.config.settings import RunSettings
from actionscape.learning.learners.ppo import is_stock
from actionscape.pipeline.costs import EPISODE, Sizes, step_microseconds
from actionscape.pipeline.stages.definition import Job, Stage
from actionscape.runtime.deferred import deferred
from actionscape.store.files import Made

with deferred():
    from actionscape.control.setup import Setup
    from actionscape.learning.training import train
    from actionscape.store.gains import read_gains


def _train(job: Job[RunSettings]) -> Made:
    settings, gains = job.settings, read_gains(job.sources[0])
    arrays, agent = train(Setup.of(settings, gains), settings.training, settings.seed, job.name)
    return Made(arrays, {"agent": agent, "gains": gains})


def _steps(settings: RunSettings) -> int:
    return EPISODE * (settings.training.episodes or 0) or settings.training.steps


def _seconds(settings: RunSettings) -> float:
    training = settings.training
    return _steps(settings) * (step_microseconds(settings) + training.learner.microseconds(training)) / 1e6


def _memory(settings: RunSettings, sizes: Sizes) -> float:
    training, layers = settings.training, settings.training.ppo.policy_kwargs.net_arch
    rollout = training.envs * training.ppo.n_steps
    # Episodes and checkpoints are kept until the end, and copied for writing.
    kept = (13 + 3 * training.checkpoints) * sizes.network(settings) + 1.5 * _steps(settings)
    # Torch keeps every layer's output and gradient for a whole batch.
    batch = 12 * sum(layers.pi + layers.vf) * min(training.ppo.batch_size, rollout) * is_stock(training)
    return kept + batch + 2 * rollout * sizes.sample + training.envs * (15e6 + sizes.model)


RUNS = Stage(
    "runs",
    rule="train_agent",
    target="train",
    plan=Condition.runs,
    compute=_train,
    made_from=("gains",),
    packages=("stable-baselines3", "torch"),
    seconds=_seconds,
    memory=_memory,
    libraries_mb=1500,
)
