"""A condition's gains, and how well they track."""

from typing import Any

from actionscape.config.settings import ConditionSettings
from actionscape.control.controller import TORQUE
from actionscape.control.gains import TUNED
from actionscape.pipeline.stages.definition import Job, Stage
from actionscape.runtime.deferred import deferred
from actionscape.store.files import Made

with deferred():
    from actionscape.control.setup import Setup
    from actionscape.control.tuning import assess_gains, scaled_gains
    from actionscape.store.gains import read_gains


def _find(job: Job[ConditionSettings]) -> Made:
    wanted, assessment = job.settings.gains, dict[str, Any](error=None)
    if wanted.source is None:
        return Made(assessment)
    setup = Setup.of(job.settings)
    found = read_gains(job.twin) if job.twin else setup.find_gains(wanted, progress=True)
    controller = setup.with_gains(found).attach(setup.task.simulator(1))
    gains = scaled_gains(dict(zip(controller.gain_names, controller.gains[:, 0].tolist(), strict=True)), wanted.scale)
    if controller.target_kind == TORQUE:
        return Made(gains | assessment)
    return Made(gains | assess_gains(controller.simulator, setup.with_gains(gains)))


def _unscaled(settings: ConditionSettings) -> ConditionSettings | None:
    """Tuning twice gives nothing new."""
    unscaled = settings.model_copy(update={"gains": settings.gains.model_copy(update={"scale": 1.0})})
    return unscaled if settings.gains.source == TUNED.name else None


GAINS = Stage(
    "gains",
    rule="find_gains",
    target="gains",
    plan=lambda condition: [condition.settings],
    compute=_find,
    per_seed=False,
    twin=_unscaled,
    is_empty=lambda settings: settings.gains.source is None,
    suffix=".yaml",
    is_local=True,
)
