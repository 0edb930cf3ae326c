"""Reductions, sums of arrays, and sorting."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.onnx.site import NoFormError, Site
from mxloom_runtime.onnx.values import FLOAT32, FLOAT64, INT32, INT64, Value, product


def _finished(at: Site, kept: Value, axes: Sequence[int], rank: int) -> Value:
    return kept if at.get("keepdims") else at.without(kept, axes, rank)


def _reduced(at: Site, kind: str, data: Value, terms: Value | None = None) -> Value:
    if at.get("initial") is not None:
        raise NoFormError("with an initial value")
    axes = at.kernel.axes(data.rank)
    return _finished(at, (terms or data).reduce(kind, axes), axes, data.rank)


def _wide(at: Site, data: Value) -> Value:
    return data.cast(np.promote_types(data.dtype, at.dtype))


def _floats(data: Value) -> Value:
    return data.cast(np.promote_types(data.dtype, FLOAT32))


def total(at: Site, data: Value) -> Value:
    return _reduced(at, "Sum", _wide(at, data))


def mean(at: Site, data: Value) -> Value:
    return _reduced(at, "Mean", data if data.dtype.kind == "f" else data.cast(FLOAT64))


def prod(at: Site, data: Value) -> Value:
    return _reduced(at, "Prod", _wide(at, data))


def maximum(at: Site, data: Value) -> Value:
    return _reduced(at, "Max", data)


def minimum(at: Site, data: Value) -> Value:
    return _reduced(at, "Min", data)


def nan_sum(at: Site, data: Value) -> Value:
    return _reduced(at, "Sum", data, data.is_nan().where(0, data))


def nan_prod(at: Site, data: Value) -> Value:
    return _reduced(at, "Prod", data, data.is_nan().where(1, data))


def square_sum(at: Site, data: Value) -> Value:
    return _reduced(at, "Sum", data, data * data)


def all_true(at: Site, data: Value) -> Value:
    return _reduced(at, "Min", data, (~data.equals(0)).cast(INT32))


def any_true(at: Site, data: Value) -> Value:
    return _reduced(at, "Max", data, (~data.equals(0)).cast(INT32))


def norm(at: Site, data: Value) -> Value:
    values = _floats(_wide(at, data))
    if at["ord"] == 1:
        return _reduced(at, "Sum", data, values.apply("Abs"))
    return _reduced(at, "Sum", data, values * values).apply("Sqrt")


def _squared_deviations(data: Value, axes: Sequence[int]) -> Value:
    centered = _floats(data) - _floats(data).reduce("Mean", axes)
    return centered * centered


def moments(at: Site, data: Value) -> list[Value]:
    axes = at.kernel.mean.axes(data.rank)
    terms = (data, _squared_deviations(data, axes))
    return [_finished(at, each.reduce("Mean", axes), axes, data.rank) for each in terms]


def variance(at: Site, data: Value) -> Value:
    axes = at.kernel.axes(data.rank)
    squares = _reduced(at, "Sum", data, _squared_deviations(data, axes))
    count = product(map(data.size, axes)) - at["ddof"]
    return squares / at.graph.number(count, squares.dtype).apply("Max", 0)


def deviation(at: Site, data: Value) -> Value:
    return variance(at, data).apply("Sqrt")


def _position(at: Site, kind: str, data: Value) -> Value:
    axes = at.kernel.axes(data.rank)
    if len(axes) == 1:
        kept = data.apply(kind, dtype=INT64, axis=axes[0])
    else:
        kept = data.reshape([-1]).apply(kind, dtype=INT64).reshape([1] * data.rank)
    return _finished(at, kept, axes, data.rank)


def argmax(at: Site, data: Value) -> Value:
    return _position(at, "ArgMax", data)


def argmin(at: Site, data: Value) -> Value:
    return _position(at, "ArgMin", data)


def cumulative_sum(at: Site, data: Value) -> Value:
    data = data.cast(at.dtype if at.dtype.itemsize > 1 else INT32)
    values = data.reshape([-1]) if at["axis"] is None else data
    return values.apply("CumSum", at.graph.number(at["axis"] or 0))


def add_n(at: Site, first: Value, *others: Value) -> Value:
    return sum(others, start=first)


def top_k(at: Site, data: Value) -> list[Value]:
    axis = at["axis"] or 0
    lines = data.reshape([-1]) if at["axis"] is None else data
    count = at["k"] if at["k"] > 0 else lines.size(axis)
    values, order = lines.top(count, axis, not at["is_ascend"])
    if at["ret_typ"] == "mask":
        zeros = at.graph.constant(0, INT64).apply("Expand", lines.apply("Shape", dtype=INT64))
        hits = zeros.apply("ScatterElements", order, order * 0 + 1, axis=axis)
        return [hits.reshape(data.sizes)]
    return [order] if at["ret_typ"] == "indices" else [values, order]
