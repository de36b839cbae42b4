"""A digest of Python code, and the names that it uses: layout, comments and the wording of errors aside."""

import ast
import hashlib
import re
from collections.abc import Iterator
from importlib.util import resolve_name

#: Their arguments only tell the user something.
_MESSAGES = re.compile(r"(Input|Diverged|Value|NotImplemented|Attribute)Error|warning|progress_bar")
#: The fields of such classes are settings, which count by their values.
_SETTINGS = re.compile(r"\w*(Section|Settings?)")


def tree_digest(tree: ast.AST | list, is_ours: bool = False) -> str:
    """A user's code may do anything with a message, so there each word counts."""
    tokens: list[str] = []
    _add_tokens(tree, tokens, is_ours)
    return hashlib.sha256(" ".join(tokens).encode()).hexdigest()[:16]


def used_names(node: ast.AST) -> Iterator[str]:
    """Each with the attributes that are read of it, as in `np.linalg.norm`."""
    if dotted := _dotted(node):
        yield dotted
        return
    for _, value in _fields(node, is_ours=True):
        for child in value if isinstance(value, list) else [value]:
            if isinstance(child, ast.AST):
                yield from used_names(child)


def imports(tree: ast.AST, package: str = "") -> Iterator[tuple[str, str]]:
    """The name that each import binds, and the `module` or `module.name` that it stands for."""
    if isinstance(tree, ast.Import):
        yield from ((alias.asname or alias.name.partition(".")[0], alias.name) for alias in tree.names)
    elif isinstance(tree, ast.ImportFrom) and (package or not tree.level):
        module = resolve_name("." * tree.level + (tree.module or ""), package)
        yield from ((alias.asname or alias.name, f"{module}.{alias.name}") for alias in tree.names)
    for block in ("body", "orelse", "handlers", "finalbody", "cases"):
        for statement in getattr(tree, block, ()):
            yield from imports(statement, package)


def _dotted(node: ast.AST) -> str | None:
    if isinstance(node, ast.Attribute):
        return (owner := _dotted(node.value)) and f"{owner}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else None


def _last_name(node: ast.AST) -> str:
    return (_dotted(node) or "").rpartition(".")[2]


def _fields(node: ast.AST, is_ours: bool) -> list[tuple[str, object]]:
    """Without the empty ones, which newer versions of Python add."""
    fields = dict(ast.iter_fields(node))
    if is_ours and isinstance(node, ast.Call) and _MESSAGES.fullmatch(_last_name(node.func)):
        fields = {"func": node.func}
    if is_ours and isinstance(node, ast.ClassDef) and any(_SETTINGS.fullmatch(_last_name(b)) for b in node.bases):
        fields["body"] = [member for member in node.body if not _is_field(member)]
    return [(name, value) for name, value in fields.items() if value is not None and value != []]


def _is_field(member: ast.stmt) -> bool:
    return isinstance(member, ast.AnnAssign) and not re.match(
        r"_|\w+: (typing\.)?(ClassVar|Final)", ast.unparse(member)
    )


def _add_tokens(node: object, tokens: list[str], is_ours: bool) -> None:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return
    if isinstance(node, ast.JoinedStr):
        # Python 3.12 pads some f-strings with empty text.
        node = ["f", *(part for part in node.values if getattr(part, "value", None) != ""), "end"]
    if isinstance(node, list):
        for item in node:
            _add_tokens(item, tokens, is_ours)
    elif isinstance(node, ast.AST) and not isinstance(node, ast.Constant):
        tokens.append(f"{type(node).__name__}(")
        for name, value in _fields(node, is_ours):
            tokens.append(name)
            _add_tokens(value, tokens, is_ours)
        tokens.append(")")
    else:
        tokens.append(repr(getattr(node, "value", node)))
