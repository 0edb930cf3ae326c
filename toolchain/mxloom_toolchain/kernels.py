"""Compiles the runtime's kernels into a Python module, once for each instruction set."""

from __future__ import annotations

import os
import platform
import re
import sysconfig
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from mxloom_toolchain.native import FLAGS, compile_c

# No fused or reordered arithmetic, so that results match NumPy's bit for bit.
EXACT_FLAGS = (*FLAGS, "-O2", "-ffp-contract=off", "-fno-math-errno", "-fno-strict-aliasing")
_X86 = {"avx2": ("-mavx2", "-mfma"), "avx512": ("-mavx512f", "-mfma")}
_PRIMITIVE = re.compile(r"^(?:KERNEL|ELEMENTWISE)\((\w+)\)", re.MULTILINE)


def options(sources: Path, instructions: str) -> list[str]:
    """Includes every file of kernels, so that adding one changes no other file."""
    files = sorted(sources.glob("kernels/*.h"))
    names = [name for file in files for name in _PRIMITIVE.findall(file.read_text("utf-8"))]
    table = "".join(f"NAMED({name})" for name in names)
    included = [part for file in files for part in ("-include", str(file))]
    return [f"-DPRIMITIVES={table}", f"-DTABLE=kernels_{instructions}", *included]


def build(sources: Path, package: Path, flags: Sequence[str] = ()) -> None:
    common = [*EXACT_FLAGS, *flags]
    sets = {"baseline": (), **(_X86 if platform.machine() == "x86_64" else {})}
    units: dict[str, tuple[str, Sequence[str]]] = {
        name: ("instruction_set.c", (*targets, *options(sources, name)))
        for name, targets in sets.items()
    }
    headers = ("-isystem", sysconfig.get_path("include"), "-isystem", np.get_include())
    units["module"], units["eager"] = ("module.c", headers), ("eager.c", headers)
    units["pool"] = ("pool.c", ())
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:

        def compile_unit(name: str) -> Path:
            (source, own), output = units[name], Path(scratch, f"{name}.o")
            compile_c([*common, *own, "-c"], [sources / source], output)
            return output

        objects = list(pool.map(compile_unit, units))
        # The thread pool outlives the module, so the module must never be unloaded.
        linking = ["-shared", "-Wl,-z,nodelete,--no-as-needed", "-lm"]
        compile_c([*common, *linking], objects, package / "kernels.so")
