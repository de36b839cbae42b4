"""The matrix kernels use other tiles on a CPU without AVX-512, as most laptops are."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from actionscape.runtime.compiled import CPU_FEATURES


@pytest.mark.skipif("+avx512f" not in CPU_FEATURES, reason="the other tests already run without AVX-512")
@pytest.mark.slow
def test_the_kernels_pass_their_tests_without_avx_512():
    environment = os.environ | {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma"}
    tests = str(Path(__file__).with_name("test_loss.py"))
    script = f"""
import pytest
from actionscape.learning.fused import matmul
assert matmul.LANES == 8
raise SystemExit(pytest.main([{tests!r}]))
"""
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]
