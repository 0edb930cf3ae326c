"""Checks that the library starts the way it must for every language but Python."""

from __future__ import annotations

import tempfile
from pathlib import Path

from mxloom_toolchain import layout
from mxloom_toolchain.errors import BuildError
from mxloom_toolchain.languages.c import C
from mxloom_toolchain.languages.python import Python

_HOST = """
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
    """Start the library in a C program, or in Python where there is no compiler."""
    library = layout.library()
    compiler = C()
    with tempfile.TemporaryDirectory() as scratch:
        if found := compiler.find():
            source, program = Path(scratch, "host.c"), Path(scratch, "host")
            source.write_text(_HOST)
            compiler.link(source, program)
            done = found.command(program).capture()
        else:
            python = Python().toolchain()
            done = python.command(python.program, "-c", _PYTHON_HOST).capture()
    if done.returncode:
        raise BuildError(done.stderr.strip() or f"{library} ended with status {done.returncode}")
