"""Digests of code: of a module and all that it imports from the same folder, comments and docstrings aside."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

from actionscape.store.files import digest_of

LIBRARY = Path(__file__).parents[2]

# These decide no stored number.
_BYSTANDERS = ("actionscape.errors", "actionscape.progress", "actionscape.store", "actionscape.jobs.logs")


@cache
def library_digest(module: str) -> str:
    # Once installed, the package shares its folder with torch and all the rest.
    return code_digest(LIBRARY, f"actionscape.{module}", prefix="actionscape.")


@cache
def versions(*packages: str) -> dict[str, str]:
    return {name: metadata.version(name) for name in packages}


def code_digest(root: Path, module: str, prefix: str = "") -> str:
    """Imports inside functions count too; imports by a computed name cannot be seen."""
    digests, waiting = {}, [module]
    while waiting:
        name = waiting.pop()
        if name in digests or name == "actionscape" or name.startswith(_BYSTANDERS) or not name.startswith(prefix):
            continue
        stem = root.joinpath(*name.split("."))
        path = next((path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None)
        if parent := name.rpartition(".")[0]:
            waiting.append(parent)
        if path:
            digests[name], imports = _read_module(path, name if path.stem == "__init__" else parent)
            waiting += imports
    return digest_of(digests)


@cache
def _read_module(path: Path, package: str) -> tuple[str, tuple[str, ...]]:
    tree = ast.parse(path.read_bytes(), str(path))
    imports: list[str] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            anchor = package.split(".")[: package.count(".") + 2 - node.level] if node.level else []
            imports += [".".join(filter(None, [*anchor, node.module, alias.name])) for alias in node.names]
    return hashlib.sha256(" ".join(_tokens(tree)).encode()).hexdigest(), tuple(imports)


def _tokens(node: object) -> Iterator[str]:
    """Unlike `ast.dump`, the same in every version of Python: newer ones add fields that stay empty."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.JoinedStr):
        # Python 3.12 pads some f-strings with empty text.
        yield from _tokens(["f", *(part for part in node.values if getattr(part, "value", None) != ""), "end"])
    elif isinstance(node, ast.Constant):
        yield repr(node.value)
    elif isinstance(node, ast.AST):
        yield f"{type(node).__name__}("
        for name, value in ast.iter_fields(node):
            if value is not None and value != []:
                yield name
                yield from _tokens(value)
        yield ")"
    elif isinstance(node, list):
        for item in node:
            yield from _tokens(item)
    else:
        yield repr(node)
