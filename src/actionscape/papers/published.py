"""The gains in the public code of the first paper's authors, in actuator order."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from actionscape.config.conditions import Condition, Extra
from actionscape.control.gains import GainSource

if TYPE_CHECKING:
    from actionscape.config.resolving import Entry
    from actionscape.control.setup import Setup

_REACHER = {"position": {"kp": [20.0], "kd": [1.0]}, "velocity": {"kd": [10.0]}}

GAINS = {
    "pendulum": {"position": {"kp": [15.0], "kd": [2.0]}, "velocity": {"kd": [10.0]}},
    "reacher": _REACHER,
    # Assumed: it is the same arm, and their code has no values of its own for it.
    "joint-reacher": _REACHER,
    "reacher-easy": {"position": {"kp": [87.27, 75.76], "kd": [2.02, 1.03]}},
    "finger-spin": {"position": {"kp": [78.19, 99.4], "kd": [1.29, 1.06]}},
    "cheetah-run": {
        "position": {"kp": [3.94, 56.79, 13.44, 46.08, 15.84, 50.08], "kd": [1.11, 1.06, 1.55, 2.04, 1.07, 7.08]}
    },
    "walker-walk": {
        "position": {"kp": [6.92, 76.54, 71.71, 72.36, 79.63, 62.02], "kd": [1.0, 3.19, 3.04, 2.16, 6.02, 2.0]}
    },
}


def _find(setup: Setup, *_: object) -> dict[str, list[float]]:
    return GAINS[str(setup.task.name)][str(setup.control.mode)]


def _variants(entry: Entry) -> Iterator[Condition]:
    for base in entry.main:
        if PUBLISHED.is_alternative_for(base.settings):
            yield entry.derived(base, "published", gains={"source": "published", "scale": 1})


PUBLISHED = GainSource("published", _find, offers=lambda task, mode: mode in GAINS.get(task, {}))
PUBLISHED_GAINS = Extra("published_gains", _variants, is_compared=True)
