import importlib
import resource
import shutil
import struct
import subprocess
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from mxloom_runtime.array import prepared_calls
from mxloom_runtime.backends.cpu import program
from mxloom_runtime.operators import prepared
from mxloom_toolchain import kernels

# Registers the types that settings are checked against.
importlib.import_module("mxloom_runtime.generated.exports")

HERE = Path(__file__).parent
ARM_TOOLS = ("aarch64-linux-gnu-gcc", "qemu-aarch64")
MOST_BYTES = 4 << 30
"""Of address space: for the emulator, and for the growth of the tests that use it."""


class RemoteProgram:
    """Stands in for the native program, and has `kernel_server.c` make each call."""

    def __init__(self, server):
        self.server, self.calls = server, []

    def add(self, *call):
        self.calls.append(call)

    def add_parallel(self, parts):
        self.calls += [call for part in parts for call in part.calls]

    def add_fused(self, inner, count, layouts, markers, used):
        real = {markers[at:].ctypes.data: np.empty(count, "f") for at in range(used)}
        for *numbers, arrays in inner.calls:
            self.add(*numbers, [a if a is None else real.get(a.ctypes.data, a) for a in arrays])

    def run(self):
        for kernel, integers, floats, arrays in self.calls:
            head = (kernel, len(integers) + len(floats), len(arrays), *integers)
            parts = [struct.pack(f"{len(head)}q{len(floats)}d", *head, *floats)]
            sent = [None if each is None else each.ravel("K").tobytes() for each in arrays]
            parts += [struct.pack("q", -1 if s is None else len(s)) + (s or b"") for s in sent]
            self.server.stdin.write(b"".join(parts))
            self.server.stdin.flush()
            # All of the answer first, so that an error leaves none of it for the next call.
            answers = [before and self.server.stdout.read(len(before)) for before in sent]
            for array, before, after in zip(arrays, sent, answers, strict=True):
                if after != before:
                    assert len(after) == len(before), "the kernel server has ended"
                    array.ravel("K")[:] = np.frombuffer(after, array.dtype)


@contextmanager
def kernel_server(folder, compiler, flags, emulator=()):
    sources, server = HERE.parents[1] / "native", folder / "server"
    files = (sources / "instruction_set.c", sources / "pool.c", HERE / "kernel_server.c")
    unit, command = (
        folder / "kernels.o",
        [compiler, *kernels.EXACT_FLAGS, "-Werror", f"-I{sources}"],
    )
    options = [*flags, *kernels.options(sources, "baseline")]
    subprocess.run([*command, *options, "-c", files[0], "-o", unit], check=True)
    subprocess.run([*command, "-static", unit, *files[1:], "-lm", "-o", server], check=True)
    pipe, limits = subprocess.PIPE, ["prlimit", f"--as={MOST_BYTES}", "--core=0"]
    with subprocess.Popen([*limits, *emulator, server], stdin=pipe, stdout=pipe) as process:
        yield process
        process.kill()


@pytest.fixture(scope="session")
def neon(tmp_path_factory):
    if not all(map(shutil.which, ARM_TOOLS)):
        pytest.skip(f"it needs {' and '.join(ARM_TOOLS)}")
    with kernel_server(tmp_path_factory.mktemp("neon"), ARM_TOOLS[0], [], ARM_TOOLS[1:]) as server:
        yield server


@pytest.fixture(scope="session")
def emulated_avx512(tmp_path_factory):
    if program.INSTRUCTIONS != "avx2":
        pytest.skip("it is for processors that have AVX2 and no AVX-512")
    flags = ["-mavx2", "-mfma", "-D__AVX512F__", "-Wno-psabi", f"-I{HERE / 'avx512'}"]
    with kernel_server(tmp_path_factory.mktemp("avx512"), "cc", flags) as server:
        yield server


@contextmanager
def bounded_memory():
    """Every call copies its arrays, and Hypothesis keeps those of each failing example."""
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    if soft == resource.RLIM_INFINITY:
        resource.setrlimit(resource.RLIMIT_AS, (used + MOST_BYTES, hard))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_AS, (soft, hard))


EMULATED = [
    pytest.param(name, marks=pytest.mark.exhaustive) for name in ("neon", "emulated_avx512")
]


@pytest.fixture(scope="module", params=[*program.INSTRUCTION_SETS, *EMULATED])
def instructions(request):
    """Each instruction set, on three threads, so that work is cut unevenly."""
    is_emulated = request.param not in program.INSTRUCTION_SETS
    bound = bounded_memory() if is_emulated else nullcontext()
    # Prepared calls keep the kernels that they were made with.
    unprepared = mock.patch.dict(prepared_calls.cache, clear=True)
    with pytest.MonkeyPatch.context() as patch, np.errstate(all="ignore"), bound, unprepared:
        if is_emulated:
            patch.setattr(prepared, "prepare", lambda *_: None)
            remote = partial(RemoteProgram, request.getfixturevalue(request.param))
            patch.setattr(program.native, "Program", remote)
        elif not program.native.use_instructions(request.param):
            pytest.skip(f"this processor has no {request.param}")
        program.native.use_threads(3)
        yield request.param
    program.native.use_instructions(program.INSTRUCTIONS)
    program.native.use_threads(program.THREADS)
