"""The source text of the CUDA kernels, and the layout of their arguments."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mxloom_runtime.backends.arguments import MOST_LISTED
from mxloom_runtime.core.arrays import Array, DType

DTYPES = tuple(map(np.dtype, ("float16", "float32", "float64")))
MOST_THREADS = 512
PER_THREAD = 4
"""Enough loads in flight to keep the memory busy."""
MOST_ARRAYS, MOST_SETTINGS = 12, 16
"""Per formula."""
MOST_WEIGHTS, MOST_OPERANDS = 48, 5
"""So that the argument of an update stays within CUDA's 4 KB."""

UPDATES = np.dtype(
    [
        ("arrays", "u8", (MOST_WEIGHTS, MOST_OPERANDS)),
        *((name, "i8", MOST_WEIGHTS) for name in ("counts", "first_tiles")),
        *((name, "f8", MOST_WEIGHTS) for name in ("rates", "decays")),
        ("settings", "f8", MOST_SETTINGS),
        ("weights", "i8"),
    ]
)

_FOLDER = Path(__file__).parent
_GENERATED = _FOLDER.parents[1] / "generated"
FORMULAS = _GENERATED / "formulas.cuh"
UNITS = (FORMULAS, *sorted(_FOLDER.glob("kernels/*.cuh")))
"""The files that are compiled, each after all of `_HEADERS`."""
_HEADERS = (
    _FOLDER / "include" / "common.cuh",
    _GENERATED / "primitives.cuh",
    *(_FOLDER / "include" / f"{name}.cuh" for name in ("functions", "tiles", "window")),
)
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
    """Maps each kernel to its compilation unit."""
    return {
        f"{name}_many" if kind == "UPDATE_MANY" else name: unit
        for unit in UNITS
        for kind, name in _DECLARATION.findall(unit.read_text("utf-8"))
    }


@cache
def whole(unit: Path, dtype: DType) -> Source:
    """A unit with its headers inlined, since CuPy's cache ignores changes to included files."""
    constants = {
        "PRECISION": 8 * dtype.itemsize,
        "MOST_THREADS": MOST_THREADS,
        "PER_THREAD": PER_THREAD,
        "MOST_ARRAYS": MOST_ARRAYS,
        "MOST_LISTED": MOST_LISTED,
        "MOST_SETTINGS": MOST_SETTINGS,
        "MOST_WEIGHTS": MOST_WEIGHTS,
        "MOST_OPERANDS": MOST_OPERANDS,
    }
    files = [*_HEADERS, unit]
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


@cache
def _struct(integers: int, floats: int, pointers: int) -> DType:
    return np.dtype(
        [
            ("integers", "i8", (integers,)),
            ("floats", "f8", (floats,)),
            ("arrays", "u8", (pointers,)),
        ]
    )


def packed(integers: Sequence[int], floats: Sequence[float], addresses: Sequence[int]) -> Array:
    """The struct that a kernel takes by value."""
    fields = (integers, floats, addresses)
    return np.array([tuple(map(list, fields))], _struct(*map(len, fields)))


def packed_formula(count: int, settings: Sequence[float], addresses: Sequence[int]) -> Array:
    return packed(
        [count],
        [*settings, *[0] * (MOST_SETTINGS - len(settings))],
        [*addresses, *[0] * (MOST_ARRAYS - len(addresses))],
    )
