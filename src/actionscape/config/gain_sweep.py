"""The extra `gain_sweep`: each mode again at multiples of its gains."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from actionscape.catalog import GAIN_SOURCES
from actionscape.config.conditions import Condition, Extra
from actionscape.config.fields import Listed, Nullable, Numbers, Positive, SeededSection, Seeds, Text
from actionscape.errors import InputError

if TYPE_CHECKING:
    from actionscape.config.resolving import Entry


class GainSweep(SeededSection):
    key = "gain_sweep"

    seeds: Annotated[Seeds | None, Nullable] = 1
    modes: Annotated[list[Text], Listed] = ["position", "velocity"]
    scales: Annotated[list[Positive], Field(min_length=1, max_length=50), Numbers] = [0.2, 5]


def _points(entry: Entry) -> Iterator[Condition]:
    """Those at which no other condition stands."""
    sweep, where = entry.config.section(GainSweep), f"{entry.where}.gain_sweep.modes"
    for base in (entry.condition(name, where) for name in sweep.modes):
        if base.settings.gains.source is None:
            raise InputError(f"{where}: {base.label} has no gains to sweep")
        scaled = "tuned" if GAIN_SOURCES[base.variant.gains.source].offers else base.variant.gains.source
        points = {f"x{scale:g}": {"source": scaled, "scale": scale} for scale in sorted({1.0, *sweep.scales})}
        for source in GAIN_SOURCES.values():
            if source.is_alternative_for(base.settings):
                points[source.name] = {"source": source.name, "scale": 1}
        taken = [c.settings.gains for c in entry.conditions if c.base == base.label and c.is_compared]
        for suffix, gains in points.items():
            point = entry.derived(base, suffix, gains=gains, seeds=base.variant.seeds_of(sweep), analyses=[])
            if point.settings.gains not in taken:
                yield point


GAIN_SWEEP = Extra("gain_sweep", _points, GainSweep)
