"""mxloom works outside the checkout, from a wheel and from a git URL."""

import os
import site
import subprocess
import sys
import sysconfig
import tomllib
import zipfile
from pathlib import Path

import pytest

from mxloom_toolchain.languages import BINDINGS

ROOT = Path(__file__).parents[1]
pytestmark = pytest.mark.slow


def run(*command, cwd=None):
    env = {k: v for k, v in os.environ.items() if k not in ("MXLOOM_LIBRARY", "PYTHONPATH")}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_commands(environment):
    def mxloom(*arguments):
        return run(environment / "bin" / "mxloom", *arguments, cwd=environment)

    assert str(environment) in mxloom("doctor").splitlines()[0]
    (environment / "sum.py").write_text(
        "import mxloom as mx; print(mx.nd.ones((2, 3)).sum().asscalar(), mx.__file__)"
    )
    assert mxloom("run", "sum.py").startswith(f"6.0 {environment}")
    assert mxloom("run", ROOT / "examples/c/train_module.c").startswith("accuracy")
    version = "import ctypes as c; print(c.CDLL('libmxnet.so').MXGetVersion(c.byref(c.c_int())))"
    assert mxloom("libmxnet").startswith(str(environment))
    assert mxloom("libmxnet", environment / "bin" / "python", "-c", version) == "0\n"
    mxloom("generate", "--check", "--out", ROOT)
    return mxloom


def test_from_a_wheel(tmp_path, monkeypatch):
    # Every other test runs the optimized build, which takes much longer.
    monkeypatch.setenv("CFLAGS", "-O0")
    pip = [sys.executable, "-m", "pip"]
    run(*pip, "wheel", "--no-deps", "--no-build-isolation", "--wheel-dir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    assert f"-cp{sysconfig.get_config_var('py_version_nodot')}-" in wheel.name

    shipped = set(zipfile.ZipFile(wheel).namelist())
    for folder in ("spec", "bindings", "conformance/drivers"):
        for file in (ROOT / folder).rglob("*"):
            name = file.relative_to(ROOT).as_posix()
            if file.is_file() and "__pycache__" not in name and "python/mxloom/" not in name:
                assert f"mxloom_toolchain/share/{name}" in shipped

    environment = tmp_path / "an environment é"
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    run(*pip, "--python", environment / "bin" / "python", "install", "--no-deps", wheel)
    # Borrows the dependencies. The .pth files there, which lead to the checkout, are not read.
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    check_commands(environment)


@pytest.mark.exhaustive
def test_from_a_git_url_in_every_language(tmp_path, skipping_if_unavailable):
    with skipping_if_unavailable():
        for language in BINDINGS.values():
            language.toolchain()
    run(sys.executable, "-m", "venv", tmp_path)
    run(tmp_path / "bin" / "pip", "install", f"git+{ROOT.as_uri()}")
    mxloom = check_commands(tmp_path)
    mxloom("conform", *(f"--language={name}" for name in BINDINGS))


@pytest.mark.exhaustive
def test_with_the_lowest_versions_that_are_declared(tmp_path):
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    declared = [*settings["build-system"]["requires"], *settings["project"]["dependencies"]]
    lowest = [requirement.replace(">=", "==") for requirement in declared]
    run(sys.executable, "-m", "venv", tmp_path)
    run(tmp_path / "bin" / "pip", "install", *lowest, "pytest-timeout")
    run(tmp_path / "bin" / "pip", "install", "--no-build-isolation", ROOT)
    mxloom = check_commands(tmp_path)
    mxloom("conform", "--language=python")
    folders = ("bindings/python/tests", "cli/tests", "generator/tests", "runtime/tests/formats")
    quick = ("-m", "not slow and not exhaustive and not cuda")
    run(tmp_path / "bin" / "python", "-m", "pytest", *quick, *folders, cwd=ROOT)
