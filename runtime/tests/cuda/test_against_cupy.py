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


def python(*arguments, **settings):
    pytest.importorskip("cupy")
    if discovery._has_driver():
        pytest.skip("with NVIDIA's driver, the other tests use CuPy itself")
    command = [sys.executable, *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(FOLDER), **settings}
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=1100)


def shadowed(*arguments):
    return python("-m", "pytest", "-q", "-p", "shadowing", *arguments)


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


THREE_PASSES = """
import dry_cupy
cupy = dry_cupy.load(compiles=True)
compiler = cupy.cuda.compiler._NVRTCProgram
def counted(program, *arguments, original=compiler.compile, **named):
    dry_cupy.events["compilation"] += "formula_exp" in program.src
    return original(program, *arguments, **named)
compiler.compile = counted
from mxloom_runtime.backends.cuda import discovery
discovery._has_driver = lambda: True
import mxloom as mx
net = mx.sym.exp(mx.sym.exp(mx.sym.exp(mx.sym.var("x"))))
executor = net.bind(mx.gpu(0), [mx.nd.array([1], mx.gpu(0))])
for _ in range(3):
    executor.forward()
print(*(dry_cupy.events[each] for each in (("launch", 0), ("launch", 0x100), ("graph", 0))))
print(dry_cupy.events["compilation"])
"""


def test_cupy_captures_a_plan_and_caches_its_kernels(tmp_path):
    runs = [python("-c", THREE_PASSES, CUPY_CACHE_DIR=str(tmp_path)) for _ in range(2)]
    assert [each.stdout for each in runs] == ["3 3 2\n1\n", "3 3 2\n0\n"], runs[0].stderr
