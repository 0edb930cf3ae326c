"""Repeats a recorded case on the values at which implementations tend to part ways."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np

from mxloom_conformance import packing
from mxloom_conformance.checker import Checker
from mxloom_conformance.operators import running
from mxloom_conformance.operators.cases import Case, holds_integers
from mxloom_conformance.operators.verifying import spellings

_POOLS: dict[str, list[float]] = {
    "ties": [0, 1, -1, 0.5, 1, -0.5, 2.5, 0, -1, -1.5, 2.5],
    "large": [100, -100, 20, -20, 1e4, -1e4, 0.5, 60, -700],
    "extreme": [3e38, -3e38, 1e-30, 2e19, -1e-30, -2e19, 1],
    "infinities": [np.inf, 1, -np.inf, -2, 0, np.inf, 0.5],
    "NaN": [1, np.nan, -2, 0, 3, 0.5, np.nan],
    "float16": [0.5, -1.25, 2, 0.75, 3, -0.25, 1],
    "float64": [1 + 2**-30, -1.25, 1, 2.5, 1e-50, -(2**24) - 1, 0.75],
    "uint8": [3, 200, 1, 7, 255, 2, 100],
    "int8": [3, -100, 1, -7, 127, 2, 100],
    "int32": [3, -7, 1, 2**24 + 1, -2, 5, 2],
    "int64": [3, -7, 1, 2**40 + 1, -2, 5, 2],
    "bool": [1, 0, 1, 1, 0],
}
"""Each input takes its elements from a pool in turn, and with a stride of its own."""
OF_VALUES = ("ties", "large", "extreme", "infinities", "NaN")
OF_DTYPES = ("float16", "float64", "uint8", "int8", "int32", "int64", "bool")
KINDS = (*OF_VALUES, *OF_DTYPES, "single", "empty")


def hardened(case: Case, kind: str) -> Case | None:
    """None if the case has no input that can take such values."""
    free = [name for name in case.arguments if _is_free(case, name)]
    if not free or (kind in ("single", "empty") and len(free) < len(case.inputs)):
        return None
    inputs = {name: np.asarray(value) for name, value in case.inputs.items()}
    pool = _POOLS.get(kind, [1.5, 0.75, 2])
    is_elementwise = _is_elementwise(case)
    for position, name in enumerate(free):
        shape = (len(pool),) if is_elementwise else inputs[name].shape
        if kind == "single":
            shape = (1,) * len(shape)
        elif kind == "empty" and shape[:1] == ((len(pool),) if is_elementwise else _rows(case)):
            shape = (0, *shape[1:])
        places = (
            np.arange(np.prod(shape, dtype=int)) * (1 + position) + (kind == "single") * position
        )
        inputs[name] = np.take(pool, places, mode="wrap").reshape(shape)
    return dataclasses.replace(
        case,
        inputs=inputs,
        dtype=kind if kind in OF_DTYPES else "float32",
        training=case.training and kind == "ties",
    )


def _is_free(case: Case, name: str) -> bool:
    """Whether it holds measurements, and not positions, lengths or counts."""
    if holds_integers(case.operator, name) or name in case.dtypes:
        return False
    values = np.asarray(case.inputs[name], float)
    return name in case.differentiated or bool((values != values.round()).any())


def _is_elementwise(case: Case) -> bool:
    operator = case.operator
    has_formula = bool(operator.formulas) or operator.topic == "numpy_elementwise"
    return has_formula and not case.states and all(_is_free(case, name) for name in case.inputs)


def _rows(case: Case) -> tuple[int, ...]:
    return (len(case.inputs[case.arguments[0]]),)


def observe(check: Checker, case: Case, kind: str) -> Iterator[tuple[str, Any]]:
    """The arrays that a hardened case gives, each with its description."""
    on_arrays, _ = spellings(check, case)
    # Without NumPy's shapes, a size of 0 means that the size is unknown.
    with check.session.scope("np_shape") if kind == "empty" else contextlib.nullcontext():
        if on_arrays:
            seen = running.on_arrays(check, case, on_arrays[0])
        else:
            seen = running.in_graph(check, case, running.attempt_node(check, case, None).handle())
    return seen.described()


def verify_hard_values(check: Checker, case: Case, kind: str, margin: float = 1) -> None:
    changed = hardened(case, kind)
    assert changed, f"{case.name} was recorded with other inputs"
    with check.rule("OP-14"):
        seen = check.items("the results", list(observe(check, changed, kind)), len(case.hard[kind]))
        for (subject, array), packed in zip(seen, case.hard[kind], strict=True):
            packing.compare(check, f"{subject}, for {kind} values", array, packed, margin)
