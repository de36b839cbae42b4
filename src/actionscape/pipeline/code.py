"""Digests of code and of the files that it reads, comments and layout aside."""

import ast
import hashlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from xml.etree import ElementTree

from actionscape.store.files import digest_of, hash_of_file

LIBRARY = Path(__file__).parents[2]

# These decide no stored number.
_BYSTANDERS = ("actionscape.errors", "actionscape.runtime.progress", "actionscape.store")


def library_digest(module: str) -> str:
    return digest_of(library_code(module))


@cache
def library_code(module: str) -> dict[str, str]:
    """For a module of ours and all of ours that it imports, also inside functions, a digest by file."""
    digests: dict[str, str] = {}
    seen, waiting = set(), [f"actionscape.{module}"]
    while waiting:
        name = waiting.pop()
        if name in seen or name.startswith(_BYSTANDERS) or not name.startswith("actionscape."):
            continue
        seen.add(name)
        stem = LIBRARY.joinpath(*name.split("."))
        waiting.append(name.rpartition(".")[0])
        if path := next((path for path in (stem / "__init__.py", stem.with_suffix(".py")) if path.is_file()), None):
            digests[path.relative_to(LIBRARY).as_posix()], imports = _read_module(path)
            waiting += imports
    return digests


@cache
def versions(*packages: str) -> dict[str, str]:
    """Without the build, as in 2.13.0+cpu, which differs between a laptop and a cluster."""
    return {name: metadata.version(name).partition("+")[0] for name in packages}


def file_digest(path: str | Path) -> str:
    """For a pattern such as `clips/*.npy`, of the names that match."""
    path = Path(path)
    if path.stem == "*":
        return digest_of(sorted(match.name for match in path.parent.glob(path.name)))
    if not path.is_file():
        return "missing"
    with suppress(SyntaxError, ValueError):
        if path.suffix == ".py":
            return _tree_digest(ast.parse(path.read_bytes()))
        if path.suffix in (".xml", ".urdf"):
            return digest_of(ElementTree.canonicalize(from_file=path, strip_text=True))
    return hash_of_file(path)


def imported_names(tree: ast.AST) -> Iterator[str]:
    """Of absolute imports, as `module` or `module.name`."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@cache
def _read_module(path: Path) -> tuple[str, tuple[str, ...]]:
    tree = ast.parse(path.read_bytes(), str(path))
    return _tree_digest(tree), tuple(imported_names(tree))


def _tree_digest(tree: ast.AST) -> str:
    return hashlib.sha256(" ".join(_tokens(tree)).encode()).hexdigest()[:16]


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
