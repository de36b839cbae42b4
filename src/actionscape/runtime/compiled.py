"""Numba decorators, with a cache that cannot serve stale code."""

import hashlib
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
import platformdirs
from llvmlite import binding

_NUMBA: Any = numba.config
#: Of the CPU that Numba compiles for, such as `+avx2`.
CPU_FEATURES = (
    binding.get_host_cpu_features().flatten() if _NUMBA.CPU_FEATURES is None else _NUMBA.CPU_FEATURES
).split(",")
_IMPORT = re.compile(r"^(?:from|import) (\.+|(?=actionscape))([\w.]*)(?: import (\([^)]*|.*))?", re.MULTILINE)


def _cache_folder() -> Path:
    # Numba notices an edit only to the file of the function that it cached, not to a callee's. The CPU is
    # part of the name because unlike nodes that share a folder race for the same file names.
    package = Path(__file__).parents[1]
    key = hashlib.sha256(" ".join([_NUMBA.CPU_NAME or binding.get_host_cpu_name(), *CPU_FEATURES]).encode())
    texts = {path: path.read_bytes() for path in package.rglob("*.py")}
    used = [path for path, text in texts.items() if b"compiled import" in text]
    # A kernel freezes the constants that it imports, so the modules that those may come from count too.
    for path in used:
        for dots, module, names in _IMPORT.findall(texts[path].decode()):
            home = path.parents[len(dots) - 1] if dots else package.parent
            for stem in (home.joinpath(*module.split("."), name) for name in ("", *re.findall(r"\w+", names))):
                used += {stem.with_suffix(".py"), stem / "__init__.py"} & texts.keys() - set(used)
    key.update(b"".join(texts[path] for path in sorted(used)))
    return Path(_NUMBA.CACHE_DIR or platformdirs.user_cache_dir("actionscape")) / key.hexdigest()[:16]


CACHE_FOLDER = _cache_folder()

# Sums may be reordered and fused, so that loops vectorise. The other fast-math flags would delete NaN checks.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "reassoc", "nsz"}}


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile a function that Python calls, and cache it.

    Call it with one set of argument types only: jobs that cache two signatures at once can swap their files.
    """
    users = _NUMBA.CACHE_DIR, _NUMBA.CACHE_LOCATOR_CLASSES
    try:
        # Left to itself, Numba turns from an unwritable folder to one that is not named after the code.
        _NUMBA.CACHE_LOCATOR_CLASSES = "UserProvidedCacheLocator"
        for folder in (CACHE_FOLDER, Path(__file__).parent / "__pycache__" / CACHE_FOLDER.name):
            _NUMBA.CACHE_DIR = str(folder)
            with suppress(RuntimeError):
                return numba.njit(cache=True, **(_OPTIONS | options))(function)
    finally:
        _NUMBA.CACHE_DIR, _NUMBA.CACHE_LOCATOR_CLASSES = users
    warnings.warn(f"{CACHE_FOLDER} is not writable, so each process compiles anew; set NUMBA_CACHE_DIR", stacklevel=1)
    return numba.njit(**(_OPTIONS | options))(function)


def exact_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """A kernel that rounds as NumPy would, for arithmetic that must follow an upstream environment."""
    return kernel(function, fastmath=False)


def inner(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call. It is cached as part of them."""
    options: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return numba.njit(**_OPTIONS, **options)(function)
