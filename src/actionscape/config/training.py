"""The section `training`."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from actionscape.catalog import LEARNERS
from actionscape.config.fields import Nullable, Positive, Section, Whole, one_of, with_sections
from actionscape.config.ppo import Ppo
from actionscape.learning.learners.definition import Learner


class Normalize(Section):
    """The arguments of SB3's VecNormalize."""

    norm_obs: bool = True
    norm_reward: bool = True
    clip_obs: Positive = 10.0
    clip_reward: Positive = 10.0
    epsilon: Positive = 1e-8


def _switch(value: Any) -> Any:
    if value is None or isinstance(value, dict | Normalize):
        return value
    try:
        return Normalize().model_dump() if TypeAdapter(bool).validate_python(value) else None
    except ValidationError:
        raise ValueError(f"should be true, false or keys with values, not {value}") from None


class Training(with_sections(learner.section for learner in LEARNERS.values())):  # type: ignore[misc]
    algorithm: Annotated[str, one_of(*LEARNERS)] = "ppo"
    engine: Annotated[str, one_of("fused", "sb3")] = "fused"
    steps: Annotated[Whole, Field(ge=1, le=10**10)] = 300_000
    episodes: Annotated[Annotated[Whole, Field(ge=1, le=10**7)] | None, Nullable] = None
    checkpoints: Annotated[Whole, Field(ge=1, le=1000)] = 20
    envs: Annotated[Whole, Field(ge=1, le=1024)] = 1
    normalize: Annotated[Normalize | None, BeforeValidator(_switch)] = None
    ppo: Ppo = Ppo.model_construct()

    @property
    def learner(self) -> Learner:
        return LEARNERS[self.algorithm]

    @property
    def unit(self) -> str:
        """What its length is counted in."""
        return "episodes" if self.episodes else "steps"

    @property
    def length(self) -> int:
        return self.episodes or self.steps

    def resolved(self) -> "Training":
        """With only what decides a run. Raises an `InputError` if its learner cannot train so."""
        learner = self.learner
        learner.check(self)
        others = {other.section.key for other in LEARNERS.values()} - {learner.section.key}
        unused = {*others, *learner.unused, "steps" if self.episodes else "episodes"}
        return Training(**self.model_dump(exclude=dict.fromkeys(unused, True) | {learner.section.key: unused}))
