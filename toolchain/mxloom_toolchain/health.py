"""Checks that the library starts as it must for every language but Python: embedded."""

from __future__ import annotations

import tempfile
from pathlib import Path

from mxloom_toolchain import layout
from mxloom_toolchain.command import Command
from mxloom_toolchain.errors import BuildError
from mxloom_toolchain.languages.c import C
from mxloom_toolchain.languages.python import Python

_C_HOST = """
#include <stdio.h>
#include <mxloom.h>

int main(void)
{
    mxl_result result;
    if (mxl_open(MXL_CHECKSUM, &result) == MXL_OK)
        return 0;
    fputs(result.value.as.items[1].as.text, stderr);
    return 1;
}
"""

_PYTHON_HOST = "import mxloom; mxloom.cpu()"


def check_library() -> None:
    """Raise `ToolchainError` with the reason if the library does not start."""
    with tempfile.TemporaryDirectory() as scratch:
        done = _host(Path(scratch)).capture()
    if done.returncode:
        raise BuildError(
            done.stderr.strip() or f"{layout.library()} ended with status {done.returncode}"
        )


def _host(folder: Path) -> Command:
    """A C program, or a Python one where there is no compiler."""
    compiler = C()
    if found := compiler.find():
        (folder / "host.c").write_text(_C_HOST)
        compiler.link(folder / "host.c", folder / "host")
        return found.command(folder / "host")
    python = Python().toolchain()
    return python.command(python.program, "-c", _PYTHON_HOST)
