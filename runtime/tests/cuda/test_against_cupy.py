"""The mock against CuPy's own code. It uses CuPy internals, so it is marked exhaustive."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from mxloom_runtime.backends.cuda import discovery

pytestmark = [pytest.mark.cuda, pytest.mark.exhaustive]
FOLDER = Path(__file__).parent


def shadowed(*arguments):
    pytest.importorskip("cupy")
    if discovery._has_driver():
        pytest.skip("with NVIDIA's driver, the other tests use CuPy itself")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "shadowing", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(FOLDER)}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=1100)


def test_cupy_takes_every_call_and_gives_the_same_layouts():
    files = [FOLDER / f"test_{name}_on_gpu.py" for name in ("operators", "kernels", "programs")]
    done = shadowed(*files, "-k", "not threads")
    assert done.returncode == 0, done.stdout[-5000:]
    assert int(re.search(r"CuPy repeated (\d+) calls", done.stdout)[1]) > 100_000


def test_a_call_that_only_numpy_takes_is_noticed(tmp_path):
    (file := tmp_path / "test_wrong.py").write_text(
        "import cupy, numpy\n"
        "from mxloom_runtime.backends.cuda.emulation.library import Library\n"
        "def test_it():\n"
        "    mock = Library(cupy, 1)\n"
        "    mock.expand_dims(mock.asarray(numpy.ones(2)), [0, 1])\n"
    )
    assert "CuPy's expand_dims raises TypeError" in shadowed(file).stdout
