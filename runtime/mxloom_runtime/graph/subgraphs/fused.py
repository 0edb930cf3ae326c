"""The `_sg_mkldnn_*` nodes of graphs that MXNet has fused or quantized for oneDNN.

Each holds the nodes that it replaced. If it is quantized, the limits of its integer inputs follow
the subgraph's inputs. The subgraph then runs on the real values, with its weights rounded as
oneDNN rounds them.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import ClassVar

import numpy as np

from mxloom_runtime.abi import types
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array, DType, DTypes
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shapes, unify
from mxloom_runtime.graph.subgraphs.kernel import Container, Operand, Outcome, Subgraph
from mxloom_runtime.graph.symbol.graph import Graph
from mxloom_runtime.operators.inference import fix_dtype
from mxloom_runtime.operators.quantized import ranges
from mxloom_runtime.operators.quantized.ranges import FLOAT32, INT8, INT32, UINT8

_NOT_NEGATIVE = ("relu", "sigmoid", "softrelu", "clip", "square", "sqrt", "exp", "abs")
_WEIGHTED = ("Convolution", "FullyConnected")


class Quantized(Container):
    setting_types: ClassVar[Mapping[str, types.Type]] = MappingProxyType(
        dict.fromkeys(("min_calib_range", "max_calib_range"), types.Optional(types.FLOAT))
        | {"enable_float_output": types.Optional(types.BOOL)}
    )

    def connect(self, *graphs: Graph) -> Sequence[Subgraph]:
        (graph,), count = graphs, len(graphs[0].variables)
        pairs, odd = divmod(self.input_count - count, 2)
        if odd or not 0 < pairs <= count or len(graph.heads) != 1 or not graph.steps:
            raise MXNetError(
                "a quantized node needs one output, and two limits for each integer input"
            )
        self._count, self._first = count, graph.steps[0][1].name
        # A convolution's second integer input is what it adds to its result.
        self._integers = [0, count - 1][:pairs] if self._first == "Convolution" else range(pairs)
        return [Subgraph(graph, range(count), self.input_count)]

    def output_names(self) -> Sequence[str]:
        names = ("output", "output_min", "output_max")
        return names[:1] if self.settings["enable_float_output"] else names

    def _dtype(self) -> DType:
        if self.settings["enable_float_output"]:
            return FLOAT32
        if not ranges.calibration(self.settings):
            return INT32
        last = self.subgraphs[0].steps[-1][1]
        function = last.kernel.settings.get("act_type", last.name)
        return UINT8 if function in _NOT_NEGATIVE else INT8

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        unify(outputs, 0, self.parts[0].shapes(inputs)[0])
        ranges.fix_limit_shapes(inputs, self._count)
        ranges.fix_limit_shapes(outputs, 1)

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        for position in range(len(inputs)):
            if position not in self._integers:
                fix_dtype(inputs, position, FLOAT32)
            elif position and self._first == "FullyConnected":
                fix_dtype(inputs, position, INT8)
            else:
                ranges.require_bytes(inputs[position], f"input {position}")
        fix_dtype(outputs, 0, self._dtype())
        ranges.fix_limit_dtypes(outputs, 1)

    def run(self, operands: Sequence[Operand], context: Context) -> Outcome:
        values = [operand.values for operand in operands]
        for number, position in enumerate(self._integers):
            values[position] = ranges.real(
                values[position], *values[self._count + 2 * number :][:2]
            )
        if self._first in _WEIGHTED and 1 not in self._integers:
            values[1] = _rounded_rows(values[1])
        result = self.parts[0]([NDArray(each, context) for each in values], context)[0].dense()
        if self.settings["enable_float_output"]:
            return [result], ()
        limits = ranges.calibration(self.settings) or ranges.symmetric(ranges.extent(result))
        return ranges.quantized(result, limits, self._dtype()), ()


def _rounded_rows(weight: Array) -> Array:
    """Each output channel has a range of its own, so folding a BatchNorm in changes nothing."""
    steps = np.abs(weight).max(tuple(range(1, weight.ndim)), keepdims=True) / 127.5
    return np.asarray(
        ranges.saturated(weight / np.where(steps > 0, steps, 1), INT8) * steps, FLOAT32
    )
