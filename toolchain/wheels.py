"""Installs the checkout on a machine that reaches no package index.

    python3 toolchain/wheels.py download FOLDER [PIP OPTIONS]    where there is an index
    python3 toolchain/wheels.py install FOLDER ENVIRONMENT       where there is none

This runs before anything is installed, so it keeps to the standard library.
"""

from __future__ import annotations

import subprocess
import sys
import sysconfig
import tomllib
import venv
from pathlib import Path

from mxloom_toolchain.borrowing import lend_packages

_CHECKOUT = Path(__file__).resolve().parents[1]
_TEST_TOOLS = ("pytest", "pytest-timeout", "pytest-xdist")


def _requirements() -> list[str]:
    """Neither CuPy nor PyTorch: they must fit the machine's driver, so its own are used."""
    settings = tomllib.loads((_CHECKOUT / "pyproject.toml").read_text("utf-8"))
    building = [*settings["build-system"]["requires"], "editables", "pip"]
    return [*building, *settings["project"]["dependencies"], *_TEST_TOOLS]


def download(folder: Path, *options: str) -> int:
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
    return subprocess.call([*pip, "--dest", folder, *options, *_requirements()])


def install(folder: Path, environment: Path) -> int:
    folder = folder.resolve()
    if not (pip := max(folder.glob("pip-*.whl"), default=None)):
        sys.exit(f"{folder} has no wheel of pip. `make wheels` fills such a folder.")
    python = environment / "bin" / "python"
    if not python.exists():
        venv.create(environment, symlinks=True)
        lend_packages(environment)
    command = [str(python), str(pip / "pip"), "--isolated", "--disable-pip-version-check"]
    command += ["install", "--quiet", "--no-index", "--find-links", folder.as_uri()]
    if subprocess.call([*command, *_requirements()]):
        version = sysconfig.get_python_version()
        advice = f'make wheels WHEELS_ARGS="--python-version {version}"'
        sys.exit(f"{folder} lacks a wheel for this Python. `{advice}` downloads them all.")
    # By this link, later targets know to use the folder too.
    if (link := environment / "wheels").resolve() != folder:
        link.unlink(missing_ok=True)
        link.symlink_to(folder)
    return subprocess.call([*command, "--no-build-isolation", "--editable", _CHECKOUT])


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["download", folder, *options]:
            sys.exit(download(Path(folder), *options))
        case ["install", folder, environment]:
            sys.exit(install(Path(folder), Path(environment)))
    sys.exit(__doc__)
