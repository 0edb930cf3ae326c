"""Creates a virtual environment on a Python that can build and embed mxloom.

    python3 toolchain/bootstrap.py FOLDER

This runs before anything is installed, so it keeps to the standard library of Python 3.8.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_SPEC = "python 3.12.*"
_OTHER_PYTHONS = ("python3.11", "python3.12", "python3.13", "python3.14")
_CONDA_CLIENTS = ("micromamba", "mamba", "conda")

_PROBE = """
import ensurepip, os, sys, sysconfig, venv
setting = sysconfig.get_config_var
library = "libpython%s.so" % setting("LDVERSION")
folders = ["lib", "lib64", "lib/%s" % setting("MULTIARCH")]
files = [os.path.join(sys.base_prefix, f, library + end) for f in folders for end in ("", ".1.0")]
header = os.path.join(sysconfig.get_path("include"), "Python.h")
sys.exit(not (sys.version_info >= (3, 11) and os.path.exists(header)
              and not setting("Py_GIL_DISABLED")
              and any(map(os.path.exists, files))))
"""

_FETCH = f"""
from mxloom_toolchain.conda import Packages
print(Packages("python3.12", ({_SPEC!r},)).install())
"""


def _succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def _is_complete(python: str) -> bool:
    return _succeeds(python, "-c", _PROBE)


def _fetch_with_pip(scratch: str) -> str | None:
    """Runs the toolchain's conda client, with its dependencies installed in a temporary folder."""
    python = sys.executable
    if not _succeeds(python, "-m", "pip", "--version"):
        if not _succeeds(python, "-m", "venv", f"{scratch}/venv"):
            return None
        python = f"{scratch}/venv/bin/python"
    target = f"{scratch}/packages"
    needs = ("platformdirs", "py-rattler>=0.15")
    if subprocess.call([python, "-m", "pip", "install", "--quiet", "--target", target, *needs]):
        return None
    path = os.pathsep.join([target, str(Path(__file__).resolve().parent)])
    env = {**os.environ, "PYTHONPATH": path}
    done = subprocess.run([python, "-c", _FETCH], env=env, stdout=subprocess.PIPE, text=True)
    return None if done.returncode else f"{done.stdout.strip()}/bin/python3"


def _fetch_with_conda(prefix: Path) -> str | None:
    for client in filter(shutil.which, _CONDA_CLIENTS):
        create = [client, "create", "--yes", "--quiet", "--prefix", str(prefix)]
        if not subprocess.call([*create, "--override-channels", "-c", "conda-forge", _SPEC]):
            return str(prefix / "bin" / "python3")
    return None


def _complete_python(environment: Path) -> str:
    for python in (sys.executable, *filter(None, map(shutil.which, _OTHER_PYTHONS))):
        if _is_complete(python):
            return python
    print(
        "No Python 3.11 or later has headers, libpython, venv and a GIL: fetching one.",
        file=sys.stderr,
    )
    with tempfile.TemporaryDirectory() as scratch:
        fetched = _fetch_with_pip(scratch) or _fetch_with_conda(environment / "base")
    if not fetched:
        sys.exit(
            "Could not fetch a Python. That takes a network, and pip or a conda client.\n"
            "On Debian, `apt install python3-dev python3-venv` completes the system's own.\n"
            "To use another interpreter, run `make PYTHON=/path/to/python3`."
        )
    return fetched


def main(environment: Path) -> int:
    return subprocess.call([_complete_python(environment), "-m", "venv", str(environment)])


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(main(Path(sys.argv[1]).absolute()))
