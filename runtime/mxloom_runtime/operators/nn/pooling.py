"""Pooling (OP-4)."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import promote
from mxloom_runtime.backends.numpy.summation import averaged, sum_of_arrays, summed
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, DType, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import as_array, contiguous
from mxloom_runtime.core.shapes import (
    UNKNOWN,
    Shape,
    Shapes,
    unify,
)
from mxloom_runtime.operators.inference import FloatsOnly, require_rank
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers
from mxloom_runtime.operators.nn.windows import Window

_ALL = slice(None)


class Pooling(FloatsOnly):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.kind = settings["pool_type"]
        self.is_global = settings["global_pool"]
        self.power = settings["p_value"] if self.kind == "lp" else 1
        self.channels_last = (settings["layout"] or "").endswith("C")

    def _steps(self, window: Window, sizes: Shape) -> Shape:
        convention = self.settings["pooling_convention"]
        if convention != "same":
            return window.steps(sizes, overhang=convention == "full")
        if window.pad != (0,) or self.kind != "max":
            raise MXNetError(
                "the convention 'same' is for max pooling in one dimension, without pad"
            )
        return sizes if UNKNOWN in sizes else (-(-sizes[0] // window.stride[0]),)

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if self.power is None:
            raise MXNetError("lp pooling needs p_value")
        data, layout = inputs[0], self.settings["layout"]
        if data is None:
            return
        require_rank(data, "data", len(layout) if layout else 3, or_more=not layout)
        first = 1 if self.channels_last else 2
        sizes = data[first : first + len(data) - 2]
        if self.is_global:
            steps = (1,) * len(sizes)
        else:
            window = Window.of(self.settings)
            require_rank(data, "data", len(window.kernel) + 2)
            steps = self._steps(window, sizes)
        last = first + len(sizes)
        output = unify(outputs, 0, data[:first] + steps + data[last:])
        if output:
            unify(inputs, 0, output[:first] + sizes + output[last:])

    def _inward(self, array: Array) -> Array:
        return promote(np.moveaxis(array, -1, 1) if self.channels_last else array)

    def _outward(self, array: Array, dtype: DType) -> Array:
        return contiguous(np.moveaxis(array, 1, -1) if self.channels_last else array, dtype)

    def _padded(self, data: Array, window: Window, steps: Shape) -> Array:
        sizes = data.shape[2:]
        shape = data.shape[:2] + window.padded_sizes(sizes, steps)
        if shape == data.shape:
            return data
        padded = np.full(shape, -np.inf if self.kind == "max" else 0, data.dtype, like=data)
        padded[_ALL, _ALL, *window.interior(sizes)] = data
        return padded

    def _counts(self, data: Array, window: Window, steps: Shape) -> Array:
        """How many elements each average is over."""
        sizes = data.shape[2:]
        counted = np.zeros(window.padded_sizes(sizes, steps), data.dtype)
        if self.settings["count_include_pad"] is False:
            counted[window.interior(sizes)] = 1
        else:
            counted[
                *(slice(size + 2 * pad) for size, pad in zip(sizes, window.pad, strict=True))
            ] = 1
        return sum((counted[tap] for tap in window.taps(steps)), start=np.zeros(steps, data.dtype))

    def _pool_windows(self, data: Array) -> Array:
        window = Window.of(self.settings)
        steps = self._steps(window, data.shape[2:])
        padded = self._padded(data, window, steps)
        first, *others = (padded[_ALL, _ALL, *tap] for tap in window.taps(steps))
        if self.kind != "max":
            total = sum_of_arrays([first, *others])
            return total / self._counts(data, window, steps) if self.kind == "avg" else total
        output = first.copy()
        for elements in others:
            np.maximum(output, elements, out=output)
        return output

    def _pool_all(self, data: Array) -> Array:
        axes = tuple(range(2, data.ndim))
        if self.kind == "max":
            return as_array(data.max(axes, keepdims=True))
        return (averaged if self.kind == "avg" else summed)(data, axes, keepdims=True)

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        data = self._inward(inputs[0])
        pool = self._pool_all if self.is_global else self._pool_windows
        output = pool(data) if self.power == 1 else pool(data**self.power) ** (1 / self.power)
        return [self._outward(output, inputs[0].dtype)]

    def _spread_windows(self, grad: Array, data: Array, output: Array) -> Array:
        window, sizes, steps = Window.of(self.settings), data.shape[2:], output.shape[2:]
        result = np.zeros(data.shape[:2] + window.padded_sizes(sizes, steps), data.dtype, like=data)
        if self.kind == "max":
            padded, unclaimed = self._padded(data, window, steps), np.ones_like(output, bool)
            for tap in window.taps(steps):
                first_maximum = (padded[_ALL, _ALL, *tap] == output) & unclaimed
                unclaimed ^= first_maximum
                result[_ALL, _ALL, *tap] += grad * first_maximum
        else:
            share = grad / self._counts(data, window, steps) if self.kind == "avg" else grad
            for tap in window.taps(steps):
                result[_ALL, _ALL, *tap] += share
        return result[_ALL, _ALL, *window.interior(sizes)]

    def _spread_all(self, grad: Array, data: Array, output: Array) -> Array:
        flat = data.reshape(*data.shape[:2], -1)
        if self.kind != "max":
            return np.broadcast_to(
                grad / flat.shape[2] if self.kind == "avg" else grad, data.shape
            ).copy()
        result = np.zeros(flat.shape, data.dtype, like=data)
        np.put_along_axis(
            result, flat.argmax(2, keepdims=True), grad.reshape(*data.shape[:2], 1), 2
        )
        return result.reshape(data.shape)

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        grad, data, output = map(self._inward, (gradients[0], inputs[0], outputs[0]))
        spread = self._spread_all if self.is_global else self._spread_windows
        if self.power == 1:
            result = spread(grad, data, output)
        else:
            share = np.where(output == 0, 0, grad / output ** (self.power - 1))
            result = spread(share, data, output) * data ** (self.power - 1)
        return [self._outward(result, inputs[0].dtype)]


class OldPooling(Pooling):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__({**settings, "p_value": None, "layout": None})

    def _padded(self, data: Array, window: Window, steps: Shape) -> Array:
        zeros = np.pad(data, [(pad, pad) for pad in (0, 0, *window.pad)])
        return super()._padded(zeros, replace(window, pad=(0,) * len(steps)), steps)

    def _counts(self, data: Array, window: Window, steps: Shape) -> Array:
        return np.array(math.prod(window.kernel), data.dtype)


LARGEST_AVERAGE = 2**10
"""The kernels add in float32, which is accurate for this many terms."""
_LARGEST_GPU_MAXIMUM = 256
"""On a GPU, finding the first of a window's equal maxima costs the square of its size."""


