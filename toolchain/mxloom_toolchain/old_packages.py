"""Python packages of MXNet's time, in folders that go ahead of an environment's own."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from mxloom_toolchain import cache, layout
from mxloom_toolchain.command import Command
from mxloom_toolchain.errors import ToolchainError, UnavailableError

OLDEST_NUMPY = ("numpy==1.23.5", "scipy==1.11.4")
"""The lowest versions that mxloom declares."""


def ensure(name: str, requirements: Sequence[str]) -> Path:
    """A folder with exactly these packages, without their dependencies."""
    if sys.version_info[:2] != (3, 11):
        raise UnavailableError("NumPy 1.23 has no wheels for a Python later than 3.11")

    def make(folder: Path) -> None:
        pip = (sys.executable, "-m", "pip", "install", "--no-deps", "--target", str(folder))
        Command((*pip, *requirements), os.environ).check()

    entry = f"packages/{name}-{cache.content_key(*requirements)[:8]}"
    try:
        return cache.ensure(entry, f"Installing {', '.join(requirements)}", make)
    except ToolchainError as error:
        raise UnavailableError(f"{name} is not available: {error}") from error


def as_mxnet(*folders: Path) -> Command:
    """This Python, with the oldest NumPy, these further packages, and mxloom as `mxnet`."""
    path = (layout.drop_in(), ensure("numpy", OLDEST_NUMPY), *folders)
    return Command((sys.executable,), {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, path))})
