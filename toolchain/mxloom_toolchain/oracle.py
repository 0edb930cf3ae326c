"""Apache MXNet 1.9.1 in an environment of its own, to compare results with."""

from __future__ import annotations

import importlib.util
import os
import sys
from dataclasses import dataclass
from pathlib import Path

from mxloom_toolchain import cache
from mxloom_toolchain.command import Command
from mxloom_toolchain.conda import Packages
from mxloom_toolchain.errors import ToolchainError, UnavailableError

_REQUIREMENTS = ("mxnet==1.9.1", "numpy==1.23.5")
_ENTRY = f"oracle/mxnet-{cache.content_key(*_REQUIREMENTS)[:8]}"
_PYTHON = Packages("python3.11", ("python 3.11.*",))
_TRUSTED_SETTINGS = {
    # Fused subgraphs give wrong results.
    "MXNET_SUBGRAPH_BACKEND": "NONE",
    # With more threads, CSVIter's parser now and then corrupts the heap, and the process hangs.
    "OMP_NUM_THREADS": "1",
}


@dataclass(frozen=True)
class Oracle:
    python: Path

    @property
    def env(self) -> dict[str, str]:
        """The whole environment, with the settings under which MXNet's results can be trusted."""
        return {**_without_python_settings(), **_TRUSTED_SETTINGS}

    def command(self, *arguments: str | Path) -> Command:
        return Command((str(self.python), *map(str, arguments)), self.env)


def find() -> Oracle | None:
    """The MXNet installation, if it is in the cache. Nothing is fetched."""
    folder = cache.finished(_ENTRY)
    return _oracle_in(folder) if folder else None


def ensure() -> Oracle:
    """The MXNet installation, installed if need be. Raises `UnavailableError` on failure."""
    try:
        return find() or _install(_python_3_11())
    except ToolchainError as error:
        raise UnavailableError(f"MXNet 1.9.1 is not available: {error}") from error


def _install(python: Path) -> Oracle:
    def make(folder: Path) -> None:
        Oracle(python).command("-m", "venv", folder).check()
        oracle = _oracle_in(folder)
        oracle.command("-m", "pip", "install", "--only-binary=:all:", *_REQUIREMENTS).check()
        oracle.command("-c", "import mxnet").check()

    return _oracle_in(cache.ensure(_ENTRY, "Installing MXNet 1.9.1", make))


def _oracle_in(folder: Path) -> Oracle:
    return Oracle(folder / "bin" / "python")


def _python_3_11() -> Path:
    """The last version that NumPy 1.23 has wheels for."""
    if sys.version_info[:2] == (3, 11) and importlib.util.find_spec("ensurepip"):
        return Path(sys.executable).resolve()
    return _PYTHON.install() / "bin" / "python3.11"


def _without_python_settings() -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if k not in ("PYTHONHOME", "PYTHONPATH")}
