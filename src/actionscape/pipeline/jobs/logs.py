"""Sending all of a job's output to its log."""

import gc
import os
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from actionscape.errors import explained


@contextmanager
def logged(path: str) -> Iterator[None]:
    """If the job fails, the traceback goes to the log, and the cause alone to the terminal."""
    # No job renders, and MuJoCo looks for a display as soon as it is imported.
    os.environ.setdefault("MUJOCO_GL", "disable")
    terminal = os.dup(2)
    # By descriptor, which also catches what MuJoCo prints.
    with Path(path).open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    start = time.perf_counter()
    # Collecting garbage while libraries load, and again at exit, would take a third of a job's start-up.
    gc.set_threshold(100_000)
    try:
        yield
    except (Exception, SystemExit) as error:
        os.write(terminal, f"{explained(error)} (see {path})\n".encode(errors="backslashreplace"))
        traceback.print_exc()
        sys.exit(1)
    gc.freeze()
    print(f"Done in {time.perf_counter() - start:.1f} s.")
