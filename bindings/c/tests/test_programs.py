"""Runs the C test programs beside this file."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mxloom_toolchain import layout, native
from mxloom_toolchain.languages.c import C

PROGRAMS = sorted(Path(__file__).parent.glob("*.c"))
STRICT = ["-Wall", "-Wextra", "-Werror"]
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]


def run(source, folder, flags, env=None):
    compiler = C()
    compiler.link(source, folder / "program", flags)
    done = compiler.toolchain().command(folder / "program", env=env).capture(timeout=120)
    assert done.returncode == 0, f"{source.name}: {done.stderr}"


@pytest.mark.parametrize("source", PROGRAMS, ids=lambda source: source.stem)
def test_program(source, tmp_path):
    run(source, tmp_path, STRICT)


@pytest.mark.slow
def test_the_library_has_no_warnings_and_satisfies_the_sanitizers(tmp_path, monkeypatch):
    package = tmp_path / "with space é" / "mxloom_native"
    native.build(layout.binding("c"), package, "mxloom", [*STRICT, *SANITIZERS])
    monkeypatch.setenv("MXLOOM_LIBRARY", str(package / "libmxloom.so"))
    # Outside any environment, the library takes the Python on PATH. That is never shut down.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for source in PROGRAMS:
        run(source, tmp_path, SANITIZERS, {"PATH": path, "ASAN_OPTIONS": "detect_leaks=0"})


@pytest.mark.parametrize(("compiler", "dialect"), [("cc", "c99"), ("c++", "c++11")])
def test_the_header_is_standard(compiler, dialect):
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    header = layout.binding("c") / "include" / "mxloom.h"
    language = dialect.rstrip("0123456789")
    flags = [*STRICT, "-pedantic", "-fsyntax-only", f"-std={dialect}", "-x", language]
    done = subprocess.run([compiler, *flags, header], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
