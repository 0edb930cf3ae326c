"""The `size` of an object in a result: its memory use, and for an array its type."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_runtime.abi.catalog import catalog

ELEMENT_TYPES = tuple(
    map(np.dtype, ("float32", "float64", "float16", "uint8", "int32", "int8", "int64", "bool"))
)
_CODES = {key: code for code, dtype in enumerate(ELEMENT_TYPES) for key in (dtype, dtype.name)}
_TYPE_BITS = 0x3FF


def size_of(value: Any) -> int:
    held: int = 0 if catalog.wraps else getattr(value, "held_bytes", 0)
    attributes = catalog.array_attributes.get(type(value))
    if not attributes:
        return held
    try:
        dtype, shape = getattr(value, attributes[0]), getattr(value, attributes[1])
        return held & ~_TYPE_BITS | 1 + _CODES[dtype] + 8 * len(shape)
    except (AttributeError, LookupError, TypeError, ValueError):
        # A binding that needs the type then reads the properties, which reports the fault.
        return held & ~_TYPE_BITS
