"""Laying configs over one another."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from actionscape.config.fields import folder_name, validated
from actionscape.config.reading import Unquoted, read_argument, read_config
from actionscape.config.schema import Budgets
from actionscape.errors import InputError


def overlaid(base: Mapping[str, Any], overlay: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key; anything else is replaced whole. An empty section changes nothing."""
    merged = dict(base)
    for key, value in overlay.items():
        if isinstance(merged.get(key), Mapping) and (value is None or isinstance(value, Mapping)):
            merged[key] = overlaid(merged[key], value or {})
        else:
            merged[key] = overlaid({}, value) if isinstance(value, Mapping) else value
    return merged


def given_config(paths: Sequence[str | Path], arguments: Iterable[str] = ()) -> dict[str, Any]:
    """What `--configfile` and `--config` say. Files without a name must not write into the base config's results."""
    layers = [*map(read_config, paths), *map(read_argument, arguments)]
    given: dict[str, Any] = reduce(overlaid, layers, {})
    if names := [layer["name"] for layer in layers if layer.get("name") is not None]:
        given["name"] = names[-1]
    elif paths:
        try:
            given["name"] = folder_name(Path(paths[-1]).stem)
        except ValueError as cause:
            raise InputError(f"{paths[-1]} needs a name, because its own cannot serve: {cause}") from None
    return given


def module_config(parsed: Mapping[str, Any], name: str) -> dict[str, Any]:
    """The `config` of a Snakemake module, whose own name serves if it has none."""

    def with_numbers(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {key: with_numbers(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(with_numbers, value))
        # Snakemake's YAML leaves these as text, with or without quotes.
        return (
            Unquoted(value) if isinstance(value, str) and re.fullmatch(r"[-+]?[\d.]+[eE][-+]?\d\d?", value) else value
        )

    return {"name": name, **with_numbers(parsed)}


def layered_config(base_path: str | Path, overlay: Mapping[str, Any]) -> dict[str, Any]:
    base = read_config(base_path)
    # What only restates a default must not override the defaults that a task brings.
    shown = {key: base.pop(key) for key in list(base) if key in Budgets.model_fields}
    base |= _beyond(shown, validated(Budgets, shown).model_dump(), Budgets().model_dump())
    # Who asks for 1e6 steps means every task, also one that the base config trains for fewer.
    budgets = {key: value for key, value in overlay.items() if key in Budgets.model_fields and key != "analyses"}
    if isinstance(base.get("compare"), list):
        base["compare"] = [_without(entry, budgets) for entry in base["compare"]]
    # A variant that names its mode is a new one, and must not inherit from another of the same name.
    if isinstance(variants := overlay.get("variants"), Mapping):
        new = {name for name, variant in variants.items() if isinstance(variant, Mapping) and "mode" in variant}
        base["variants"] = {name: variant for name, variant in base.get("variants", {}).items() if name not in new}
    return overlaid(base, overlay)


def _beyond(written: Mapping[str, Any], read: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _beyond(value, read[key], defaults[key])
        if isinstance(value, Mapping) and isinstance(defaults.get(key), Mapping)
        else value
        for key, value in written.items()
        if isinstance(value, Mapping) or read[key] != defaults.get(key)
    }


def _without(entry: Any, overlay: Any) -> Any:
    if not (isinstance(entry, Mapping) and isinstance(overlay, Mapping)):
        return entry
    return {
        key: _without(value, overlay.get(key))
        for key, value in entry.items()
        if key not in overlay or isinstance(value, Mapping)
    }
