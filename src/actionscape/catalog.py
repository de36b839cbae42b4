"""Where each task, law, control setting, learner, stage and figure is registered, with one line."""

from __future__ import annotations

import pkgutil
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from actionscape import papers
from actionscape.errors import InputError
from actionscape.tasks.definition import TaskDefinition
from actionscape.tasks.robots import defaults

if TYPE_CHECKING:
    from actionscape.config.conditions import Extra
    from actionscape.control.controller import Controller
    from actionscape.control.gains import GainSource
    from actionscape.control.settings.definition import ControlSetting
    from actionscape.figures.definition import Exhibit
    from actionscape.learning.learners.definition import Learner
    from actionscape.pipeline.stages.definition import Stage

Definition = TypeVar("Definition")


class Register(Mapping[str, Definition]):
    """Definitions by their `name`. Each `module:attribute` is one or a tuple of them, and is imported on first use."""

    def __init__(self, *references: str) -> None:
        self._references = references

    @cached_property
    def _found(self) -> dict[str, Any]:
        found = (pkgutil.resolve_name(f"actionscape.{reference}") for reference in self._references)
        named: dict[str, Any] = {}
        for one in (one for item in found for one in (item if isinstance(item, tuple) else [item])):
            if named.setdefault(one.name, one) is not one:
                raise InputError(f"two definitions in the catalogue have the name {one.name}")
        return named

    def __getitem__(self, name: str) -> Definition:
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)


_NO_COST = {"reward_control_weight": 0.0}

TASKS = {
    "pendulum": TaskDefinition("Pendulum-v1", 200, 1, 0.3, "pendulum:Pendulum", posable=True),
    "reacher": TaskDefinition("Reacher-v5", 50, 2, 13, "reacher:Reacher", posable=True, kwargs=_NO_COST),
    "reacher-easy": TaskDefinition("dm_control/reacher-easy-v0", 1000, 2, 2.5, "reacher_easy:ReacherEasy", True),
    "finger-spin": TaskDefinition("dm_control/finger-spin-v0", 1000, 2, 6, "finger_spin:FingerSpin"),
    "cheetah-run": TaskDefinition("dm_control/cheetah-run-v0", 1000, 6, 6, "cheetah_run:CheetahRun"),
    "walker-walk": TaskDefinition("dm_control/walker-walk-v0", 1000, 6, 47, "walker_walk:WalkerWalk"),
    "joint-reacher": TaskDefinition("Reacher-v5", 50, 2, 13, "joint_reacher:JointReacher", True, _NO_COST),
    "cartpole": TaskDefinition("CartPole-v0", 200, 0, 8),
    "acrobot": TaskDefinition("Acrobot-v1", 500, 0, 20),
    "reach": defaults.REACH,
    "walk": defaults.WALK,
}

#: A law's place decides its colour.
LAWS: Register[type[Controller]] = Register(
    "control.laws.torque:Torque",
    "control.laws.velocity:Velocity",
    "control.laws.position:Position",
    "control.laws.ideal_position:IdealPosition",
    "control.laws.delta_position:DeltaPosition",
    "control.laws.native:Native",
    "control.laws.delta_target:DeltaTarget",
    "control.laws.hand_impedance:HandImpedance",
    "control.laws.hand_ik:HandIk",
)

#: They adjust a controller in this order.
CONTROL_SETTINGS: Register[type[ControlSetting]] = Register(
    "control.settings.centre:Centre",
    "control.settings.limit:Limit",
    "control.settings.clip:Clip",
    "control.settings.policy_hz:PolicyRate",
    "control.settings.gravity_compensation:GravityCompensation",
    "control.settings.rate:Rate",
    "control.settings.smoothing:Smoothing",
    "control.settings.delay:Delay",
)

GAIN_SOURCES: Register[GainSource] = Register(
    "control.gains:TUNED", "control.model_gains:MODEL", "control.model_gains:INERTIA", *papers.GAIN_SOURCES
)

LEARNERS: Register[Learner] = Register(
    "learning.learners.ppo:PPO",
    "learning.learners.episodic:EPISODIC_PPO",
    "learning.learners.episodic:VPG",
)

#: Each after those that it is made from.
STAGES: Register[Stage] = Register(
    "pipeline.stages.gains:GAINS",
    "pipeline.stages.runs:RUNS",
    "pipeline.stages.evaluations:EVALUATIONS",
    "pipeline.stages.landscapes:LANDSCAPES",
    "pipeline.stages.gradients:GRADIENTS",
)

#: Each sees the conditions that those before it have added.
EXTRAS: Register[Extra] = Register(*papers.EXTRAS, "config.gain_sweep:GAIN_SWEEP")

#: In the order of the report.
FIGURES: Register[Exhibit] = Register(
    "figures.curves:CURVES",
    "figures.surfaces:SURFACES_OF_A_TASK",
    "figures.gradients:GRADIENT_QUALITY",
    "figures.skill:EQUAL_SKILL",
    "figures.behaviour:BEHAVIOUR",
    "figures.batch_size:BATCH_SIZE",
    "figures.step_responses:STEP_RESPONSES",
    "figures.gain_sweep:GAIN_SWEEP",
    *papers.FIGURES,
)

TABLES: Register[Exhibit] = Register(
    "figures.evaluation:EVALUATION",
    "figures.controllers:CONTROLLERS",
    "figures.tables:PERFORMANCE",
    "figures.tables:PAIRS",
    "figures.tables:RUGGEDNESS",
    "figures.skill:EQUAL_SKILL_TABLE",
    "figures.behaviour:BEHAVIOUR_TABLE",
    "figures.batch_size:BATCH_SIZE_TABLE",
    "figures.gain_sweep:GAIN_SWEEP_TABLE",
    *papers.TABLES,
)


def task_named(name: object, robot: object = None) -> TaskDefinition:
    return TASKS.get(str(name)) or (defaults.OWN if robot else TaskDefinition(str(name), centre="rest"))
