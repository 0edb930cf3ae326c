"""Runs any operator, whether or not it has a function."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.array import imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.operators.describing import by_argument


def apply_operator(
    name: str,
    inputs: Sequence[NDArray],
    settings: Mapping[str, Any],
    out: NDArray | list[NDArray] | None,
) -> NDArray | list[NDArray]:
    return imperative.call_operator(name, {**by_argument(name, inputs, settings), "out": out})
