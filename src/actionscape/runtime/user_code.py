"""Importing a user's own environments and control laws from the study's folder."""

import importlib
import sys
from pathlib import Path
from types import ModuleType

from actionscape.errors import InputError, explained


def import_user_module(reference: str) -> ModuleType:
    """Import `package.module` or `path/to/file.py`, looking in the working directory first."""
    folder, name = Path.cwd(), reference
    if reference.endswith(".py"):
        if not Path(reference).is_file():
            raise InputError(f"there is no file {reference} in {folder}")
        folder, name = Path(reference).resolve().parent, Path(reference).stem
    for root in map(str, (Path.cwd(), folder)):
        if root not in sys.path:
            sys.path.insert(0, root)
    # Python trusts cached bytecode if the source has the same size and the same second of modification.
    wrote_bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        module = importlib.import_module(name)
    except Exception as error:
        raise InputError(f"importing {reference} failed: {explained(error)}") from error
    finally:
        sys.dont_write_bytecode = wrote_bytecode
    if reference.endswith(".py") and Path(module.__file__ or "").resolve() != Path(reference).resolve():
        raise InputError(f"{reference} has the name of another module, {module.__file__}; rename it")
    return module
