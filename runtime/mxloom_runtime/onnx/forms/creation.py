"""Operators whose results depend on settings and shapes alone."""

from __future__ import annotations

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import cast, promoted_dtype
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.limits import MAX_ONNX_BYTES
from mxloom_runtime.onnx.site import NoFormError, Site
from mxloom_runtime.onnx.values import FLOAT64, INT64, Size, Value, product


def full(at: Site) -> Value:
    value = cast(at.kernel.value(), at.dtype)
    return at.graph.full(at.inferred_sizes(), value, promoted_dtype(at.dtype))


def full_like(at: Site, data: Value) -> Value:
    return at.graph.full(data.sizes, cast(at["fill_value"], at.dtype), promoted_dtype(at.dtype))


def constant(at: Site) -> Value:
    if np.prod(at.sample, dtype=float) * at.dtype.itemsize > MAX_ONNX_BYTES:
        raise NoFormError("too large for the file")
    return at.graph.constant(at.kernel.forward([], Call(False, np.random.default_rng(0)))[0])


def _progression(at: Site, count: Size, start: float, step: float) -> Value:
    return (at.graph.range(count) // at["repeat"]).cast(FLOAT64) * step + start


def arange(at: Site) -> Value:
    start = 0 if at["stop"] is None else at["start"]
    (count,) = at.inferred_sizes()
    return _progression(at, count, cast(start, at.dtype), cast(at["step"], at.dtype))


def arange_like(at: Site, data: Value) -> Value:
    sizes = data.sizes if at["axis"] is None else [data.size(at["axis"])]
    return _progression(at, product(sizes), at["start"], at["step"]).reshape(sizes)


def shape_array(at: Site, data: Value) -> Value:
    return data.apply("Shape", dtype=INT64)


def size_array(at: Site, data: Value) -> Value:
    return at.graph.vector([product(data.sizes)])


def index_array(at: Site, data: Value) -> Value:
    rank = data.rank
    planes = [
        at.graph.range(data.size(axis)).reshape([-1, *[1] * (rank - axis % rank)])
        for axis in at["axes"] or range(rank)
    ]
    return at.graph.concat([plane.expand([*data.sizes, 1]) for plane in planes], -1)
