"""What the stages' rough costs share, and what a job asks of a cluster. No result depends on these."""

import math
from typing import NamedTuple

from actionscape.config.settings import ConditionSettings, RunSettings

#: Steps, where the task does not say.
EPISODE = 1000
_START_UP_SECONDS = 30


class Sizes(NamedTuple):
    """The defaults cover the built-in tasks."""

    observations: int = 24
    actions: int = 6
    #: Bytes of one copy's model.
    model: int = 0

    @property
    def sample(self) -> int:
        """In bytes. A sample is held about three times over while it is gathered."""
        return 12 * (self.observations + 3 * self.actions + 12)

    def network(self, settings: RunSettings) -> int:
        return 4 * settings.training.ppo.policy_kwargs.weights(self.observations, self.actions)


def step_microseconds(settings: ConditionSettings) -> float:
    return settings.task.definition.microseconds * (1.5 if settings.control.rate == "physics" else 1)


def runtime_minutes(estimated_seconds: float, attempt: int) -> int:
    """Three times the estimate, for slower nodes, and as much again at each retry."""
    return math.ceil(attempt * 3 * (estimated_seconds + _START_UP_SECONDS) / 60) + 5
