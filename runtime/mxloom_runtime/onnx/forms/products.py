"""Matrix products, and the attention that is made of them."""

from __future__ import annotations

from mxloom_runtime.onnx.site import Site
from mxloom_runtime.onnx.values import FLOAT64, Value


def _swapped(value: Value, axis: int, other: int, rank: int) -> Value:
    order = list(range(rank))
    order[axis], order[other] = order[other], order[axis]
    return value.transpose(*order)


def _flipped(value: Value, flip: bool, rank: int) -> Value:
    return _swapped(value, -1, -2, rank) if flip else value


def fully_connected(at: Site, data: Value, weight: Value, bias: Value | None = None) -> Value:
    bias = bias.reshape([-1]) if bias and bias.rank > 1 else bias
    if data.rank == 2 or at["flatten"]:
        rows = data if data.rank == 2 else data.apply("Flatten")
        return rows.apply("Gemm", weight, bias, transB=1)
    output = data @ weight.transpose(1, 0)
    return output + bias if bias else output


def dot(at: Site, lhs: Value, rhs: Value) -> Value:
    left = lhs.moved(0, -1, lhs.rank) if at["transpose_a"] else lhs
    right = rhs.moved(-1, 0, rhs.rank) if at["transpose_b"] else rhs
    if rhs.rank == 2:
        return left @ right
    rows = lhs.sizes[1:] if at["transpose_a"] else lhs.sizes[:-1]
    columns = rhs.sizes[:-1] if at["transpose_b"] else rhs.sizes[1:]
    return (left @ right.reshape([0, -1])).reshape([*rows, *columns] or [1])


def batch_dot(at: Site, lhs: Value, rhs: Value) -> Value:
    return _flipped(lhs, at["transpose_a"], lhs.rank) @ _flipped(rhs, at["transpose_b"], rhs.rank)


def gemm(at: Site, a: Value, b: Value, c: Value | None = None) -> Value:
    rank, axis = a.rank, at["axis"]
    left = _flipped(_swapped(a, axis, -2, rank), at["transpose_a"], rank)
    right = _flipped(_swapped(b, axis, -2, rank), at["transpose_b"], rank)
    output = _swapped(left @ right, axis, -2, rank) * at["alpha"]
    return output + c * at["beta"] if c else output


def syrk(at: Site, a: Value) -> Value:
    flip = at["transpose"]
    return (_flipped(a, flip, a.rank) @ _flipped(a, not flip, a.rank)) * at["alpha"]


def trmm(at: Site, a: Value, b: Value) -> Value:
    triangle = _flipped(a.apply("Trilu", upper=int(not at["lower"])), at["transpose"], a.rank)
    return (b @ triangle if at["rightside"] else triangle @ b) * at["alpha"]


def khatri_rao(at: Site, output: Value, *others: Value) -> Value:
    columns = output.size(1)
    for other in others:
        output = (output.unsqueeze(1) * other).reshape([-1, columns])
    return output


def _root(at: Site, size: int | Value) -> Value:
    return at.graph.number(size, at.dtype if at.dtype.kind == "f" else FLOAT64).apply("Sqrt")


def div_sqrt_dim(at: Site, data: Value) -> Value:
    root = _root(at, data.size(-1))
    return data.cast(root.dtype) / root


def _part(at: Site, projections: Value, parts: int, part: int) -> Value:
    """One of the interleaved projections, as (time, batch and head, feature)."""
    width = projections.size(2) // (at["heads"] * parts)
    return projections.reshape([0, -1, parts, width]).take(part, 2)


def attention_scores(at: Site, first: Value, second: Value | None = None) -> Value:
    parts = 1 if second else 3
    queries = _part(at, first, parts, 0) / _root(at, first.size(2) // (at["heads"] * parts))
    keys = _part(at, second, 2, 0) if second else _part(at, first, 3, 1)
    return queries.transpose(1, 0, 2) @ keys.transpose(1, 2, 0)


def attended(at: Site, projections: Value, attention: Value) -> Value:
    parts = at.kernel.parts
    output = attention @ _part(at, projections, parts, parts - 1).transpose(1, 0, 2)
    return output.transpose(1, 0, 2).reshape([0, -1, projections.size(2) // parts])
