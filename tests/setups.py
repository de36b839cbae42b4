"""Typed settings from plain values."""

from studies import REPOSITORY

from actionscape.config.overlays import layered_config
from actionscape.config.reading import parse
from actionscape.config.settings import ConditionSettings, Control
from actionscape.control.setup import Setup
from actionscape.pipeline.plan import Plan
from actionscape.tasks.registry import Task

ARM, QUADRUPED = (REPOSITORY / f"examples/any_robot/{name}.xml" for name in ("arm", "quadruped"))


def setup_of(task, mode, gains=None, **control):
    return Setup(Task(task), Control(mode=mode, **control), gains or {})


def settings_for(task, mode="native", control=None, **kwargs):
    return ConditionSettings(task={"name": task, "kwargs": kwargs}, control={"mode": mode, **(control or {})}, gains={})


def planned(config):
    """From a mapping, or from text as a user would write it."""
    given = parse(config, "config") if isinstance(config, str) else config
    return Plan(layered_config(REPOSITORY / "config.yaml", given))
