"""Convolution as one matrix product for each group (OP-10)."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from mxloom_runtime.errors import MXNetError
from mxloom_runtime.kernels.arithmetic import narrow, promote
from mxloom_runtime.kernels.base import (
    Array,
    Call,
    DType,
    Gradient,
    Shapes,
    unify,
)
from mxloom_runtime.kernels.inference import (
    FloatsOnly,
    expect,
    require_rank,
)
from mxloom_runtime.kernels.windows import Window

_ALL = slice(None)


def _batch_last(array: Array) -> Array:
    """With the batch last, a window's elements are copied in long contiguous runs."""
    return np.moveaxis(array, 0, -1)


def _batch_first(array: Array, dtype: DType) -> Array:
    return np.ascontiguousarray(np.moveaxis(array, -1, 0), dtype)


class Convolution(FloatsOnly):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        window, layout = Window.of(self.settings), self.settings["layout"]
        filters, groups = self.settings["num_filter"], self.settings["num_group"]
        rank = len(window.kernel) + 2
        if layout is not None and (len(layout) != rank or layout[1] != "C"):
            raise MXNetError(f"the layout {layout} is not supported with kernel ", window.kernel)
        if filters % groups:
            raise MXNetError(f"num_group {groups} does not divide num_filter {filters}")
        data = inputs[0] or (0,) * rank
        require_rank(data, "data", rank)
        if data[1] % groups:
            raise MXNetError(f"num_group {groups} does not divide the {data[1]} channels of ", data)
        weight = expect(inputs, 1, (filters, data[1] // groups, *window.kernel), "weight")
        if len(inputs) > 2:
            expect(inputs, 2, (filters,), "bias")
        output = unify(outputs, 0, (data[0], filters, *window.steps(data[2:])))
        if weight and output:
            # With a longer stride, several input sizes give one output size.
            sizes = (
                max(0, count + span - 1 - 2 * pad) if count and stride == 1 else 0
                for count, span, pad, stride in zip(
                    output[2:], window.span, window.pad, window.stride, strict=True
                )
            )
            unify(inputs, 0, (output[0], weight[1] * groups, *sizes))

    def _columns(self, data: Array, window: Window) -> Array:
        """Every window's elements, as (group, channel and tap, position and sample)."""
        batch, channels, sizes = len(data), data.shape[1], data.shape[2:]
        steps, data = window.steps(sizes), promote(data)
        padded = np.zeros((channels, *window.padded_sizes(sizes, steps), batch), data.dtype)
        padded[_ALL, *window.interior(sizes)] = _batch_last(data)
        columns = np.empty((channels, math.prod(window.kernel), *steps, batch), data.dtype)
        for number, tap in enumerate(window.taps(steps)):
            columns[:, number] = padded[_ALL, *tap]
        return columns.reshape(self.settings["num_group"], -1, math.prod(steps) * batch)

    def _from_columns(self, columns: Array, data: Array, window: Window) -> Array:
        """Add each column's elements to the places in `data` from which they were read."""
        batch, channels, sizes = len(data), data.shape[1], data.shape[2:]
        steps = window.steps(sizes)
        columns = columns.reshape(channels, -1, *steps, batch)
        padded = np.zeros((channels, *window.padded_sizes(sizes, steps), batch), columns.dtype)
        for number, tap in enumerate(window.taps(steps)):
            padded[_ALL, *tap] += columns[:, number]
        return _batch_first(padded[_ALL, *window.interior(sizes)], data.dtype)

    def _by_group(self, array: Array) -> Array:
        """An array whose first axis is the filters, as one matrix for each group."""
        groups = self.settings["num_group"]
        return promote(array).reshape(groups, len(array) // groups, -1)

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        data, weight, *bias = inputs
        window = Window.of(self.settings)
        columns = self._columns(data, window)
        call.saved = columns if call.training else None
        output = self._by_group(weight) @ columns
        if bias:
            output += self._by_group(bias[0])
        output = output.reshape(len(weight), *window.steps(data.shape[2:]), len(data))
        return [_batch_first(output, data.dtype)]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        data, weight, *bias = inputs
        window = Window.of(self.settings)
        grad = self._by_group(np.ascontiguousarray(_batch_last(gradients[0])))
        results: list[Gradient] = [None] * len(inputs)
        if needed[0]:
            results[0] = self._from_columns(self._by_group(weight).mT @ grad, data, window)
        if needed[1]:
            columns = self._columns(data, window) if call.saved is None else call.saved
            results[1] = narrow(grad @ columns.mT, weight.dtype).reshape(weight.shape)
        if bias and needed[2]:
            results[2] = narrow(grad.sum(-1), weight.dtype).ravel()
        return results
