"""Errors whose message is all that a user needs."""

import difflib
import re
import sysconfig
import traceback
from collections.abc import Iterable
from pathlib import Path

PACKAGE = f"{Path(__file__).parent}/"
_NOT_USERS = (PACKAGE, f"{sysconfig.get_path('stdlib')}/")
#: Where it puts the script of each job.
_SNAKEMAKES = "/.snakemake/"


class InputError(ValueError):
    """A setting, an argument or a stored file cannot be used."""


class DivergedError(RuntimeError):
    """The physics or the learner produced numbers that mean nothing."""


def unknown(kind: str, name: object, valid: Iterable[str]) -> str:
    """A message for a mistyped name, with the nearest valid one."""
    valid = list(valid)
    nearest = difflib.get_close_matches(str(name), valid, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(valid[:20])}"
    return f"unknown {kind} {name!r}; {hint}"


def explained(error: BaseException) -> str:
    """An error in one line, with the last place in the user's own code that it passed."""
    line = f"{type(error).__name__}: {error}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if _SNAKEMAKES not in frame.filename]
    own = [frame for frame in frames if is_users_code(frame.filename)]
    if not frames or (not own and isinstance(error, InputError | DivergedError | OSError)):
        return line
    last = (own or frames)[-1]
    return f"{line} (in {last.name}, at {last.filename.removeprefix(f'{Path.cwd()}/')}:{last.lineno})"


def installed_package(file: str) -> str | None:
    """The top-level name of the installed package that a file belongs to."""
    found = re.search(r"/(?:site|dist)-packages/([^/.]+)", file)
    return found[1] if found else None


def is_users_code(file: str) -> bool:
    return Path(file).is_file() and not (file.startswith(_NOT_USERS) or _SNAKEMAKES in file or installed_package(file))
