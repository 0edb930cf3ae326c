"""Health checks of the library. They run in subprocesses, in case it crashes."""

from __future__ import annotations

import tempfile
from pathlib import Path

from mxloom_toolchain import layout
from mxloom_toolchain.command import Command
from mxloom_toolchain.errors import BuildError, UnavailableError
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
_GPU_USER = """
import sys, mxloom as mx
try:
    # The sum needs NVRTC, and the product cuBLAS.
    matrix = mx.nd.ones((2, 2), mx.gpu(0)) + 1
    mx.nd.dot(matrix, matrix).asnumpy()
except mx.MXNetError as error:
    sys.exit(str(error))
print(mx.num_gpus())
"""


def check_library() -> None:
    """Raise `ToolchainError` if the library cannot start its embedded Python."""
    with tempfile.TemporaryDirectory() as scratch:
        done = _host(Path(scratch)).capture()
    if done.returncode:
        raise BuildError(
            done.stderr.strip() or f"{layout.library()} ended with status {done.returncode}"
        )


def count_gpus() -> int:
    """Counts real GPUs. Raises `UnavailableError` if a kernel cannot run on the first."""
    python, real = Python().toolchain(), {"MXLOOM_EMULATED_GPUS": "0"}
    done = python.command(python.program, "-c", _GPU_USER, env=real).capture()
    if done.returncode:
        raise UnavailableError(
            done.stderr.strip() or f"a trial ended with status {done.returncode}"
        )
    return int(done.stdout)


def _host(folder: Path) -> Command:
    """A program that loads the library: in C, or in Python if there is no compiler."""
    compiler = C()
    if found := compiler.find():
        (folder / "host.c").write_text(_C_HOST)
        compiler.link(folder / "host.c", folder / "host")
        return found.command(folder / "host")
    python = Python().toolchain()
    return python.command(python.program, "-c", _PYTHON_HOST)
