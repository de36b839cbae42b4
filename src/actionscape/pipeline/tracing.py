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
from pathlib import Path, PurePath
from types import FrameType
from typing import Any

from actionscape.errors import PACKAGE, installed_package, is_users_code

#: Libraries open these in C, where Python does not see it. So they count if the user's code names or lists them.
_OPENED_IN_C = (
    *(".arrow", ".feather", ".h5", ".hdf", ".hdf5", ".mat", ".nc", ".parquet"),
    *(".jit", ".onnx", ".pb", ".pt", ".pth", ".safetensors", ".tflite", ".ts"),
    *(".mjb", ".sdf", ".urdf", ".xml"),
)
_SYSTEM = ("/dev/", "/etc/", "/proc/", "/sys/", "/usr/lib/", "/usr/share/", sysconfig.get_path("stdlib") + "/")
_CODE = (".py", ".so")
_FILE_ARGUMENT = {"open": 0, "import": 1, "ctypes.dlopen": 0, "sqlite3.connect": 0}
_LISTINGS = ("os.listdir", "os.scandir")
#: Stands for whoever handed work to another thread.
_ANYONE = "anyone"

_traces: list["Trace"] = []


class Trace:
    def __init__(self) -> None:
        self._start = time.time()
        #: Each file that was read and each folder that was listed, with the code that was on the way there.
        self._read: dict[str, set[str]] = {}
        self._written: set[str] = set()
        self._passed: set[str] = set()

    def files(self, packages: Iterable[str], texts: Iterable[str] = ()) -> list[Path]:
        """What was read and not written, and patterns such as `clips/*.npy` where that came from a listed folder.

        Of installed code, only `packages` count as the user's.
        """
        own = set(packages)

        def is_own(file: str) -> bool:
            return file == _ANYONE or is_users_code(file) or installed_package(file) in own

        asked = [Path(file) for file, askers in list(self._read.items()) if any(map(is_own, askers))]
        code = [Path(file) for file in list(self._read) if file.endswith(_CODE)]
        read = {path for path in (*asked, *code) if str(path) not in self._written and is_own(str(path))}
        folders = {path for path in asked if path.is_dir() and installed_package(str(path)) in (None, *own)}
        # The study's own folder holds much else, such as saved analyses.
        beside = (path for folder in folders - {Path.cwd()} for path in folder.iterdir())
        named = {*map(Path, (*texts, *self._passed)), *beside}
        named = {path for path in named.union(*map(_named_in, read)) if path.name.endswith(_OPENED_IN_C)}
        named = {path for path in named if is_own(str(path)) and path.is_file() and not self.saw_change(path)}
        found = {Path(os.path.abspath(path)) for path in read | named if path.is_file()}  # noqa: PTH100
        listed = {path for path in found if path.parent in folders and path.suffix not in _CODE}
        return sorted(found | {path.with_stem("*") for path in listed})

    @contextmanager
    def reading_arguments(self) -> Iterator[None]:
        """Also note the paths that the user's code passes to functions. This slows every call."""
        is_users = cache(is_users_code)

        def on_call(frame: FrameType, *_: Any) -> None:
            if frame.f_back and is_users(frame.f_back.f_code.co_filename):
                paths = (str(value) for value in frame.f_locals.values() if isinstance(value, str | PurePath))
                self._passed.update(path for path in paths if path.endswith(_OPENED_IN_C))

        before = sys.gettrace()
        sys.settrace(on_call)
        try:
            yield
        finally:
            sys.settrace(before)

    def wrote_any(self) -> bool:
        return any(map(is_users_code, self._written))

    def saw_change(self, path: Path) -> bool:
        return path.exists() and self._start <= path.stat().st_mtime <= time.time()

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
            if frame.f_code.co_name == "<module>":
                return
            frame = frame.f_back
        if frame is None:
            askers.add(_ANYONE)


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
    """From the study's folder if it lies in or near it, so that a copy of the project reads its own files."""
    near = (folder for folder in (Path.cwd(), *Path.cwd().parents[:2]) if folder != folder.parent)
    return os.path.relpath(path) if any(map(path.is_relative_to, near)) else str(path)


@cache
def _listen() -> None:
    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if _traces and (event in _FILE_ARGUMENT or event in _LISTINGS):
            file, frame = arguments[_FILE_ARGUMENT.get(event, 0)], sys._getframe(1)
            # An import lists every folder on its path.
            is_search = event in _LISTINGS and "importlib" in frame.f_code.co_filename
            if isinstance(file, str | bytes | os.PathLike) and not is_search:
                is_read = event != "open" or not arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_APPEND)
                _traces[-1]._note(os.path.abspath(os.fsdecode(file)), is_read, frame)  # noqa: PTH100

    sys.addaudithook(hook)


def _named_in(module: Path) -> Iterator[Path]:
    with suppress(OSError, SyntaxError):
        for node in ast.walk(ast.parse(module.read_bytes())) if module.suffix == ".py" else ():
            if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.endswith(_OPENED_IN_C):
                name = node.value.lstrip("/")
                near = [path for path in (Path(node.value), module.parent / name) if path.is_file()]
                yield from near or (folder / name for folder in module.parent.glob("*/"))