@lowers(Pooling)
class PoolingLowering(Lowering):
    primitives, gradient_primitives = ("pool", "average_rows"), ("pool_backward",)

    def _window(self, data: Shape) -> Window:
        return Window.of({"kernel": data[2:]} if self.settings["global_pool"] else self.settings)

    @property
    def _counts_padding(self) -> bool:
        return self.settings["count_include_pad"] is not False

    def _is_whole(self, data: Shape) -> bool:
        window = self._window(data)
        return window.kernel == data[2:] and not any(window.pad)

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        if len(output) not in (3, 4) or (self.settings["layout"] or "").endswith("C"):
            return False
        window = self._window(shapes[0])
        if not window.suits_kernels:
            return False
        if self.settings["pool_type"] == "max":
            return not self.back_end.is_gpu or math.prod(window.kernel) <= _LARGEST_GPU_MAXIMUM
        is_accurate = self._is_whole(shapes[0]) or math.prod(window.kernel) <= LARGEST_AVERAGE
        return self.settings["pool_type"] == "avg" and is_accurate

    def forward(self, program: Program, operands: Operands) -> None:
        (data,), output = operands.inputs, operands.output
        window, averages = self._window(data.shape), self.settings["pool_type"] == "avg"
        if averages and self._is_whole(data.shape):
            length = data.size // output.size
            program.average_rows(means=output, data=data, rows=output.size, length=length)
            return
        program.pool(
            output=output,
            data=data,
            window=window.over(data.shape, output.shape),
            planes=math.prod(data.shape[:2]),
            averages=averages,
            counts_padding=self._counts_padding,
        )

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (data,), (result,) = operands.inputs, results
        assert result is not None
        program.pool_backward(
            result=result,
            gradient=gradient,
            data=data,
            output=operands.output,
            window=self._window(data.shape).over(data.shape, gradient.shape),
            planes=math.prod(data.shape[:2]),
            averages=self.settings["pool_type"] == "avg",
            counts_padding=self._counts_padding,
        )
