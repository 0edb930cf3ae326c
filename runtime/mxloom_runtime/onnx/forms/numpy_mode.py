"""The operators of NumPy mode that have no classic counterpart."""

from __future__ import annotations

import itertools
import math

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import promoted_dtype
from mxloom_runtime.onnx.forms import shapes
from mxloom_runtime.onnx.site import NoFormError, Site
from mxloom_runtime.onnx.values import FLOAT64, Value, product


def _promoted(at: Site, *inputs: Value) -> list[Value]:
    dtype = at.dtype if at.dtype.kind == "f" else promoted_dtype(at.dtype)
    return [each.cast(dtype) for each in inputs]


def matmul(at: Site, a: Value, b: Value) -> Value:
    a, b = _promoted(at, a, b)
    return a @ b


def tensordot(at: Site, a: Value, b: Value) -> Value:
    summed_a, summed_b = at.kernel.pairing(a.sample, b.sample)
    kept_a = [axis for axis in range(a.rank) if axis not in summed_a]
    kept_b = [axis for axis in range(b.rank) if axis not in summed_b]
    terms = product(map(a.size, summed_a))
    left, right = _promoted(at, a.transpose(*kept_a, *summed_a), b.transpose(*summed_b, *kept_b))
    output = left.reshape([-1, terms]) @ right.reshape([terms, -1])
    return output.reshape([*map(a.size, kept_a), *map(b.size, kept_b)])


def einsum(at: Site, *inputs: Value) -> Value:
    """The equation is spelled out in small letters, since runtimes differ on the short forms."""
    terms, output, sizes = at.kernel.parsed([each.sample for each in inputs])
    if len(sizes) > 26:
        raise NoFormError("more than 26 subscripts")
    letters = {label: chr(ord("a") + number) for number, label in enumerate(sizes)}
    *left, right = ("".join(letters[label] for label in term) for term in (*terms, output))
    return at.graph.apply("Einsum", *_promoted(at, *inputs), equation=f"{','.join(left)}->{right}")


def _at_least(data: Value, rank: int) -> Value:
    """As `atleast_1d`, `atleast_2d` or `atleast_3d`."""
    padded = data.unsqueeze(*range(min(rank, 2) - data.rank))
    return padded.unsqueeze(2) if rank == 3 and data.rank < 3 else padded


def _stacked(at: Site, inputs: tuple[Value, ...], rank: int, axis: int) -> Value:
    return at.graph.concat(_promoted(at, *(_at_least(each, rank) for each in inputs)), axis)


def vstack(at: Site, *inputs: Value) -> Value:
    return _stacked(at, inputs, 2, 0)


def hstack(at: Site, *inputs: Value) -> Value:
    return _stacked(at, inputs, 1, int(inputs[0].rank > 1))


def dstack(at: Site, *inputs: Value) -> Value:
    return _stacked(at, inputs, 3, 2)


def column_stack(at: Site, *inputs: Value) -> Value:
    columns = (each if each.rank > 1 else each.reshape([-1, 1]) for each in inputs)
    return at.graph.concat(_promoted(at, *columns), 1)


def roll(at: Site, data: Value) -> Value:
    is_flat = at["axis"] is None
    output = data.reshape([-1]) if is_flat else data
    for shift, axis in np.broadcast(at["shift"], 0 if is_flat else at["axis"]):
        size = output.size(int(axis)) if is_flat else data.size(int(axis))
        output = output.take((at.graph.range(size) - int(shift)) % at.graph.number(size), int(axis))
    return output.reshape(data.sizes) if is_flat else output


def pad(at: Site, data: Value) -> Value:
    if at["mode"] not in ("constant", "edge"):
        raise NoFormError(f"mode '{at['mode']}'")
    widths = list(itertools.chain(*at.kernel.pairs(data.rank)))
    return data.pad(widths[::2], widths[1::2], at["constant_value"], at["mode"])


def tril(at: Site, data: Value) -> Value:
    square = data.expand(data.sizes * 2) if data.rank == 1 else data
    rows, columns = (at.graph.range(data.size(axis)) for axis in (max(data.rank - 2, 0), -1))
    return (columns <= rows.unsqueeze(1) + at["k"]).where(square, 0)


def diagonal(at: Site, data: Value) -> Value:
    return shapes.diagonal(data, at["offset"], at["axis1"], at["axis2"])


def trace(at: Site, data: Value) -> Value:
    return diagonal(at, data).reduce("Sum", [-1], keep=False)


def diag(at: Site, data: Value) -> Value:
    return shapes.diagonal(data, at["k"], 0, 1)


def diff(at: Site, data: Value) -> Value:
    is_boolean = at.dtype.kind == "b"
    for _ in range(at["n"]):
        data = data.slice(at["axis"], 1, None) - data.slice(at["axis"], 0, -1)
        data = data.apply("Abs") if is_boolean else data
    return data


def is_nan(at: Site, data: Value) -> Value:
    return data.is_nan()


def is_inf(at: Site, data: Value) -> Value:
    return data.cast(FLOAT64).apply("Abs").equals(math.inf)


def is_finite(at: Site, data: Value) -> Value:
    return data.cast(FLOAT64).apply("Abs") < math.inf


def nan_to_num(at: Site, data: Value) -> Value:
    if data.dtype.kind != "f":
        return data
    largest = float(np.finfo(data.dtype).max)
    high = largest if at["posinf"] is None else at["posinf"]
    low = -largest if at["neginf"] is None else at["neginf"]
    finite = data.equals(math.inf).where(high, data.equals(-math.inf).where(low, data))
    return data.is_nan().where(at["nan"], finite)


def around(at: Site, data: Value) -> Value:
    floats, scale = (
        data if data.dtype.kind == "f" else data.cast(FLOAT64),
        10 ** abs(at["decimals"]),
    )
    if at["decimals"] < 0:
        return (floats / scale).apply("Round") * scale
    return (floats * scale).apply("Round") / scale
