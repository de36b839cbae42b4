import os
import shutil
import subprocess
import sys

import pytest

from actionscape.runtime import compiled

CALLER = """
from actionscape.callee import answer
from actionscape.runtime.compiled import kernel

@kernel
def ask():
    return answer()
"""
CALLEE = """
from actionscape.runtime.compiled import inner
from .numbers import NUMBER

@inner
def answer():
    return NUMBER
"""


@pytest.mark.parametrize("beside_the_code", [True, False], ids=["package writable", "nothing writable"])
@pytest.mark.slow
def test_a_constant_that_a_callee_imports_counts_even_when_the_cache_folder_is_unwritable(tmp_path, beside_the_code):
    package = tmp_path / "actionscape"
    (package / "runtime").mkdir(parents=True)
    shutil.copy(compiled.__file__, package / "runtime")
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(CALLER)
    (package / "callee.py").write_text(CALLEE)
    (package / "numbers.py").write_text("from actionscape import constants\nNUMBER = constants.ANSWER")
    # Not even root can make a folder inside a file.
    for blocked in [tmp_path / "file"] + [package / "runtime/__pycache__"] * (not beside_the_code):
        blocked.touch()
    settings = {"NUMBA_CACHE_DIR": str(tmp_path / "file/cache"), "XDG_CACHE_HOME": str(tmp_path / "home")}
    for number in (1, 2):
        (package / "constants.py").write_text(f"ANSWER = {number}")
        command = [sys.executable, "-B", "-c", "from actionscape.caller import ask; print(ask())"]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=True)
        assert int(done.stdout) == number
    assert len(list(tmp_path.rglob("*.nbi"))) == (2 if beside_the_code else 0)
    assert ("set NUMBA_CACHE_DIR" in done.stderr) != beside_the_code
