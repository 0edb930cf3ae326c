"""Collects the nodes and constants of an ONNX graph."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import helper

from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.onnx.values import FLOAT32, FLOAT64, INT64, Operand, Size, Value

OPSET, IR_VERSION = 17, 8
SMALL_CONSTANT = 4096
"""Up to this many elements are stored, rather than computed at run time."""
_WITHOUT_FLOAT64 = frozenset(
    {
        *("Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh", "Cosh", "Sinh", "Tan", "Erf"),
        *("Conv", "ConvTranspose", "AveragePool", "GlobalAveragePool", "GlobalMaxPool", "LRN"),
        *("Elu", "Selu", "Softplus", "Softsign", "InstanceNormalization", "GRU", "LSTM", "RNN"),
        *("Resize", "GridSample", "MaxRoiPool", "Cos"),
    }
)
"""ONNX Runtime has no float64 kernel for these, so they compute in float32."""


@dataclass(frozen=True)
class Step:
    proto: onnx.NodeProto
    reads: frozenset[str]
    """Its inputs, and what its subgraphs read."""


@dataclass(frozen=True)
class Body:
    """The subgraph of a loop or a branch."""

    proto: onnx.GraphProto
    reads: frozenset[str]


def element_type(dtype: DType) -> int:
    return int(helper.np_dtype_to_tensor_dtype(dtype))


def described(value: Value, shape: Sequence[int | str | None] | None = None) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(value.name, element_type(value.dtype), shape)


class Builder:
    def __init__(self) -> None:
        self.prefix = "value"
        """New values are named after it."""
        self.constants: dict[str, Array] = {}
        self.lengths: dict[tuple[str, int], Value] = {}
        """The lengths that are already read at run time, by value and axis."""
        self._steps: list[Step] = []
        self._names: set[str] = set()
        self._repeats: Counter[str] = Counter()
        self._small_constants: dict[object, str] = {}

    def unique(self, wanted: str) -> str:
        name = wanted
        while not name or name in self._names:
            self._repeats[wanted] += 1
            name = f"{wanted}_{self._repeats[wanted]}"
        self._names.add(name)
        return name

    def variable(self, name: str, dtype: DType) -> Value:
        return Value(self, self.unique(name), dtype)

    def weight(self, name: str, array: Array) -> Value:
        self.constants[name := self.unique(name)] = array
        return Value(self, name, array.dtype, array.shape, array.shape, array)

    def constant(self, values: Any, dtype: DType | None = None) -> Value:
        with np.errstate(over="ignore"):
            array = np.asarray(values).astype(dtype or np.asarray(values).dtype, copy=False)
        if array.size > 8:
            return self.weight(f"{self.prefix}/constant", array)
        key = (array.dtype, array.shape, array.tobytes())
        if key not in self._small_constants:
            self._small_constants[key] = self.weight("constant", array).name
        return Value(self, self._small_constants[key], array.dtype, array.shape, array.shape, array)

    def vector(self, sizes: Sequence[Size]) -> Value:
        """An int64 vector, such as a shape."""
        if not any(isinstance(size, Value) for size in sizes):
            return self.constant(sizes, INT64)
        return self.concat([s if isinstance(s, Value) else self.vector([s]) for s in sizes], 0)

    def concat(self, parts: Sequence[Value], axis: int) -> Value:
        known = [part.known for part in parts if part.known is not None]
        if len(known) == len(parts):
            return self.constant(np.concatenate(known, axis))
        return self.apply("Concat", *parts, axis=axis) if parts[1:] else parts[0]

    def full(self, sizes: Sequence[Size], value: float, dtype: DType) -> Value:
        fixed = [size for size in sizes if isinstance(size, int)]
        if len(fixed) == len(sizes) and math.prod(fixed) <= SMALL_CONSTANT:
            return self.constant(np.full(fixed, value), dtype)
        return self.constant(value, dtype).expand(sizes)

    def number(self, size: Size, dtype: DType = INT64) -> Value:
        """A length as a scalar."""
        return self.vector([size]).reshape([]).cast(dtype)

    def range(self, count: Size, dtype: DType = INT64) -> Value:
        if isinstance(count, int) and count <= SMALL_CONSTANT:
            return self.constant(np.arange(count), dtype)
        return self.apply("Range", self.number(0), self.number(count), 1).cast(dtype)

    def apply(
        self, kind: str, *operands: Operand, dtype: DType | None = None, **attributes: Any
    ) -> Value:
        """Adds a node with one output, which by default has its first input's dtype."""
        return self.apply_many(kind, operands, [dtype], **attributes)[0]

    def apply_many(
        self,
        kind: str,
        operands: Sequence[Operand],
        dtypes: Sequence[DType | None],
        **attributes: Any,
    ) -> list[Value]:
        """A number gets the dtype of the first value, and a list is an int64 vector."""
        first = next(each.dtype for each in operands if isinstance(each, Value))
        inputs = [self._operand(each, first) for each in operands]
        if first == FLOAT64 and kind in _WITHOUT_FLOAT64:
            inputs = [v.cast(FLOAT32) if v and v.dtype == FLOAT64 else v for v in inputs]
            return [v.cast(FLOAT64) for v in self.apply_many(kind, inputs, dtypes, **attributes)]
        outputs = [self.variable(f"{self.prefix}/{kind}", dtype or first) for dtype in dtypes]
        self._add(kind, inputs, outputs, attributes)
        return outputs

    def copy(self, source: Value, target: Value) -> None:
        self._add("Identity", [source], [target], {})

    def _operand(self, operand: Operand, dtype: DType) -> Value | None:
        if operand is None or isinstance(operand, Value):
            return operand
        if isinstance(operand, Sequence):
            return self.vector(operand)
        return self.constant(operand, dtype)

    def _add(
        self,
        kind: str,
        inputs: Sequence[Value | None],
        outputs: Sequence[Value],
        attributes: dict[str, Any],
    ) -> None:
        names = [each.name if each else "" for each in inputs]
        while not names[-1]:
            names.pop()
        bodies = {key: each for key, each in attributes.items() if isinstance(each, Body)}
        attributes |= {key: body.proto for key, body in bodies.items()}
        results = [each.name for each in outputs]
        proto = helper.make_node(kind, names, results, results[0], **attributes)
        reads = frozenset(names).union(*(body.reads for body in bodies.values()))
        self._steps.append(Step(proto, reads))

    def body(
        self, dtypes: Sequence[DType], build: Callable[..., Sequence[Value]], scalars: int = 0
    ) -> Body:
        """`build` gets an input for each dtype, and may also read the enclosing graph's values.

        The first `scalars` inputs are declared to have no axes.
        """
        outer = self._steps, self.lengths
        self._steps, self.lengths = [], dict(self.lengths)
        try:
            inputs = [self.variable(f"{self.prefix}/input", dtype) for dtype in dtypes]
            outputs = [result.apply("Identity") for result in build(*inputs)]
            nodes, reads = self.needed_for(outputs)
        finally:
            self._steps, self.lengths = outer
        taken = [described(each, () if at < scalars else None) for at, each in enumerate(inputs)]
        given = list(map(described, outputs))
        return Body(helper.make_graph(nodes, self.unique("body"), taken, given), frozenset(reads))

    def needed_for(self, outputs: Iterable[Value]) -> tuple[list[onnx.NodeProto], set[str]]:
        """Dead code elimination: the nodes that these depend on, and every name that is read."""
        live, nodes = {each.name for each in outputs}, []
        for step in reversed(self._steps):
            if not live.isdisjoint(step.proto.output):
                live |= step.reads
                nodes.append(step.proto)
        return nodes[::-1], live
