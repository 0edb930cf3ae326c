"""Operators that read indices or conditions from an array."""

from __future__ import annotations

from mxloom_runtime.backends.numpy.arithmetic import cast, promoted_dtype
from mxloom_runtime.onnx.site import Site
from mxloom_runtime.onnx.values import BOOL, FLOAT32, INT64, Size, Value, product


def positions_in(indices: Value, size: Size, mode: str = "clip") -> Value:
    """ONNX would fail on an index that MXNet clips or wraps."""
    if mode == "raise":
        return indices.cast(INT64)
    if mode == "wrap":
        return indices.cast(INT64) % indices.graph.number(size)
    if indices.dtype.kind == "f":
        # A huge number or a NaN has no defined cast to an integer.
        wide = indices.cast(promoted_dtype(indices.dtype))
        indices = (wide > 0).where(wide.apply("Min", 2.0**62), 0)
    return indices.cast(INT64).apply("Clip", 0, indices.graph.number(size - 1))


def take(at: Site, data: Value, indices: Value) -> Value:
    return data.take(positions_in(indices, data.size(at["axis"]), at["mode"]), at["axis"])


def embedding(at: Site, data: Value, weight: Value) -> Value:
    return weight.take(positions_in(data, weight.size(0)), 0)


def _picked(data: Value, index: Value, axis: int, mode: str) -> Value:
    sizes = data.sizes
    positions = positions_in(index, sizes[axis], mode)
    sizes[axis] = 1
    return data.apply("GatherElements", positions.reshape(sizes), axis=axis)


def pick(at: Site, data: Value, index: Value) -> Value:
    picked = _picked(data, index, at["axis"], at["mode"])
    return picked if at["keepdims"] else at.without(picked, [at["axis"]], data.rank)


def batch_take(at: Site, data: Value, indices: Value) -> Value:
    return _picked(data, indices, -1, "clip").reshape(indices.sizes)


def one_hot(at: Site, indices: Value) -> Value:
    """ONNX's OneHot counts a negative index from the end, where MXNet gives no hit."""
    hits = indices.cast(INT64).unsqueeze(-1).equals(at.graph.range(at["depth"]))
    on, off = (cast(at[name], at.dtype) for name in ("on_value", "off_value"))
    return hits.where(at.graph.constant(on, promoted_dtype(at.dtype)), off)


def _coordinates(indices: Value) -> Value:
    """MXNet has the coordinates on the first axis, and ONNX on the last."""
    coordinates = indices.cast(INT64)
    return coordinates.unsqueeze(0) if indices.rank == 1 else coordinates.moved(0, -1, indices.rank)


def gather_nd(at: Site, data: Value, indices: Value) -> Value:
    return data.apply("GatherND", _coordinates(indices))


def scatter_nd(at: Site, data: Value, indices: Value) -> Value:
    return at.graph.full(at["shape"], 0, data.dtype).apply("ScatterND", _coordinates(indices), data)


def index_copy(at: Site, old: Value, index: Value, new: Value) -> Value:
    return old.apply("ScatterND", index.cast(INT64).unsqueeze(1), new)


def where(at: Site, condition: Value, x: Value, y: Value) -> Value:
    return condition.cast(BOOL).unsqueeze(*range(condition.rank, x.rank)).where(x, y)


def numpy_where(at: Site, condition: Value, x: Value, y: Value) -> Value:
    dtype = promoted_dtype(at.dtype)
    return condition.cast(BOOL).where(x.cast(dtype), y.cast(dtype))


def where_else_number(at: Site, condition: Value, x: Value) -> Value:
    return condition.cast(BOOL).where(x, at["scalar"])


def where_number(at: Site, condition: Value, y: Value) -> Value:
    return condition.cast(BOOL).where(at["scalar"], y)


def where_numbers(at: Site, condition: Value) -> Value:
    return condition.cast(BOOL).where(at.graph.constant(at["x"], FLOAT32), at["y"])


def ravel_multi_index(at: Site, data: Value) -> Value:
    shape, coordinates = at["shape"], data.cast(INT64)
    output = coordinates.take(0, 0)
    for axis in range(1, len(shape)):
        output = output * shape[axis] + coordinates.take(axis, 0)
    return output


def unravel_index(at: Site, data: Value) -> Value:
    shape, flat = at["shape"], data.cast(INT64).unsqueeze(0)
    quotients = [flat // product(shape[axis + 1 :]) for axis in range(len(shape))]
    pairs = zip(quotients, shape, strict=True)
    return at.graph.concat([each % size if size > 0 else each for each, size in pairs], 0)
