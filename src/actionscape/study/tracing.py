"""Recording which of the user's files a task or a law imports and opens."""

import ast
import os
import sys
import sysconfig
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from actionscape.errors import PACKAGE, installed_package, is_users_code

#: Libraries open these in C, where Python does not see it. So they count if the user's code or `kwargs` names them.
_OPENED_IN_C = (".feather", ".h5", ".hdf5", ".mjb", ".nc", ".onnx", ".parquet", ".urdf", ".xml")
_SYSTEM = ("/dev/", "/etc/", "/proc/", "/sys/", "/usr/lib/", "/usr/share/", sysconfig.get_path("stdlib") + "/")
_CODE = (".py", ".so")
_FILE_ARGUMENT = {"open": 0, "import": 1, "ctypes.dlopen": 0, "sqlite3.connect": 0}

_traces: list["Trace"] = []


class Trace:
    def __init__(self) -> None:
        self._start = time.time()
        #: Each file that was read, with the code that was on the way to opening it.
        self._read: dict[str, set[str]] = {}
        self._written: set[str] = set()

    def files(self, packages: Iterable[str], texts: Iterable[str] = ()) -> list[Path]:
        """What was read and not written. Of installed code, only `packages` count as the user's."""
        own = set(packages)

        def is_own(file: str) -> bool:
            return is_users_code(file) or installed_package(file) in own

        read = {
            Path(file)
            for file, askers in list(self._read.items())
            if file not in self._written and is_own(file) and (file.endswith(_CODE) or any(map(is_own, askers)))
        }
        named = {Path(text) for text in texts if text.endswith(_OPENED_IN_C)}.union(*map(_named_in, read))
        found = read | {path for path in named if path.is_file() and not self.saw_change(path)}
        return sorted({path.resolve() for path in found if path.is_file()})

    def wrote_any(self) -> bool:
        return any(map(is_users_code, self._written))

    def saw_change(self, path: Path) -> bool:
        return self._start <= path.stat().st_mtime <= time.time()

    def _note(self, file: str, is_read: bool, frame: FrameType | None) -> None:
        if file.endswith(".pyc"):
            with suppress(ValueError):
                file = source_from_cache(file)
        if "__pycache__" in file or (file.startswith(_SYSTEM) and not installed_package(file)):
            return
        if not is_read:
            self._written.add(file)
            return
        askers = self._read.setdefault(file, set())
        while frame and not frame.f_code.co_filename.startswith(PACKAGE):
            askers.add(frame.f_code.co_filename)
            # What a library reads as it is imported, such as a cache of fonts, is its own affair.
            frame = None if frame.f_code.co_name == "<module>" else frame.f_back


@contextmanager
def tracing() -> Iterator[Trace]:
    _listen()
    _traces.append(trace := Trace())
    # Python trusts cached bytecode if the source has the same size and the same second of modification.
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        yield trace
    finally:
        sys.dont_write_bytecode = wrote_bytecode
        _traces.remove(trace)


def short_path(path: Path) -> str:
    """From the study's folder if it lies there, so that the folder can be moved."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


@cache
def _listen() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _traces and event in _FILE_ARGUMENT:
            file = arguments[_FILE_ARGUMENT[event]]
            if isinstance(file, str | bytes | os.PathLike):
                is_read = event != "open" or not arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_APPEND)
                _traces[-1]._note(os.path.abspath(os.fsdecode(file)), is_read, sys._getframe(1))  # noqa: PTH100

    sys.addaudithook(hook)


def _named_in(module: Path) -> Iterator[Path]:
    with suppress(OSError, SyntaxError):
        for node in ast.walk(ast.parse(module.read_bytes())) if module.suffix == ".py" else ():
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.endswith(_OPENED_IN_C):
                name = node.value.lstrip("/")
                near = [path for path in (Path(node.value), module.parent / name) if path.is_file()]
                yield from near or (folder / name for folder in module.parent.glob("*/"))
