"""The schema of a config. Stages, extras and control settings each bring their own keys."""

from typing import Annotated, Any

from pydantic import ConfigDict, Field

from actionscape.catalog import EXTRAS, GAIN_SOURCES, STAGES
from actionscape.config.fields import (
    Label,
    Listed,
    Numbers,
    Positive,
    Real,
    Section,
    SeededSection,
    Seeds,
    Text,
    Whole,
    one_of,
    with_sections,
)
from actionscape.config.ppo import PolicyKwargs, Ppo
from actionscape.config.robot import RobotSettings
from actionscape.config.settings import Control
from actionscape.config.training import Training

#: Our spelling of the keys of RL Zoo's and SB3's that we name otherwise.
_FOREIGN_KEYS = {
    "n_envs": "training.envs",
    "n_timesteps": "training.steps",
    "total_timesteps": "training.steps",
    "algo": "training.algorithm",
    "normalize_kwargs": "training.normalize",
    "policy": "training.ppo.policy_kwargs; the policy is always MlpPolicy",
    "env_kwargs": "kwargs, in an entry of compare",
}
_ANALYSES = [stage.section.key for stage in STAGES.values() if stage.section and stage.is_analysis]


class Gains(Section):
    """Any further key is a gain by name."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Annotated[list[Real], Numbers]] = Field(init=False)

    source: Annotated[str, one_of(*GAIN_SOURCES)] = "tuned"
    scale: Positive = 1.0
    generations: Annotated[Whole, Field(ge=1, le=10_000)] = 15
    frequency: Annotated[Positive, Field(le=100)] = 2.0
    damping_ratio: Annotated[Positive, Field(le=100)] = 1.0


_Sections: Any = with_sections(one.section for one in (*STAGES.values(), *EXTRAS.values()))  # type: ignore[attr-defined]


class Budgets(_Sections):
    """What a task, and then a variant, may override."""

    seeds: Seeds = 3
    analyses: Annotated[list[Annotated[str, one_of(*_ANALYSES)]], Listed] = [
        "landscape",
        "gradients",
    ]
    gains: Gains = Gains()
    training: Training = Training()

    def seeds_of(self, section: SeededSection) -> int:
        return min(section.seeds or self.seeds, self.seeds)


class Variant(Budgets, Control):
    mode: Text
    #: Laid over those of the entry.
    kwargs: dict[Any, Any] = {}
    robot: dict[str, Any] | Text | None = None


class Comparison(Budgets):
    task: Text
    modes: Annotated[list[Text], Field(min_length=1, max_length=100), Listed]
    label: Label | None = None
    #: They have no schema, and are checked as they are typed.
    kwargs: dict[Any, Any] = {}
    robot: RobotSettings | None = None
    extras: Annotated[list[Annotated[str, one_of(*EXTRAS)]], Listed] = []


class Study(Budgets):
    """`compare` and `variants` are checked later, each over the budgets that it inherits."""

    name: Label
    compare: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=200)]
    variants: dict[Label, dict[str, Any]] = {}
    max_job_minutes: Positive = 30.0


def elsewhere(key: str) -> str | None:
    """A message for a key that we have under another name, or in another section."""
    places = {name: f"{name}, in a variant" for name in Variant.model_fields.keys() - Budgets.model_fields.keys()}
    for path, section in (("training.ppo.policy_kwargs", PolicyKwargs), ("training.ppo", Ppo), ("training", Training)):
        places |= {name: f"{path}.{name}" for name in section.model_fields}
    place = (places | _FOREIGN_KEYS).get(key)
    return place and f"unknown key {key!r} here; write it as {place}"
