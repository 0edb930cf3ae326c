"""Convolution and its transpose, as one matrix multiplication for each group (OP-10)."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mxloom_runtime.backends.arguments import Activation, ConvolutionSizes, Layout
from mxloom_runtime.backends.numpy.arithmetic import narrow, promote
from mxloom_runtime.backends.numpy.summation import matmul, summed
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, DType, Gradient, swap_last
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import contiguous
from mxloom_runtime.core.shapes import (
    UNKNOWN,
    Shape,
    Shapes,
    is_indivisible,
    product,
    quotient,
    unify,
)
from mxloom_runtime.operators.inference import FloatsOnly, expect, require_rank, require_sizes
from mxloom_runtime.operators.lowering import Lowering, Operands, lowers
from mxloom_runtime.operators.nn.volumes import VolumeLowering
from mxloom_runtime.operators.nn.windows import Window
from mxloom_runtime.operators.pullback import Differentiable, Result

_ALL = slice(None)


def _batch_last(array: Array) -> Array:
    """With the batch last, a window's elements are copied in long contiguous runs."""
    return np.moveaxis(array, 0, -1)


def _batch_first(array: Array, dtype: DType) -> Array:
    return contiguous(np.moveaxis(array, -1, 0), dtype)


def to_columns(data: Array, window: Window, steps: Shape, groups: int) -> Array:
    """im2col: every window's elements, as (group, channel and tap, position and sample)."""
    batch, channels, sizes = len(data), data.shape[1], data.shape[2:]
    data = promote(data)
    padded = np.zeros((channels, *window.padded_sizes(sizes, steps), batch), data.dtype, like=data)
    padded[_ALL, *window.interior(sizes)] = _batch_last(data)
    columns = np.empty((channels, math.prod(window.kernel), *steps, batch), data.dtype, like=data)
    for number, tap in enumerate(window.taps(steps)):
        columns[:, number] = padded[_ALL, *tap]
    return columns.reshape(groups, -1, math.prod(steps) * batch)


def from_columns(columns: Array, window: Window, steps: Shape, shape: Shape) -> Array:
    """col2im: add each column's elements to the positions from which `to_columns` reads them."""
    batch, channels, sizes = shape[0], shape[1], shape[2:]
    columns = columns.reshape(channels, -1, *steps, batch)
    padded = np.zeros(
        (channels, *window.padded_sizes(sizes, steps), batch), columns.dtype, like=columns
    )
    for number, tap in enumerate(window.taps(steps)):
        padded[_ALL, *tap] += columns[:, number]
    return _batch_first(padded[_ALL, *window.interior(sizes)], columns.dtype)


