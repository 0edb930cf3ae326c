"""Arrays as they are kept in recorded files, and their comparison with a driver's."""

from __future__ import annotations

import json
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker

_PRECISIONS = {"float16": 4e-3, "float32": 5e-5, "float64": 2e-5}
"""Relative to the largest magnitude. Six digits are recorded, and integers must be equal."""


def pack(array: Any) -> str:
    """As `float32 2x2 1 0.5 nan -inf`. Equal elements are written once."""
    digits = {"float16": ".4g", "float32": ".6g", "float64": ".6g"}.get(array.dtype.name, "d")
    texts = [format(element, digits) for element in array.ravel().tolist()]
    shape = "x".join(map(str, array.shape)) or "-"
    return " ".join([array.dtype.name, shape, *(texts if len(set(texts)) > 1 else texts[:1])])


def unpack(text: str) -> Any:
    dtype, shape, *texts = text.split()
    elements = np.array(list(map(float if dtype.startswith("float") else int, texts)), dtype)
    return np.resize(elements, [int(size) for size in shape.strip("-").split("x") if size])


def compare(check: Checker, subject: str, actual: Any, packed: str, margin: float = 1) -> None:
    """A recorder asks for a `margin` above 1, so that other processors also pass."""
    expected = unpack(packed)
    check.close(subject, actual, expected, _PRECISIONS.get(expected.dtype.name, 0) / margin)
    check.equal(f"the dtype of {subject}", actual.dtype.name, expected.dtype.name)


def as_line(fields: object) -> str:
    return json.dumps(fields, separators=(",", ":"), ensure_ascii=False) + "\n"
