"""What a config must know of a user's control law, read from its source: planning imports no law."""

import ast
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from actionscape.config.schema import Gains
from actionscape.control.controller import Controller
from actionscape.control.laws.position import Position
from actionscape.control.own_law import BY_FIRST_ARGUMENT, find_law, is_own_law
from actionscape.errors import InputError
from actionscape.store.gains import ASSESSMENT


def declared_law(mode: str) -> type[Controller]:
    """For a law of the user's, a built-in one whose actions mean the same."""
    if not is_own_law(mode):
        return find_law(mode)
    like = BY_FIRST_ARGUMENT.get(next(iter(_arguments(mode)), ""), Position)
    return type(like.__name__, (like,), {"name": mode})


def check_gain_names(mode: str, written: Mapping[str, Any]) -> None:
    """`written` is the variant's own section `gains`. Gains share it, and their stored file, with other keys."""
    gives_numbers = bool(written.keys() - Gains.model_fields.keys())
    names = (*_arguments(mode)[3:], *(written.keys() - Gains.model_fields.keys()))
    refuse_reserved_gains(names, mode)
    for name in names:
        if name in Gains.model_fields and (gives_numbers or name in written):
            raise InputError(f"gains.{name} is a setting of all gains, so rename the gain {name} in {mode}")


def refuse_reserved_gains(names: Iterable[str], mode: str) -> None:
    for name in sorted({*ASSESSMENT, "header"}.intersection(names)):
        raise InputError(f"a gain cannot be named {name}, as the gains' file has such a key; rename it in {mode}")


def _arguments(mode: str) -> list[str]:
    """Empty if the source does not show them. The law's trial says what is wrong with it."""
    module, _, name = mode.rpartition(":")
    path = Path(module if module.endswith(".py") else f"{module.replace('.', '/')}.py")
    with suppress(OSError, SyntaxError):
        for node in reversed(ast.parse(path.read_bytes()).body):
            if isinstance(node, ast.FunctionDef) and node.name == name:
                return [argument.arg for argument in (*node.args.posonlyargs, *node.args.args)]
    return []
