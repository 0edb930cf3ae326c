"""A library that cannot start says why, and the host lives on."""

import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from mxloom_toolchain import layout, native
from mxloom_toolchain.errors import BuildError, UnavailableError
from mxloom_toolchain.languages.c import C
from mxloom_toolchain.languages.python import Python

PYTHON = f"python{sysconfig.get_python_version()}{sys.abiflags}"
HOST = r"""
#include <stdio.h>
#include <mxloom.h>

int main(void)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        mxl_frame frame = {0};
        mxl_cpu(NULL, &frame);
        if (frame.error.kind != MXL_KIND_LIBRARY)
            return 1;
        puts(frame.error.message);
        mxl_clear(&frame);
    }
}
"""


@pytest.fixture
def prefix(tmp_path, monkeypatch):
    """An environment that has the library and nothing else."""
    package = tmp_path / "prefix" / "lib" / PYTHON / "site-packages" / "mxloom_native"
    shutil.copytree(layout.library().parent, package)
    monkeypatch.setenv("MXLOOM_LIBRARY", str(package / "libmxloom.so"))
    (tmp_path / "prefix" / "bin").mkdir()
    return tmp_path / "prefix"


def failure(folder, source=HOST):
    (folder / "host.c").write_text(source)
    C().link(folder / "host.c", folder / "host", ["-rdynamic"])
    done = subprocess.run([folder / "host"], env={}, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_without_an_interpreter(prefix):
    message = failure(prefix)
    assert f"found no {PYTHON}" in message
    assert f"\n  {prefix}/bin/{PYTHON}\n" in message


def test_without_libpython(prefix):
    (prefix / "bin" / PYTHON).touch(0o755)
    (prefix / "base" / "bin").mkdir(parents=True)
    (prefix / "pyvenv.cfg").write_text(f"version = 3\nhome = {prefix}/base/bin\n")
    message = failure(prefix)
    assert "found no shared libpython" in message
    assert f"\n  {prefix}/base/lib/lib{PYTHON}.so.1.0\n" in message


def test_without_the_engine(prefix):
    (prefix / "bin" / PYTHON).symlink_to(Path(sys.executable).resolve())
    layout.library().with_name("engine.so").unlink()
    assert "engine.so" in failure(prefix)


def test_without_the_runtime(prefix):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    assert "ModuleNotFoundError" in failure(prefix)


def test_inside_another_version_of_python(tmp_path):
    other_python = """
        const char *Py_GetVersion(void) { return "3.1.5 (main)"; }
        int Py_IsInitialized(void) { return 1; }
    """
    message = failure(tmp_path, HOST + other_python)
    assert f"built for Python {sysconfig.get_python_version()}, but" in message
    assert "has Python 3.1.5." in message


def test_inside_a_free_threaded_python(tmp_path):
    other_python = f"""
        const char *Py_GetVersion(void) {{ return "{sys.version.split()[0]} free-threading"; }}
        int Py_IsInitialized(void) {{ return 1; }}
    """
    assert "free-threaded Python" in failure(tmp_path, HOST + other_python)


def test_a_free_threaded_python_is_refused_before_anything_is_built(tmp_path, monkeypatch):
    monkeypatch.setitem(sysconfig.get_config_vars(), "Py_GIL_DISABLED", 1)
    with pytest.raises(BuildError, match="free-threaded Python"):
        native.build(layout.binding("c"), tmp_path / "package", "mxloom")


def test_a_static_python_is_refused_before_a_toolchain_is_sought(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "base_prefix", str(tmp_path))
    monkeypatch.delenv("MXLOOM_LIBRARY", raising=False)
    with pytest.raises(UnavailableError, match="linked statically"):
        C().toolchain()
    assert Python().toolchain()


def test_a_python_host_that_has_used_capsules_can_start_it():
    program = "import datetime; datetime.datetime_CAPI.__class__; import mxloom"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, b"")
