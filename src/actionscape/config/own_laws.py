"""What a config must know of a user's control law, read from its source: planning imports no law."""

import ast
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from actionscape.catalog import LAWS
from actionscape.config.schema import Gains
from actionscape.control.controller import POSITION, Controller, JointController
from actionscape.control.own_law import BY_FIRST_ARGUMENT, find_law, is_own_law
from actionscape.errors import InputError
from actionscape.store.gains import ASSESSMENT


def declared_law(mode: str) -> type[Controller]:
    """For a law of the user's, a built-in one whose actions mean the same."""
    if not is_own_law(mode):
        return find_law(mode)
    bases = [ast.unparse(base).rpartition(".")[2] for base in getattr(_definition(mode), "bases", ())]
    like = BY_FIRST_ARGUMENT.get(next(iter(_arguments(mode)), ""))
    like = like or next((law for law in LAWS.values() if law.__name__ in bases), None)  # type: ignore[assignment]
    members = {"name": mode} if like else {"name": mode, "target_kind": POSITION}
    return type("OwnLaw", (like or JointController,), members)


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
    node = _definition(mode)
    return [one.arg for one in (*node.args.posonlyargs, *node.args.args)] if isinstance(node, ast.FunctionDef) else []


def _definition(mode: str) -> ast.stmt | None:
    """None if the source does not show it. The law's trial says what is wrong with it."""
    module, _, name = mode.rpartition(":")
    path = Path(module if module.endswith(".py") else f"{module.replace('.', '/')}.py")
    with suppress(OSError, SyntaxError):
        return next(
            (node for node in reversed(ast.parse(path.read_bytes()).body) if getattr(node, "name", "") == name), None
        )
    return None
