"""The papers' tasks, modes and budgets."""

from collections.abc import Iterable, Mapping

import yaml

from actionscape.cli import template_folder
from actionscape.config.conditions import Condition

#: The modes that put a controller between the policy and the motors.
CONTROLLED_MODES = ("velocity", "position")
THREE_MODES = ("torque", *CONTROLLED_MODES)
TWO_MODES = ("torque", "position")
PAPER_MODES = {
    "pendulum": THREE_MODES,
    "reacher": THREE_MODES,
    "reacher-easy": TWO_MODES,
    "finger-spin": TWO_MODES,
    "cheetah-run": TWO_MODES,
    "walker-walk": TWO_MODES,
}
CLASSIC_MODES = {"cartpole": ("vpg", "ppo"), "acrobot": ("vpg", "ppo")}

BUDGET = yaml.load((template_folder() / "presets/paper.yaml").read_bytes(), yaml.CSafeLoader)
STEPS, EPISODES = BUDGET["training"]["steps"], BUDGET["variants"]["vpg"]["training"]["episodes"]
LARGE_BATCH_SIZE = BUDGET["large_batch"]["samples"]


def exactly(wanted: Mapping[str, Iterable[str]], conditions: list[Condition]) -> list[Condition]:
    """These labels of these built-in tasks, or nothing if one is missing."""
    known = {(c.task_label, c.label): c for c in conditions if c.task_label == c.settings.task.name}
    keys = [(task, label) for task, labels in wanted.items() for label in labels]
    return [known[key] for key in keys] if set(keys) <= set(known) else []


def has_first_paper(conditions: list[Condition]) -> bool:
    """A study that lacks one of a paper's conditions is the user's own, and gets its exhibits only on request."""
    return bool(exactly(PAPER_MODES, conditions))


def has_second_paper(conditions: list[Condition]) -> bool:
    return bool(exactly(CLASSIC_MODES, conditions))
