"""Finds the first place at which two values differ."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from mxloom_conformance.protocol.transcript import show
from mxloom_conformance.protocol.values import Handle


def differing(actual: Any, expected: Any, tolerance: float) -> Any:
    """A mask over two arrays of one shape. NaN equals NaN, and an infinity equals only itself."""
    with np.errstate(invalid="ignore", over="ignore"):
        same = actual == expected
        if tolerance:
            same = same | (np.abs(np.subtract(actual, expected, dtype=np.float64)) <= tolerance)
        return ~(same | ((actual != actual) & (expected != expected)))


def first_difference(
    actual: object, expected: object, tolerance: float = 0.0, path: str = ""
) -> str | None:
    """As `at [0, 2]: expected 1.5, actual 2.0`. None if the values have no parts to point at."""
    return next(_differences(actual, expected, tolerance, path), None)


def _differences(actual: Any, expected: Any, tolerance: float, path: str) -> Iterator[str]:
    at = f"at {path}: " if path else ""
    match actual, expected:
        case (np.ndarray(), np.ndarray() | list() | float()) | (float(), np.ndarray()):
            yield from _in_arrays(np.asarray(actual), np.asarray(expected), tolerance, path)
        case list() | tuple(), list() | tuple():
            for position, pair in enumerate(zip(actual, expected, strict=False)):
                yield from _differences(pair[0], pair[1], tolerance, f"{path}[{position}]")
            if len(actual) != len(expected):
                yield f"{at}expected {len(expected)} items, actual {len(actual)}"
        case dict(), dict():
            for key in {**expected, **actual}:
                if key in actual and key in expected:
                    inner = f"{path}[{show(key)}]"
                    yield from _differences(actual[key], expected[key], tolerance, inner)
                else:
                    yield f"{at}the key {show(key)} is {'missing' if key in expected else 'extra'}"
        case _, Handle():
            pass
        case float(), float() | int() if not differing(np.float64(actual), expected, tolerance):
            pass
        case _ if path and show(actual) != show(expected):
            yield f"{at}expected {show(expected)}, actual {show(actual)}"


def _in_arrays(actual: Any, expected: Any, tolerance: float, path: str) -> Iterator[str]:
    if actual.shape != expected.shape:
        at = f"at {path}: " if path else ""
        yield f"{at}expected the shape {list(expected.shape)}, actual {list(actual.shape)}"
    elif (actual.ndim or path) and (mask := differing(actual, expected, tolerance)).any():
        index = tuple(np.argwhere(mask)[0].tolist())
        wanted, found = _distinguished(expected[index], actual[index])
        place = f"{path}{list(index) if index else ''}"
        yield f"at {place}: expected {wanted}, actual {found} ({mask.sum()} of {mask.size} differ)"


def _distinguished(expected: Any, actual: Any) -> list[str]:
    """With the digits of the listing of calls, or with more where those would hide the gap."""
    shown = [show(np.asarray(each)) for each in (expected, actual)]
    hidden = shown[0].rstrip(".") == shown[1].rstrip(".")
    return [str(expected), str(actual)] if hidden else shown
