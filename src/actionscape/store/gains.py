"""A controller's gains and how well they track, as YAML that a person can read."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from actionscape.errors import InputError
from actionscape.store.files import Header, damaged, digest_of, write_atomically

#: The other keys are the gains.
ASSESSMENT = ("error", "saturation", "step_response")


def write(path: str | Path, header: Header, content: Mapping[str, Any]) -> None:
    document = {**content, "header": replace(header, fingerprint=digest_of(content)).entries()}
    write_atomically(path, yaml.safe_dump(document, sort_keys=False, default_flow_style=None).encode())


def read(path: str | Path) -> dict[str, Any]:
    return _read(path)[1]


def read_header(path: str | Path) -> Header:
    return _read(path)[0]


#: Every read checks the numbers.
check = read_header


def read_gains(path: str | Path) -> dict[str, list[float]]:
    return {name: values for name, values in read(path).items() if name not in ASSESSMENT}


def _read(path: str | Path) -> tuple[Header, dict[str, Any]]:
    try:
        content = yaml.load(Path(path).read_bytes(), yaml.CSafeLoader)
        header = Header.parse(path, content.pop("header"))
    except (yaml.YAMLError, AttributeError, KeyError, TypeError):
        raise damaged(path, "it is not a whole gains file") from None
    if header.fingerprint != digest_of(content):
        raise InputError(f"{path} was edited. Undo that or delete the file, and give your gains in the config.")
    return header, content
