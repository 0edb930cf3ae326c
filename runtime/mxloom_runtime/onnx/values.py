"""A value in an ONNX graph, with the arithmetic and the array methods that forms are written in."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from onnx import helper

from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.shapes import UNKNOWN, Shape

if TYPE_CHECKING:
    from mxloom_runtime.onnx.builder import Builder

BOOL, INT32, INT64 = np.dtype(bool), np.dtype(np.int32), np.dtype(np.int64)
FLOAT32, FLOAT64 = np.dtype(np.float32), np.dtype(np.float64)
_LAST, _FIRST = 2**63 - 1, -(2**63)

Size: TypeAlias = "int | Value"
"""A length. One that is known only at run time is an int64 vector with one element."""
Operand: TypeAlias = "Value | float | Array | Sequence[Size] | None"
Term: TypeAlias = "Value | float | Array"


@dataclass(frozen=True, eq=False)
class Value:
    """Only constants and the inputs of a form have shapes. Its intermediate values have none."""

    graph: Builder
    name: str
    dtype: DType
    shape: Shape | None = None
    """A length that may vary is UNKNOWN."""
    sample: Shape | None = None
    """The shape for the example inputs."""
    known: Array | None = None
    """A constant's elements. Rearranging a constant gives a constant."""
    narrower: Value | None = None
    """The value that this is a lossless cast of."""

    __array_ufunc__ = None

    @property
    def rank(self) -> int:
        assert self.shape is not None
        return len(self.shape)

    @property
    def sizes(self) -> list[Size]:
        return [self.size(axis) for axis in range(self.rank)]

    def size(self, axis: int) -> Size:
        if self.shape is not None:
            if self.shape[axis] != UNKNOWN:
                return self.shape[axis]
            axis %= self.rank
        if (key := (self.name, axis)) not in self.graph.lengths:
            end = {} if axis == -1 else {"end": axis + 1}
            self.graph.lengths[key] = self.apply("Shape", dtype=INT64, start=axis, **end)
        return self.graph.lengths[key]

    def apply(self, kind: str, *others: Operand, **attributes: Any) -> Value:
        return self.graph.apply(kind, self, *others, **attributes)

    def cast(self, dtype: DType) -> Value:
        if dtype == self.dtype:
            return self
        if self.known is not None:
            with np.errstate(invalid="ignore"):
                return self.graph.constant(self.known, dtype)
        if self.narrower:
            return replace(self.narrower.cast(dtype), shape=self.shape, sample=self.sample)
        result = self.apply("Cast", dtype=dtype, to=helper.np_dtype_to_tensor_dtype(dtype))
        is_lossless = self.dtype.itemsize == 1 and np.can_cast(self.dtype, dtype)
        return replace(
            result, shape=self.shape, sample=self.sample, narrower=self if is_lossless else None
        )

    def reshape(self, sizes: Sequence[Size]) -> Value:
        """As in ONNX, 0 keeps the length at that position, and -1 stands for the rest."""
        fixed = [size for size in sizes if isinstance(size, int) and size]
        if self.known is not None and len(fixed) == len(sizes):
            return self.graph.constant(self.known.reshape(fixed))
        return self.apply("Reshape", sizes)

    def transpose(self, *order: int) -> Value:
        if order == tuple(range(len(order))):
            return self
        if self.known is not None:
            return self.graph.constant(self.known.transpose(order))
        return self.apply("Transpose", perm=order)

    def moved(self, source: int, target: int, rank: int) -> Value:
        order = [axis for axis in range(rank) if axis != source % rank]
        order.insert(target % rank, source % rank)
        return self.transpose(*order)

    def unsqueeze(self, *axes: int) -> Value:
        if self.known is not None:
            return self.graph.constant(np.expand_dims(self.known, axes))
        return self.apply("Unsqueeze", axes) if axes else self

    def squeeze(self, *axes: int) -> Value:
        return self.apply("Squeeze", axes) if axes else self

    def expand(self, sizes: Sequence[Size]) -> Value:
        return self.apply("Expand", sizes)

    def slice(self, axis: int, start: Size | None, stop: Size | None, step: int = 1) -> Value:
        if self.known is not None and not isinstance(start, Value) and not isinstance(stop, Value):
            before = (slice(None),) * (axis % self.known.ndim)
            return self.graph.constant(self.known[*before, start:stop:step])
        if start in (None, 0) and stop is None and step == 1:
            return self
        start = (0 if step > 0 else -1) if start is None else start
        stop = (_LAST if step > 0 else _FIRST) if stop is None else stop
        return self.apply("Slice", [start], [stop], [axis], None if step == 1 else [step])

    def take(self, positions: Value | int | Sequence[int] | Array, axis: int) -> Value:
        if not isinstance(positions, Value):
            positions = self.graph.constant(positions, INT64)
        if self.known is not None and positions.known is not None:
            return self.graph.constant(self.known.take(positions.known, axis))
        return self.apply("Gather", positions, axis=axis)

    def pad(
        self,
        before: Sequence[Size],
        after: Sequence[Size],
        value: float = 0,
        mode: str = "constant",
    ) -> Value:
        if all(width == 0 for width in (*before, *after)):
            return self
        return self.apply("Pad", [*before, *after], value, mode=mode)

    def reduce(self, kind: str, axes: Iterable[int], keep: bool = True) -> Value:
        """`kind` is what follows Reduce in the name of an ONNX operator."""
        if not (axes := list(axes)):
            return self
        if kind == "Sum":
            return self.apply("ReduceSum", axes, keepdims=int(keep))
        return self.apply(f"Reduce{kind}", axes=axes, keepdims=int(keep))

    def top(self, count: Size, axis: int, largest: bool = True) -> list[Value]:
        """The sorted values and their positions. Equal ones keep their order."""
        return self.graph.apply_many(
            "TopK", [self, [count]], [None, INT64], axis=axis, largest=int(largest)
        )

    def where(self, chosen: Term, otherwise: Term) -> Value:
        """This is the condition. At least one of the other two is a value."""
        dtype = next(each.dtype for each in (chosen, otherwise) if isinstance(each, Value))
        first, second = (
            each if isinstance(each, Value) else self.graph.constant(each, dtype)
            for each in (chosen, otherwise)
        )
        return self.apply("Where", first, second, dtype=dtype)

    def clip(self, low: Term, high: Term) -> Value:
        return self.apply("Max", low).apply("Min", high)

    def truncated(self) -> Value:
        if self.dtype.kind != "f":
            return self
        return (self < 0).where(self.apply("Ceil"), self.apply("Floor"))

    def equals(self, other: Term) -> Value:
        return self.apply("Equal", other, dtype=BOOL)

    def is_nan(self) -> Value:
        return ~self.equals(self)

    def __lt__(self, other: Value | float) -> Value:
        return self.apply("Less", other, dtype=BOOL)

    def __le__(self, other: Value | float) -> Value:
        return self.apply("LessOrEqual", other, dtype=BOOL)

    def __gt__(self, other: Value | float) -> Value:
        return self.apply("Greater", other, dtype=BOOL)

    def __ge__(self, other: Value | float) -> Value:
        return self.apply("GreaterOrEqual", other, dtype=BOOL)

    def __and__(self, other: Value) -> Value:
        return self.apply("And", other)

    def __or__(self, other: Value) -> Value:
        return self.apply("Or", other)

    def __invert__(self) -> Value:
        return self.apply("Not")

    def __neg__(self) -> Value:
        return self.apply("Neg")

    def __add__(self, other: Term) -> Value:
        return self if _is_number(other, 0) else self.apply("Add", other)

    def __sub__(self, other: Term) -> Value:
        return self if _is_number(other, 0) else self.apply("Sub", other)

    def __rsub__(self, other: Term) -> Value:
        return self.graph.apply("Sub", other, self)

    def __mul__(self, other: Term) -> Value:
        return self if _is_number(other, 1) else self.apply("Mul", other)

    def __truediv__(self, other: Term) -> Value:
        """Integers are rounded towards zero."""
        return self if _is_number(other, 1) else self.apply("Div", other)

    def __rtruediv__(self, other: Term) -> Value:
        return self.graph.apply("Div", other, self)

    def __mod__(self, other: Term) -> Value:
        """For integers. The result has the divisor's sign."""
        return self.apply("Mod", other)

    def __matmul__(self, other: Term) -> Value:
        return self.apply("MatMul", other)

    __radd__, __rmul__ = __add__, __mul__
    # For lengths, which are never negative.
    __floordiv__, __rfloordiv__ = __truediv__, __rtruediv__


def _is_number(term: Term, number: int) -> bool:
    return isinstance(term, int | float) and term == number


def product(sizes: Iterable[Size]) -> Size:
    start: Size = 1
    return functools.reduce(lambda total, size: total * size, sizes, start)


def smaller(first: Size, second: int) -> Size:
    return first.apply("Min", second) if isinstance(first, Value) else min(first, second)