def _by_group(array: Array, groups: int) -> Array:
    """An array whose first axis is split among the groups, as one matrix for each."""
    return promote(array).reshape(groups, len(array) // groups, -1)


class _Filters(FloatsOnly):
    def checked_data(self, inputs: Shapes, window: Window) -> Shape:
        """Check the settings against the data, and give the bias its shape."""
        filters, groups = self.settings["num_filter"], self.settings["num_group"]
        layout, rank = self.settings["layout"], len(window.kernel) + 2
        if layout is not None and (len(layout) != rank or layout[1] != "C"):
            raise MXNetError(f"the layout {layout} is not supported with kernel ", window.kernel)
        if filters % groups:
            raise MXNetError(f"num_group {groups} does not divide num_filter {filters}")
        data = (UNKNOWN,) * rank if inputs[0] is None else inputs[0]
        require_rank(data, "data", rank)
        if is_indivisible(data[1], groups):
            raise MXNetError(f"num_group {groups} does not divide the {data[1]} channels of ", data)
        if len(inputs) > 2:
            expect(inputs, 2, (filters,), "bias")
        return data


class _ChannelsFirst(_Filters):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        window = Window.of(self.settings)
        filters, groups = self.settings["num_filter"], self.settings["num_group"]
        data = self.checked_data(inputs, window)
        weight = expect(inputs, 1, (filters, quotient(data[1], groups), *window.kernel), "weight")
        output = unify(outputs, 0, (data[0], filters, *window.steps(data[2:])))
        if weight and output:
            # With a longer stride, several input sizes give one output size.
            sizes = (
                max(UNKNOWN, count + span - 1 - 2 * pad) if count > 0 and stride == 1 else UNKNOWN
                for count, span, pad, stride in zip(
                    output[2:], window.span, window.pad, window.stride, strict=True
                )
            )
            unify(inputs, 0, (output[0], product((weight[1], groups)), *sizes))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        data, weight, *bias = inputs
        window, groups = Window.of(self.settings), self.settings["num_group"]
        steps = window.steps(data.shape[2:])
        columns = to_columns(data, window, steps, groups)
        call.saved = columns if call.training else None
        output = matmul(_by_group(weight, groups), columns)
        if bias:
            output += _by_group(bias[0], groups)
        return [_batch_first(output.reshape(len(weight), *steps, len(data)), data.dtype)]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        data, weight, *bias = inputs
        window, groups = Window.of(self.settings), self.settings["num_group"]
        steps = outputs[0].shape[2:]
        grad = _by_group(contiguous(_batch_last(gradients[0])), groups)
        results: list[Gradient] = [None] * len(inputs)
        if needed[0]:
            spread = matmul(swap_last(_by_group(weight, groups)), grad)
            results[0] = narrow(from_columns(spread, window, steps, data.shape), data.dtype)
        if needed[1]:
            columns = to_columns(data, window, steps, groups) if call.saved is None else call.saved
            results[1] = narrow(matmul(grad, swap_last(columns)), weight.dtype).reshape(
                weight.shape
            )
        if bias and needed[2]:
            results[2] = narrow(summed(grad, -1), weight.dtype).ravel()
        return results


def _inward(shape: Shape | None) -> Shape | None:
    return shape and (shape[0], *shape[1:][-1:], *shape[1:-1])


def _outward(shape: Shape | None) -> Shape | None:
    return shape and (shape[0], *shape[2:], *shape[1:2])


def _moved(arrays: Sequence[Any], source: int, destination: int) -> list[Any]:
    """A bias has no such axis, and a gradient may be None."""
    return [a if np.ndim(a) < 2 else np.moveaxis(a, source, destination) for a in arrays]


class Convolution(_ChannelsFirst):
    """With the channels last, the weight has them last too."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        layout = settings["layout"] or ""
        self.channels_last = layout.endswith("C")
        super().__init__(
            {**settings, "layout": f"NC{layout[1:-1]}"} if self.channels_last else settings
        )

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if not self.channels_last:
            return super().infer_shapes(inputs, outputs)
        operands, results = list(map(_inward, inputs)), list(map(_inward, outputs))
        super().infer_shapes(operands, results)
        inputs[:], outputs[:] = map(_outward, operands), map(_outward, results)
        return None

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        if not self.channels_last:
            return super().forward(inputs, call)
        return _moved(super().forward(_moved(inputs, -1, 1), call), 1, -1)

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        if not self.channels_last:
            return super().backward(gradients, inputs, outputs, needed, call)
        gradients, inputs, outputs = (_moved(each, -1, 1) for each in (gradients, inputs, outputs))
        return _moved(super().backward(gradients, inputs, outputs, needed, call), 1, -1)


class Deconvolution(_Filters, Differentiable):
    def geometry(self, sizes: Shape) -> tuple[Window, Shape]:
        """The window of the convolution that this transposes, and the sizes of its data."""
        window = Window.of(self.settings)
        adj, target = (self.settings[name] or (0,) * len(sizes) for name in ("adj", "target_shape"))
        for name, value in (("adj", adj), ("target_shape", target)):
            require_sizes(value, name, 0)
            if len(value) != len(sizes):
                raise MXNetError(f"{name} ", value, " needs as many entries as kernel")
        if UNKNOWN in sizes:
            return window, (UNKNOWN,) * len(sizes)
        reach = np.subtract(sizes, 1) * window.stride + window.span
        if any(target):
            if np.any(reach < target):
                raise MXNetError("data of sizes ", sizes, " cannot fill target_shape ", target)
            return replace(window, pad=tuple(((reach - target + 1) // 2).tolist())), target
        if np.any(np.greater_equal(adj, window.stride)):
            raise MXNetError("adj ", adj, " must be smaller than stride ", window.stride)
        result = tuple((reach - np.multiply(window.pad, 2) + adj).tolist())
        if min(result) < 1:
            raise MXNetError("pad ", window.pad, " leaves nothing of the output")
        return window, result

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        window = Window.of(self.settings)
        filters, groups = self.settings["num_filter"], self.settings["num_group"]
        data = self.checked_data(inputs, window)
        expect(inputs, 1, (data[1], filters // groups, *window.kernel), "weight")
        unify(outputs, 0, (data[0], filters, *self.geometry(data[2:])[1]))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, weight, *bias = inputs
        steps, groups = data.shape[2:], self.settings["num_group"]
        window, sizes = self.geometry(steps)
        filters = _by_group(weight, groups)
        samples = _by_group(contiguous(_batch_last(data)), groups)
        shape = (len(data), self.settings["num_filter"], *sizes)
        output = from_columns(matmul(swap_last(filters), samples), window, steps, shape)
        if bias:
            output += bias[0].reshape(-1, *[1] * len(sizes))

        def pullback(grad: Array) -> list[Array]:
            columns = to_columns(grad, window, steps, groups)
            gathered = matmul(filters, columns).reshape(*data.shape[1:], len(data))
            sums = [summed(grad, (0, *range(2, grad.ndim))) for _ in bias]
            return [_batch_first(gathered, data.dtype), matmul(samples, swap_last(columns)), *sums]

        return [output], pullback


def _is_shallow(weight: Shape) -> bool:
    """The kernels add in float32, which is accurate for this many terms."""
    return max(math.prod(weight[1:]), weight[0]) <= 2**16


@lowers(Convolution)
class ConvolutionLowering(Lowering):
    primitives = ("convolve",)
    gradient_primitives = ("convolve_backward_data", "convolve_backward_weight", "sum_channels")
    activates, saved_inputs, saves_output = True, slice(2), False

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        assert isinstance(self.kernel, Convolution)
        is_usual = len(output) in (3, 4) and not self.kernel.channels_last
        return is_usual and _is_shallow(shapes[1]) and Window.of(self.settings).suits_kernels

    def _sizes(self, operands: Operands) -> ConvolutionSizes:
        (data, weight), groups = operands.inputs[:2], self.settings["num_group"]
        window = Window.of(self.settings).over(data.shape, operands.output.shape)
        return ConvolutionSizes(window, len(data), groups, weight.shape[1], len(weight) // groups)

    def forward(
        self,
        program: Program,
        operands: Operands,
        folded: tuple[Array | None, Array | None] | None = None,
        added: Array | None = None,
    ) -> None:
        """`folded` is a scale and a shift for each filter, which take the place of the bias."""
        data, weight, *bias = operands.inputs
        scale, shift = folded or (None, bias[0] if bias else None)
        program.convolve(
            output=operands.output,
            data=data,
            weight=weight,
            scale=scale,
            shift=shift,
            added=added,
            sizes=self._sizes(operands),
            activation=operands.activation,
        )

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        (data, weight), sizes = operands.inputs[:2], self._sizes(operands)
        if results[2:] and results[2] is not None:
            layout = Layout(len(data), len(weight), math.prod(gradient.shape[2:]))
            program.sum_channels(sums=results[2], data=gradient, layout=layout)
        if results[1] is not None:
            program.convolve_backward_weight(
                result=results[1], gradient=gradient, data=data, sizes=sizes
            )
        if results[0] is not None:
            program.convolve_backward_data(
                result=results[0], gradient=gradient, weight=weight, sizes=sizes
            )


@lowers(Convolution)
class _VolumeLowering(VolumeLowering):
    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        assert isinstance(self.kernel, Convolution)
        is_usual = not self.kernel.channels_last and _is_shallow(shapes[1])
        return is_usual and super().accepts(shapes, output)


@lowers(Deconvolution)
class DeconvolutionLowering(Lowering):
    """It is the data gradient of the convolution that it transposes."""

    primitives = ("convolve_backward_data", "gather_view")
    gradient_primitives = ("convolve", "convolve_backward_weight", "sum_channels")
    saved_inputs, saves_output = slice(2), False

    def _window(self, data: Shape) -> Window:
        assert isinstance(self.kernel, Deconvolution)
        return self.kernel.geometry(data[2:])[0]

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        window = self._window(shapes[0])
        return len(output) in (3, 4) and _is_shallow(shapes[1]) and window.suits_kernels

    def _sizes(self, data: Array, weight: Array, output: Array) -> ConvolutionSizes:
        groups, window = self.settings["num_group"], self._window(data.shape)
        sides = window.over(output.shape, data.shape)
        return ConvolutionSizes(sides, len(data), groups, weight.shape[1], len(weight) // groups)

    def forward(self, program: Program, operands: Operands) -> None:
        (data, weight, *bias), output = operands.inputs, operands.output
        sizes = self._sizes(data, weight, output)
        program.convolve_backward_data(result=output, gradient=data, weight=weight, sizes=sizes)
        if bias:
            by_channel = bias[0].reshape(-1, *[1] * (output.ndim - 2))
            with program.fused(output.size) as fused:
                spread = fused.temporary(output.shape)
                fused.add_gather(spread, np.broadcast_to(by_channel, output.shape), bias[0])
                fused.add_sum(output, [output, spread])

    def backward(
        self, program: Program, operands: Operands, gradient: Array, results: Sequence[Array | None]
    ) -> None:
        data, weight = operands.inputs[:2]
        sizes = self._sizes(data, weight, gradient)
        if results[0] is not None:
            program.convolve(
                output=results[0],
                data=gradient,
                weight=weight,
                sizes=sizes,
                activation=Activation.IDENTITY,
            )
        if results[1] is not None:
            program.convolve_backward_weight(
                result=results[1], gradient=data, data=gradient, sizes=sizes
            )
        if results[2:] and results[2] is not None:
            layout = Layout(len(data), gradient.shape[1], math.prod(gradient.shape[2:]))
            program.sum_channels(sums=results[2], data=gradient, layout=layout)
