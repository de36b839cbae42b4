"""Reading configs, laying them over one another, and saying briefly what is wrong with one."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from actionscape.errors import InputError
from actionscape.study.settings import Budgets

Schema = TypeVar("Schema", bound=BaseModel)


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        # YAML lets the second `training:` replace the first without a word.
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.YAMLError(f"line {key.start_mark.line + 1}: the key {key.value!r} is given twice")
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_config(path: str | Path) -> dict[str, Any]:
    try:
        return yaml.load(Path(path).read_bytes(), _Loader) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path}: {error}") from None


def overlaid(base: Mapping[str, Any], overlay: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge key by key; anything else is replaced whole. An empty section changes nothing."""
    merged = dict(base)
    for key, value in overlay.items():
        if isinstance(merged.get(key), Mapping) and (value is None or isinstance(value, Mapping)):
            merged[key] = overlaid(merged[key], value or {})
        else:
            merged[key] = overlaid({}, value) if isinstance(value, Mapping) else value
    return merged


def layered_config(base_path: str | Path, overlay: Mapping[str, Any], overlay_paths: Iterable[str | Path] = ()) -> dict:
    for path in overlay_paths:
        read_config(path)
    base = read_config(base_path)
    # Who asks for 1e6 steps means every task, also one that the base config trains for fewer.
    budgets = {key: value for key, value in overlay.items() if key in Budgets.model_fields and key != "analyses"}
    if isinstance(base.get("compare"), list):
        base["compare"] = [_without(entry, budgets) for entry in base["compare"]]
    # A variant that names its mode is a new one, and must not inherit from another of the same name.
    if isinstance(variants := overlay.get("variants"), Mapping):
        new = {name for name, variant in variants.items() if isinstance(variant, Mapping) and "mode" in variant}
        base["variants"] = {name: variant for name, variant in base.get("variants", {}).items() if name not in new}
    return overlaid(base, overlay)


def _without(entry: Any, overlay: Any) -> Any:
    if not (isinstance(entry, Mapping) and isinstance(overlay, Mapping)):
        return entry
    return {
        key: _without(value, overlay.get(key))
        for key, value in entry.items()
        if key not in overlay or isinstance(value, Mapping)
    }


def validated(schema: type[Schema], data: Mapping[str, Any], where: str = "") -> Schema:
    try:
        return schema.model_validate(data)
    except ValidationError as errors:
        # Of a union's complaints, take the one from the member that the input was meant for.
        problems = errors.errors()
        first = min(problems[:2], key=lambda p: p["type"].endswith("_type") and p["loc"][:1] == problems[0]["loc"][:1])
        keys, value = [], data
        for key in first["loc"]:
            # Pydantic also lists the members of unions, which are no keys.
            if (isinstance(value, Mapping) and key in value) or (isinstance(value, list) and isinstance(key, int)):
                keys.append(f"[{key}]" if isinstance(value, list) else f".{key}")
                value = value[key]  # type: ignore[index]
        message = first["msg"].removeprefix("Value error, ").removeprefix("Input ")
        if first["type"] == "missing":
            message = f"the key {first['loc'][-1]!r} is missing"
        elif first["type"] in ("model_type", "dict_type"):
            message = f"should be keys with values, not {first['input']!r}"
        elif first["type"] == "invalid-json-value":
            message = f"should be numbers, text or truth values; put {first['input']} in quotes"
        elif first["type"] != "value_error":
            message += f", not {first['input']!r}"
        raise InputError(f"{(where + ''.join(keys)).lstrip('.') or 'top level'}: {message}") from None
