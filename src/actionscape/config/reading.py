"""Reading config files and `--config` arguments as they were written.

Snakemake's own reading has lost that: to it `010` is 8, `no` is false, `1:30` is 90, and `1.10` is 1.1.
"""

import base64
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from actionscape.errors import InputError

_PACKED = "base64//"
_DECIMAL = re.compile(r"[-+]?(\d[\d_]*\.?[\d_]*|\.\d+)([eE][-+]?\d+)?")
_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"


class Unquoted(str):
    """A value without quotes. Its key decides whether it is text, a number or a truth value."""


class _Loader(yaml.SafeLoader):
    def resolve(self, kind: type, value: str, implicit: Any) -> str:
        tag = super().resolve(kind, value, implicit)
        return "!unquoted" if kind is yaml.ScalarNode and implicit[0] and tag not in (_NULL, _MERGE) else tag

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        # YAML lets the second `training:` replace the first without a word.
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.YAMLError(f"line {key.start_mark.line + 1}: the key {key.value!r} is given twice")
                seen.add(key.value)
        return super().construct_mapping(node, deep)


_Loader.add_constructor("!unquoted", lambda _, node: Unquoted(node.value))
# So that a config that was read can be written again.
yaml.SafeDumper.add_representer(
    Unquoted, lambda dumper, text: dumper.represent_scalar(dumper.resolve(yaml.ScalarNode, text, (True, False)), text)
)


def parse(text: str | bytes, where: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.YAMLError as error:
        raise InputError(f"{where}: {error}") from None


def read_config(path: str | Path) -> dict[str, Any]:
    if not Path(path).is_file():
        # Snakemake has already emptied a pipe.
        raise InputError(f"{path} must be a file, because each job may read it again")
    return parse(Path(path).read_bytes(), path) or {}


def read_argument(argument: str) -> dict[str, Any]:
    """One `key=value` of `--config`."""
    key, _, text = argument.partition("=")
    if text.startswith(_PACKED):
        text = base64.urlsafe_b64decode(text.removeprefix(_PACKED)).decode()
    # As Snakemake does, whose Python interface adds quotes.
    text = text.strip("'\"")
    value = parse(text, f"--config {key}")
    return {key: value if isinstance(value, dict | list) else text or None}


def packed(arguments: Iterable[str]) -> list[str]:
    """The same arguments in a form that reaches a cluster job whole: a shell on the way eats quotes and `$`."""
    return [
        f"{key}={text if text.startswith(_PACKED) else _PACKED + base64.urlsafe_b64encode(text.encode()).decode()}"
        for key, _, text in (argument.partition("=") for argument in arguments)
    ]


def number(text: str) -> int | float | None:
    """The number that a text spells, if any. Raises a `ValueError` if it spells two."""
    if re.fullmatch(r"[-+]?0[\d_]+", text):
        raise ValueError(f"{text} is ambiguous, as YAML reads a leading 0 as octal; write the number without it")
    if re.fullmatch(r"[-+]?\d[\d_]*(:\d\d?)+(\.\d*)?", text):
        raise ValueError(f"{text} is ambiguous, as YAML reads it in base 60; write one plain number")
    if re.fullmatch(r"[-+]?(\.(inf|Inf|INF)|0x[\da-fA-F]+|0b[01]+)|\.(nan|NaN|NAN)", text):
        return yaml.safe_load(text)
    if not _DECIMAL.fullmatch(text):
        return None
    digits = text.replace("_", "")
    if digits.lstrip("+-").isdigit():
        return int(digits)
    if math.isinf(value := float(digits)):
        raise ValueError(f"{text} is too large for a number")
    return int(value) if value.is_integer() and "." not in text else value


def typed(value: Any) -> Any:
    """A value that has no schema. Without quotes, whatever plainly reads as a number or a truth value is one."""
    if not isinstance(value, Unquoted):
        return value
    text = str(value)
    if re.fullmatch(r"\d{4}-\d\d?-\d\d?([Tt ].*)?", text):
        raise ValueError(f"should be numbers, text or truth values; put {text} in quotes")
    try:
        if text.lower() in ("yes", "no", "on", "off") or text == "None":
            raise ValueError(f"{text} is ambiguous; write {'null' if text == 'None' else 'true or false'}")
        if re.fullmatch(r"\d[\d_]*", text) and not re.fullmatch(r"\d+(_\d{3})*", text):
            raise ValueError(f"{text} is ambiguous; write the number without _")
        found = number(text)
    except ValueError as doubt:
        raise ValueError(f"{doubt}, or put it in quotes if it is text") from None
    return {"true": True, "false": False}.get(text.lower(), text) if found is None else found
