"""The library, the XS code and the kernels, built with AddressSanitizer and UBSan.

The C test programs get the same in `bindings/c/tests/test_programs.py`.
"""

import dataclasses
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mxloom_toolchain import kernels, layout, native
from mxloom_toolchain.languages import BINDINGS

ROOT = Path(__file__).parents[1]
SANITIZERS = ["-g", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]


@pytest.fixture(scope="module")
def preloading():
    """Neither Python nor Perl frees everything at its end, so leaks are left to other tests."""
    asan = subprocess.check_output(["cc", "-print-file-name=libasan.so"], text=True).strip()
    if not Path(asan).is_absolute():
        pytest.skip("the C compiler has no libasan")
    options = "detect_leaks=0:allocator_may_return_null=1:quarantine_size_mb=16"
    return {"LD_PRELOAD": f"{asan} libstdc++.so.6", "ASAN_OPTIONS": options}


@pytest.fixture(scope="module")
def sanitized(preloading, tmp_path_factory):
    """The environment in which Python takes a sanitized library and sanitized kernels."""
    folder = tmp_path_factory.mktemp("sanitized")
    native.build(layout.binding("c"), folder / "mxloom_native", "mxloom", SANITIZERS)
    kernels.build(ROOT / "runtime" / "native", folder / "mxloom_native", SANITIZERS)
    env = {**os.environ, **preloading, "PYTHONPATH": str(folder), "PYTHONMALLOC": "malloc"}
    env.pop("MXLOOM_LIBRARY", None)
    maps = "import mxloom as mx; mx.nd.ones(1) + 1; print(open('/proc/self/maps').read())"
    loaded = subprocess.check_output([sys.executable, "-c", maps], env=env, text=True)
    for name in ("libmxloom", "engine", "kernels"):
        assert f"{folder}/mxloom_native/{name}.so" in loaded
    return env


def python(env, *arguments):
    done = subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True)
    print(done.stdout[-5000:])
    assert done.returncode == 0, done.stderr[-5000:]


@pytest.mark.exhaustive
def test_the_kernels(sanitized):
    env = {**sanitized, "MXLOOM_TEST_EXAMPLES": "200"}
    python(env, "-m", "pytest", "-qs", ROOT / "runtime" / "tests" / "compiled")


@pytest.mark.exhaustive
def test_the_fast_path_of_eager_calls(sanitized):
    python(sanitized, "-m", "pytest", "-qs", ROOT / "runtime" / "tests" / "test_prepared_calls.py")


@pytest.mark.exhaustive
def test_generated_calls(sanitized):
    python(sanitized, ROOT / "bindings" / "c" / "tests" / "generated_calls.py", "2", "100000")


@pytest.mark.slow
@pytest.mark.parametrize("tests", ["t/boundary.t", pytest.param("t", marks=pytest.mark.exhaustive)])
def test_the_xs_code(tests, preloading, skipping_if_unavailable, tmp_path):
    with skipping_if_unavailable():
        perl = BINDINGS["perl"].toolchain()
    copy = shutil.copytree(layout.binding("perl"), tmp_path / "perl")
    flags = f"OPTIMIZE=-O1 {' '.join(SANITIZERS)}"
    perl.command(perl.program, "Makefile.PL", flags, cwd=copy).check()
    perl.command("make", "pure_all", "OTHERLDFLAGS=-fsanitize=undefined", cwd=copy).check()
    prove = "$p = App::Prove->new; $p->process_args(@ARGV); exit !$p->run"
    command = perl.command(perl.program, "-MApp::Prove", "-e", prove, "--", "--norc", "-b", tests)
    print(dataclasses.replace(command, env={**command.env, **preloading}, cwd=copy).check())
