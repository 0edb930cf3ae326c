"""From real numbers to integers, back, and from one range to another."""

from __future__ import annotations

from collections.abc import Sequence

from mxloom_runtime.core.arrays import Array, DType, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shapes
from mxloom_runtime.operators.inference import fix_dtype, share_shape
from mxloom_runtime.operators.kernel import NumberedOutputs
from mxloom_runtime.operators.quantized import ranges
from mxloom_runtime.operators.quantized.ranges import FLOAT32, INT8, INT32, UINT8, Range, Ranged


class _Conversion(Ranged):
    margin = 0.0

    def output_names(self) -> Sequence[str]:
        return NumberedOutputs(3)

    def array_count(self, input_count: int) -> int:
        return 1

    def array_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        share_shape(inputs, outputs)

    def _target(self) -> DType:
        if self.settings["out_type"] != "auto":
            return INT8 if self.settings["out_type"] == "int8" else UINT8
        limits = ranges.calibration(self.settings)
        return UINT8 if limits and limits[0] >= 0 else INT8

    def _converted(self, values: Array, limits: Range) -> Sequence[Array]:
        dtype = self._target()
        limits = ranges.symmetric(limits) if dtype == INT8 else limits
        return ranges.quantized(values, limits, dtype, self.margin)


class Quantize(_Conversion):
    def output_dtype(self, inputs: DTypes) -> DType | None:
        fix_dtype(inputs, 0, FLOAT32)
        return self._target()

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return self._converted(inputs[0], ranges.bounds(*inputs[1:]))


class QuantizeCalibrated(_Conversion):
    margin = 0.5

    def output_dtype(self, inputs: DTypes) -> DType | None:
        if inputs[0] is None:
            return None
        if inputs[0] != FLOAT32:
            ranges.require_bytes(inputs[0], "data that is not float32")
            return inputs[0]
        return self._target()

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        (data,), limits = inputs, ranges.calibration(self.settings)
        if data.dtype != FLOAT32:
            return ranges.with_range(
                data, limits or ((0, 255.5) if data.dtype == UINT8 else (-127.5, 127.5))
            )
        return self._converted(data, limits or ranges.extent(data))


class Requantize(_Conversion):
    def output_dtype(self, inputs: DTypes) -> DType | None:
        fix_dtype(inputs, 0, INT32)
        return self._target()

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        values = ranges.real(*inputs)
        return self._converted(values, ranges.calibration(self.settings) or ranges.extent(values))


class Dequantize(_Conversion):
    def output_names(self) -> Sequence[str]:
        return ("output",)

    def output_dtype(self, inputs: DTypes) -> DType | None:
        if self.settings["out_type"] != "float32":
            raise MXNetError("out_type must be float32")
        if inputs[0] is not None and inputs[0] not in (INT8, UINT8, INT32):
            raise MXNetError(f"data must be int8, uint8 or int32, not {inputs[0]}")
        return FLOAT32

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [ranges.real(*inputs)]


class QuantizeAsymmetric(_Conversion):
    def output_names(self) -> Sequence[str]:
        return ("output", "scale", "shift")

    def output_dtype(self, inputs: DTypes) -> DType | None:
        fix_dtype(inputs, 0, FLOAT32)
        return UINT8

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        low, high = ranges.calibration(self.settings) or ranges.extent(inputs[0])
        scale = 255 / (high - low) if high > low else 1
        shift = 255 - high * scale
        return ranges.with_range(ranges.saturated(inputs[0] * scale + shift, UINT8), (scale, shift))
