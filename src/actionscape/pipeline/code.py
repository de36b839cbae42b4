"""Digests of the code that a function can reach, and of the files that it reads."""

import ast
import hashlib
import json
import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from actionscape.pipeline.syntax import imports, tree_digest, used_names
from actionscape.store.files import digest_of, hash_of_file, write_atomically

LIBRARY = Path(__file__).parents[2]

#: These decide no stored number. Settings count by their values, and what the catalogue lists counts where it is used.
BYSTANDERS = tuple(
    f"actionscape.{name}."
    for name in (
        *("catalog", "config", "errors", "store", "runtime.deferred", "runtime.progress"),
        *("tasks.copying", "tasks.format1", "pipeline.stages.definition"),
    )
)
_known: dict[str, dict[str, str]] = {}


def library_code(*roots: Any, without: tuple[str, ...] = ()) -> dict[str, str]:
    """By file, a digest of each function, class and constant of ours that these name, or that those name in turn.

    A root is a function, a class or a `module:name`.
    """
    names = tuple(map(_full_name, roots))
    if (key := " ".join([*names, "without", *without])) not in _known:
        _known[key] = _digests(names, without)
    return _known[key]


def library_hash() -> str:
    """Of every byte of it, which is far cheaper than digests: those need the code parsed."""
    files = _files_in(LIBRARY / "actionscape")
    return hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in files)).hexdigest()


def recall(memory: Path) -> None:
    with suppress(FileNotFoundError, ValueError):
        _known.update(json.loads(memory.read_bytes()).get(AS_IMPORTED, {}))


def remember(memory: Path) -> None:
    if library_hash() == AS_IMPORTED:
        write_atomically(memory, json.dumps({AS_IMPORTED: _known}).encode())


def _full_name(root: Any) -> str:
    return root.replace(":", ".") if isinstance(root, str) else f"{root.__module__}.{root.__qualname__}"


def _digests(roots: tuple[str, ...], without: tuple[str, ...]) -> dict[str, str]:
    by_file = defaultdict(list)
    for dotted, name in sorted(reach(*roots, without=without)):
        module = _located(dotted)[0]
        by_file[module.file].append(module.read(name)[0])
    return {file: digest_of(digests) for file, digests in by_file.items()}


def reach(*roots: Any, without: tuple[str, ...] = ()) -> set[tuple[str, str]]:
    """The module and the name of each."""
    reached, seen, waiting = set(), set(), list(map(_full_name, roots))
    while waiting:
        dotted = waiting.pop()
        if dotted in seen or not dotted.startswith("actionscape.") or f"{dotted}.".startswith(BYSTANDERS + without):
            continue
        seen.add(dotted)
        module, rest = _located(dotted)
        name = rest.partition(".")[0]
        waiting += module.meanings(rest) if name in module.imported else ()
        # What has no name, as a lambda or the module itself, takes all of the module.
        is_known = name in module.statements or name in module.imported
        for one in {"", name} & module.statements.keys() if name and is_known else module.statements:
            reached.add((module.name, one))
            waiting += module.read(one)[1]
    return reached


class _Module:
    def __init__(self, name: str, path: Path) -> None:
        self.name, self.file = name, path.relative_to(LIBRARY).as_posix()
        tree = ast.parse(path.read_bytes(), str(path))
        self.imported: dict[str, set[str]] = defaultdict(set)
        for alias, meaning in imports(tree, ".".join(path.parent.relative_to(LIBRARY).parts)):
            self.imported[alias].add(meaning)
        #: By the name that they bind. Those under no name may affect anything in the module.
        self.statements: dict[str, list[ast.stmt]] = defaultdict(list)
        for statement in tree.body:
            for bound in _bound_names(statement):
                self.statements[bound].append(statement)
        #: Files beside it, which count for the code that names them.
        self._data = _data_in(path.parent)
        self.read = cache(self._read)

    def meanings(self, dotted: str) -> list[str]:
        name, dot, rest = dotted.partition(".")
        own = [f"{self.name}.{name}"] if name in self.statements else []
        starred = [meaning.removesuffix(".*") for meaning in self.imported.get("*", ())]
        return own + starred + [meaning + dot + rest for meaning in self.imported.get(name, ())]

    def _read(self, name: str) -> tuple[str, list[str]]:
        """A digest of what binds this name, and the full names of all that it uses."""
        statements = self.statements[name]
        used = sorted({full for one in statements for dotted in used_names(one) for full in self.meanings(dotted)})
        texts = (
            {node.value for one in statements for node in ast.walk(one) if isinstance(node, ast.Constant)}
            if self._data
            else set()
        )
        data = sorted(hash_of_file(path) for path in self._data if any(str(text).endswith(path.name) for text in texts))
        return tree_digest([statements, used, data], is_ours=True), used


def _files_in(folder: Path) -> Iterator[Path]:
    for entry in sorted(os.scandir(folder), key=lambda entry: entry.name):
        if entry.name not in ("__pycache__", "template") and not entry.name.startswith("."):
            yield from _files_in(Path(entry)) if entry.is_dir() else [Path(entry)]


@cache
def _data_in(folder: Path) -> list[Path]:
    return [path for path in _files_in(folder) if path.suffix not in (".py", ".html", ".typed")]


def _bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.AugAssign):
        targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
        return [node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)]
    lines = statement.body if isinstance(statement, ast.With | ast.If) else [statement]
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return [] if is_docstring or all(isinstance(line, ast.Import | ast.ImportFrom) for line in lines) else [""]


@cache
def _located(dotted: str) -> tuple[_Module, str]:
    """The module that a dotted name lies in, and the rest of the name."""
    stem = LIBRARY.joinpath(*dotted.split("."))
    for path in (stem / "__init__.py", stem.with_suffix(".py")):
        if path.is_file():
            return _Module(dotted, path), ""
    owner, _, last = dotted.rpartition(".")
    module, rest = _located(owner)
    return module, f"{rest}.{last}".lstrip(".")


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
            return tree_digest(ast.parse(path.read_bytes()))
        if path.suffix in (".xml", ".urdf"):
            return digest_of(ElementTree.canonicalize(from_file=path, strip_text=True))
    return hash_of_file(path)


AS_IMPORTED = library_hash()
