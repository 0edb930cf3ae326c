"""Compiles a kernel's source as C, and runs it over the emulated grid of `grid.h`."""

from __future__ import annotations

import ctypes
import os
import shlex
import subprocess
import tempfile
from functools import cache, partial
from pathlib import Path

from mxloom_runtime.backends.cuda import sources
from mxloom_runtime.backends.cuda.emulation import MisuseError
from mxloom_runtime.backends.cuda.emulation.devices import Allocation, Devices
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import MXNetError

_MOST_ARGUMENT_BYTES = 4096
# A fortified longjmp refuses to change stacks.
_FLAGS = ("-std=gnu11", "-O0", "-shared", "-fPIC", "-U_FORTIFY_SOURCE", "-Wl,-Bsymbolic")


@cache
def _library(code: str, options: tuple[str, ...]) -> ctypes.PyDLL:
    """Calls hold the GIL, so only one thread at a time uses the grid's global state."""
    compiler = shlex.split(os.environ.get("CC") or "cc")
    options = tuple("-ffp-contract=off" if each == sources.UNFUSED else each for each in options)
    with tempfile.TemporaryDirectory(prefix="mxloom-") as folder:
        target, grid = Path(folder, "kernels.so"), Path(__file__).with_name("grid.h")
        files = ("-include", str(grid), "-x", "c", "-", "-o", str(target), "-lm")
        command = [*compiler, *_FLAGS, *options, *files]
        try:
            done = subprocess.run(command, input=code, text=True, capture_output=True)
        except OSError as error:
            raise MXNetError(f"emulating a GPU needs a C compiler: {error}") from None
        if done.returncode:
            raise MXNetError(f"{compiler[0]} cannot compile the GPU's kernels:\n{done.stderr}")
        return ctypes.PyDLL(str(target))


class EmulatedKernel:
    def __init__(self, devices: Devices, code: str, name: str, options: tuple[str, ...]) -> None:
        self._devices, self._name = devices, name
        # A C compiler is quicker with all the formulas at once than with a few one by one.
        if sources.SELECTING in options:
            options = options[: options.index(sources.SELECTING)]
        self._library = _library(code, options)

    def launch(self, grid: tuple[int], block: tuple[int], arguments: tuple[Array]) -> None:
        (blocks,), (threads,), (argument,) = grid, block, arguments
        if not (0 < blocks < 2**31 and 0 < threads <= sources.MOST_THREADS):
            raise MisuseError(f"{self._name} cannot run in {blocks} blocks of {threads} threads")
        size = ctypes.c_size_t.in_dll(self._library, f"size_of_{self._name}").value
        if argument.size != 1 or argument.nbytes != size or size > _MOST_ARGUMENT_BYTES:
            raise MisuseError(f"{self._name} takes {size} bytes, and was given {argument.nbytes}")
        run = partial(self._run, argument.copy(), blocks, threads)
        self._devices.enqueue(self._devices.stream, run, self._touched(argument))

    def _touched(self, argument: Array) -> list[Allocation]:
        devices, addresses = self._devices, filter(None, argument["arrays"].ravel().tolist())
        return [devices.holder_of(address, devices.current) for address in addresses]

    def _run(self, argument: Array, blocks: int, threads: int) -> None:
        self._devices.events[self._name] += 1
        self.run_blocks(argument, range(blocks), threads)
        if any(allocation.is_overrun() for allocation in self._touched(argument)):
            raise MisuseError(f"{self._name} wrote outside an array")

    def run_blocks(self, argument: Array, blocks: range, threads: int) -> None:
        """Runs only the last blocks of a grid."""
        kernel, address = self._library[self._name], ctypes.c_void_p(argument.ctypes.data)
        status = self._library.run_grid(kernel, address, blocks.start, blocks.stop, threads)
        if status == 1:
            raise MisuseError(f"only some threads of {self._name} reach a barrier")
        if status:
            raise MemoryError("the emulated threads cannot have their stacks")
