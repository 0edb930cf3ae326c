"""Operators that resize images, with one matrix of weights for each axis."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.summation import matmul
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import is_on_gpu
from mxloom_runtime.core.shapes import Shape, Shapes, is_complete
from mxloom_runtime.operators.inference import FloatsOnly, require_rank, require_sizes
from mxloom_runtime.operators.lowering import Operands, lowers
from mxloom_runtime.operators.nn.convolution import Deconvolution
from mxloom_runtime.operators.pullback import Differentiable, Result
from mxloom_runtime.operators.resampling import ResamplingLowering, Taps, copying


def interpolation(places: Array, size: int) -> Array:
    """The weights of linear interpolation at each position. Edge pixels are replicated."""
    return np.asarray(
        np.maximum(1 - np.abs(places.clip(0, size - 1)[..., None] - np.arange(size)), 0)
    )


def averaging(starts: Array, stops: Array, size: int) -> Array:
    """The weights of the mean over each range; zeros if it is empty."""
    inside = (starts[:, None] <= np.arange(size)) & (np.arange(size) < stops[:, None])
    return np.asarray(inside / np.maximum(inside.sum(1, keepdims=True), 1))


class _Resizing(FloatsOnly, Differentiable):
    def sizes(self, *shapes: Shape) -> Shape:
        raise NotImplementedError

    def weights(self, old: int, new: int) -> Array:
        raise NotImplementedError

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        for shape in shapes:
            require_rank(shape, "an image", 4)
        sizes = self.sizes(*shapes)
        require_sizes(sizes, "the new size", 1)
        return [shapes[0][:2] + sizes]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, sizes = inputs[0], self.sizes(*(array.shape for array in inputs))
        rows, columns = (
            self.weights(old, new).astype(data.dtype)
            for old, new in zip(data.shape[2:], sizes, strict=True)
        )
        return [_weighted(rows, data, columns.T)], lambda grad: [_weighted(rows.T, grad, columns)]


def _weighted(rows: Array, data: Array, columns: Array) -> Array:
    """`rows @ data @ columns`, in which a weight of 0 does not spread a NaN or an infinity."""
    finite = np.isfinite(data)
    # A GPU takes the long way, since asking it whether all are finite would make the host wait.
    if not is_on_gpu(data) and finite.all():
        return matmul(matmul(rows, data), columns)
    result = matmul(matmul(rows, np.where(finite, data, 0)), columns)
    for value in (np.inf, -np.inf, np.nan):
        found = np.isnan(data) if np.isnan(value) else data == value
        is_reached = matmul(matmul(rows, found.astype(data.dtype)), columns) > 0
        result = np.where(is_reached, result + value, result)
    return result


class AdaptiveAvgPooling(_Resizing):
    def sizes(self, *shapes: Shape) -> Shape:
        sizes: Shape = self.settings["output_size"] or (1,)
        if len(sizes) > 2:
            raise MXNetError("output_size needs one or two entries, but it is ", sizes)
        return (sizes[0], sizes[-1])

    def weights(self, old: int, new: int) -> Array:
        edges = np.arange(new + 1) * old
        return averaging(edges[:-1] // new, -(-edges[1:] // new), old)


class BilinearResize(_Resizing):
    def _size(self, old: int, name: str) -> int:
        mode, scale = self.settings["mode"], self.settings[f"scale_{name}"]
        if mode.startswith("to_"):
            _, parity, direction = mode.split("_")
            fits = old % 2 == (parity == "odd")
            return old if fits else old + (1 if direction == "up" else -1)
        if scale is None:
            if mode == "odd_scale":
                raise MXNetError(f"the mode odd_scale needs scale_{name}")
            return int(self.settings[name])
        kept = old % 2 if mode == "odd_scale" else 0
        # In float32, as in MXNet, 10 times 0.7 is 7.
        size = np.float32(old - kept) * np.float32(scale)
        if not np.isfinite(size):
            raise MXNetError(f"a scale_{name} of {scale} gives no size")
        return int(size) + kept

    def sizes(self, *shapes: Shape) -> Shape:
        if self.settings["mode"] == "like":
            return shapes[1][2:]
        return (self._size(shapes[0][2], "height"), self._size(shapes[0][3], "width"))

    def weights(self, old: int, new: int) -> Array:
        if self.settings["align_corners"] or new == 1:
            return interpolation(np.linspace(0, old - 1, new), old)
        return interpolation((np.arange(new) + 0.5) * old / new - 0.5, old)


def _block_sums(images: Array, side: int) -> Array:
    """By slices, since NumPy is slow to sum over short axes."""
    rows = reduce(operator.add, (images[:, :, start::side] for start in range(side)))
    return reduce(operator.add, (rows[..., start::side] for start in range(side)))


class NearestUpSampling(FloatsOnly, Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        first, adds = shapes[0], self.settings["multi_input_mode"] == "sum"
        require_rank(first, "data", 4)
        height, width = (size * self.settings["scale"] for size in first[2:])
        for shape in shapes:
            require_rank(shape, "data", 4)
            fits = shape[: 1 + adds] == first[: 1 + adds] and not height % shape[2]
            if not fits or height // shape[2] * shape[3] != width:
                raise MXNetError("cannot enlarge ", shape, " to go with ", first)
        return [(first[0], first[1] if adds else sum(shape[1] for shape in shapes), height, width)]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        adds = self.settings["multi_input_mode"] == "sum"
        scales = [inputs[0].shape[2] * self.settings["scale"] // each.shape[2] for each in inputs]
        parts = [a.repeat(n, 3).repeat(n, 2) for a, n in zip(inputs, scales, strict=True)]

        def pullback(grad: Array) -> list[Array]:
            ends = np.cumsum([array.shape[1] for array in inputs])
            shares = [grad] * len(inputs) if adds else np.split(grad, ends[:-1].tolist(), 1)
            return [_block_sums(share, scale) for share, scale in zip(shares, scales, strict=True)]

        return [sum(parts[1:], start=parts[0]) if adds else np.concatenate(parts, 1)], pullback


class UpSampling(NearestUpSampling):
    """The bilinear kind is a deconvolution of each channel, whose weight is an input."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        if settings["sample_type"] == "bilinear":
            self.named_inputs = ("data", "weight")
            self.initializers = {1: '["bilinear", {}]'}

    def _deconvolution(self, channels: int) -> Deconvolution:
        scale = self.settings["scale"]
        window = {"kernel": 2 * scale - scale % 2, "stride": scale, "pad": scale // 2}
        return Deconvolution(
            {name: (size, size) for name, size in window.items()}
            | {"num_filter": channels, "num_group": channels}
            | {"adj": (), "target_shape": (), "layout": None}
        )

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if not self.named_inputs:
            super().infer_shapes(inputs, outputs)
        elif is_complete(data := inputs[0]):
            require_rank(data, "data", 4)
            require_sizes(data[1:2], "the channels", 1)
            self._deconvolution(data[1]).infer_shapes(inputs, outputs)

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        if self.named_inputs:
            return self._deconvolution(inputs[0].shape[1]).evaluate(inputs, call)
        return super().evaluate(inputs, call)


class _ResizingLowering(ResamplingLowering):
    kernel: _Resizing

    def taps(self, axis: int, old: int, new: int) -> tuple[Taps, Taps]:
        weights = self.kernel.weights(old, new)
        return Taps.of_matrix(weights), Taps.of_matrix(weights.T)


@lowers(AdaptiveAvgPooling)
class _GlobalAverageLowering(_ResizingLowering):
    # Its reference gradient needs the reference forward pass, so both passes must be offered.
    primitives = ("average_rows", "resample")

    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        super().accepts(shapes, output)
        return output[2:] == (1, 1) and max(shapes[0]) < 2**31

    def forward(self, program: Program, operands: Operands) -> None:
        (data,), means = operands.inputs, operands.output
        program.average_rows(
            means=means, data=data, rows=means.size, length=data.size // means.size
        )


lowers(AdaptiveAvgPooling, BilinearResize)(_ResizingLowering)


@lowers(UpSampling)
class _NearestLowering(ResamplingLowering):
    def accepts(self, shapes: Sequence[Shape], output: Shape) -> bool:
        return len(shapes) == 1 and super().accepts(shapes, output)

    def taps(self, axis: int, old: int, new: int) -> tuple[Taps, Taps]:
        return copying(np.arange(new) // (new // old), old)
