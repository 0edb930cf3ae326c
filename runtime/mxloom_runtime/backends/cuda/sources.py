"""The text of the kernels, and the layout of what they are given."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mxloom_runtime.backends.cpu.program import MOST_ARRAYS
from mxloom_runtime.core.arrays import DType

DTYPES = tuple(map(np.dtype, ("float16", "float32", "float64")))
MOST_THREADS = 512
PER_THREAD = 4
"""Enough loads in flight to keep the memory busy."""
MOST_SIZES, MOST_REALS = 14, 16
MOST_WEIGHTS, MOST_OPERANDS = 48, 5
"""So that the argument of an update stays within CUDA's 4 KB."""

COMMAND = np.dtype(
    [("arrays", "u8", MOST_ARRAYS), ("sizes", "i8", MOST_SIZES), ("reals", "f8", MOST_REALS)]
)
UPDATES = np.dtype(
    [
        ("arrays", "u8", (MOST_WEIGHTS, MOST_OPERANDS)),
        *((name, "i8", MOST_WEIGHTS) for name in ("counts", "first_tiles")),
        *((name, "f8", MOST_WEIGHTS) for name in ("rates", "decays")),
        ("reals", "f8", MOST_REALS),
        ("weights", "i8"),
    ]
)

_FOLDER = Path(__file__).with_name("kernels")
FORMULAS = Path(__file__).parents[2] / "generated" / "formulas.cuh"
UNITS: dict[Path, tuple[str, ...]] = {
    FORMULAS: ("tiles", "functions"),
    _FOLDER / "convolution.cuh": ("window",),
    _FOLDER / "elementwise.cuh": ("tiles",),
    _FOLDER / "embedding.cuh": (),
    _FOLDER / "normalization.cuh": (),
    _FOLDER / "pooling.cuh": ("window",),
    _FOLDER / "recurrent.cuh": (),
    _FOLDER / "softmax.cuh": (),
}
"""The files that are compiled, and what each needs besides `common.cuh`."""
UNFUSED = "--fmad=false"
"""Each product is rounded as on the CPU, so that `a * b - a * b` is 0 and never negative."""
SELECTING = "-DSELECTED"
"""Without this option, all the formulas are compiled."""

_DECLARATION = re.compile(r"^(KERNEL|ELEMENTWISE|UPDATE_MANY)\((\w+)", re.MULTILINE)


class Source(NamedTuple):
    text: str
    options: tuple[str, ...]


@cache
def kernels() -> dict[str, Path]:
    """The unit of every kernel."""
    return {
        f"{name}_many" if kind == "UPDATE_MANY" else name: unit
        for unit in UNITS
        for kind, name in _DECLARATION.findall(unit.read_text("utf-8"))
    }


@cache
def whole(unit: Path, dtype: DType) -> Source:
    """One text, since CuPy's cache would not notice a change to an included file."""
    constants = {
        "PRECISION": 8 * dtype.itemsize,
        "MOST_THREADS": MOST_THREADS,
        "PER_THREAD": PER_THREAD,
        "MOST_ARRAYS": MOST_ARRAYS,
        "MOST_SIZES": MOST_SIZES,
        "MOST_REALS": MOST_REALS,
        "MOST_WEIGHTS": MOST_WEIGHTS,
        "MOST_OPERANDS": MOST_OPERANDS,
    }
    files = [*(_FOLDER / f"{name}.cuh" for name in ("common", *UNITS[unit])), unit]
    return Source(
        "".join(f'#line 1 "{file.name}"\n{file.read_text("utf-8")}' for file in files),
        (UNFUSED, *(f"-D{name}={value}" for name, value in constants.items())),
    )


def source_of(kernel: str, dtype: DType) -> Source:
    """A formula is compiled without the hundreds of others."""
    unit = kernels()[kernel]
    text, options = whole(unit, dtype)
    if unit == FORMULAS:
        options += (SELECTING, f"-DWITH_{kernel.removesuffix('_many')}")
    return Source(text, options)
