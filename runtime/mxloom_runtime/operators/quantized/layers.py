"""Layers on quantized arrays. Each computes with the floating-point operator that it stands for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array, DType, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shapes
from mxloom_runtime.operators import eager, table
from mxloom_runtime.operators.inference import fix_dtype
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.quantized import ranges
from mxloom_runtime.operators.quantized.ranges import FLOAT32, INT8, INT32, UINT8, Ranged


class _Layer(Ranged):
    plain: str

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self._plain = table.operation(self.plain, settings).kernel

    def array_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        self._plain.infer_shapes(inputs, outputs)

    def _computed(self, arrays: Sequence[Array], call: Call) -> Array:
        return eager.forward(self._plain, arrays, Call(False, call.random))[0]

    def _reals(self, inputs: Sequence[Array]) -> list[Array]:
        count = self.array_count(len(inputs))
        limits = zip(inputs[count::2], inputs[count + 1 :: 2], strict=True)
        return [ranges.real(each, *pair) for each, pair in zip(inputs, limits, strict=False)]


class _SameRange(_Layer):
    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        result = self._computed([inputs[0].astype(FLOAT32)], call)
        return [ranges.saturated(result, inputs[0].dtype), *inputs[1:]]


class Flatten(_SameRange):
    plain = "Flatten"


class Pooling(_SameRange):
    plain = "Pooling"

    def array_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if self.settings["pool_type"] not in ("max", "avg"):
            raise MXNetError("pool_type must be max or avg")
        super().array_shapes(inputs, outputs)


class Activation(_SameRange):
    plain = "Activation"

    def array_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if self.settings["act_type"] != "relu":
            raise MXNetError("act_type must be relu")
        super().array_shapes(inputs, outputs)


class _Product(_Layer):
    def output_dtype(self, inputs: DTypes) -> DType | None:
        ranges.require_bytes(inputs[0], "data")
        for position in range(1, self.array_count(len(inputs))):
            fix_dtype(inputs, position, INT8)
        return INT32

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        count = self.array_count(len(inputs))
        # float64 holds the sums exactly.
        arrays = [array.astype(np.float64) for array in inputs[:count]]
        if count == 3:
            data, weight, bias = ranges.steps(inputs, count)
            arrays[2] = np.trunc(arrays[2] * (bias / (data * weight) if data * weight else 0))
        sums = ranges.saturated(self._computed(arrays, call), INT32)
        return ranges.with_range(sums, ranges.of_product(inputs, count))


class Convolution(_Product):
    plain = "Convolution"


class FullyConnected(_Product):
    plain = "FullyConnected"


class Concat(_Layer):
    plain = "Concat"

    def array_count(self, input_count: int) -> int:
        if input_count != 3 * self.settings["num_args"]:
            raise MXNetError("needs num_args arrays, and then the two limits of each")
        return input_count // 3

    def output_dtype(self, inputs: DTypes) -> DType | None:
        dtypes = inputs[: self.array_count(len(inputs))]
        for dtype in dtypes:
            ranges.require_bytes(dtype, "data")
        if any(dtype is None for dtype in dtypes):
            return None
        return INT8 if INT8 in dtypes else UINT8

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        limits = [float(each.item()) for each in inputs[self.array_count(len(inputs)) :]]
        joined = self._computed(self._reals(inputs), call)
        return ranges.quantized(joined, (min(0, *limits), max(0, *limits)), self.dtype_for(inputs))


class Add(_Layer):
    plain = "elemwise_add"

    def output_dtype(self, inputs: DTypes) -> DType | None:
        for dtype, name in zip(inputs, ("lhs", "rhs"), strict=False):
            ranges.require_bytes(dtype, name)
        if not ranges.calibration(self.settings):
            return INT32
        if inputs[0] is None or inputs[1] is None:
            return None
        return INT8 if INT8 in inputs[:2] else UINT8

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        most = sum(ranges.magnitude(ranges.bounds(*inputs[at : at + 2])) for at in (2, 4))
        limits = ranges.calibration(self.settings) or (-most, most)
        return ranges.quantized(np.add(*self._reals(inputs)), limits, self.dtype_for(inputs))


class Multiply(_Layer):
    plain = "elemwise_mul"

    def output_names(self) -> Sequence[str]:
        return ("output",) if self.settings["enable_float_output"] else super().output_names()

    def output_dtype(self, inputs: DTypes) -> DType | None:
        for position in (0, 1):
            fix_dtype(inputs, position, INT8)
        if self.settings["enable_float_output"]:
            return FLOAT32
        return INT8 if ranges.calibration(self.settings) else INT32

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        product = np.multiply(*self._reals(inputs))
        if self.settings["enable_float_output"]:
            return [product]
        if limits := ranges.calibration(self.settings):
            step = ranges.step(limits, INT8)
            return ranges.with_range(ranges.saturated(np.trunc(product / step), INT8), limits)
        return ranges.with_range(inputs[0].astype(INT32) * inputs[1], ranges.of_product(inputs, 2))


class BatchNorm(_Layer):
    plain = "BatchNorm"

    def array_count(self, input_count: int) -> int:
        return 5

    def output_dtype(self, inputs: DTypes) -> DType | None:
        ranges.require_bytes(inputs[0], "data")
        ranges.fix_limit_dtypes(inputs, 1)
        return INT8

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        result = self._computed([ranges.real(inputs[0], *inputs[5:]), *inputs[1:5]], call)
        return ranges.quantized(
            result, ranges.calibration(self.settings) or ranges.extent(result), INT8
        )


class Embedding(_Layer):
    plain = "Embedding"

    def array_count(self, input_count: int) -> int:
        return 2

    def output_dtype(self, inputs: DTypes) -> DType | None:
        fix_dtype(inputs, 1, INT8)
        return INT8

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        data, weight = inputs[:2]
        return [weight[data.astype(np.int64).clip(0, len(weight) - 1)], *inputs[2:]]


class Recurrent(Kernel):
    """Only the data is quantized: the weights and the states keep their precision."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self._plain = table.operation("RNN", settings).kernel

    def output_names(self) -> Sequence[str]:
        return self._plain.output_names()

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if self.settings["mode"] != "lstm" or self.settings["use_sequence_length"]:
            raise MXNetError("mode must be lstm, without use_sequence_length")
        arrays = inputs[:4]
        self._plain.infer_shapes(arrays, outputs)
        inputs[:4] = arrays
        ranges.fix_limit_shapes(inputs, 4)

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        fix_dtype(inputs, 0, UINT8)
        ranges.fix_limit_dtypes(inputs, 1)
        ranges.fix_limit_dtypes(outputs, 0)

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        data, *rest, scale, shift = inputs
        arrays = [(data.astype(FLOAT32) - shift) / scale, *rest]
        return eager.forward(self._plain, arrays, Call(False, call.random))
