"""Fourier transforms and count sketches of the innermost axis, as in compact bilinear pooling."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import FloatsOnly
from mxloom_runtime.operators.pullback import Differentiable, Result, summed_at


def _spectrum(signal: Array) -> Array:
    result = np.fft.fft(signal)
    return np.stack([result.real, result.imag], -1).reshape(*signal.shape[:-1], -1)


def _signal(spectrum: Array) -> Array:
    """The adjoint of `_spectrum`."""
    return np.fft.ifft(spectrum[..., ::2] + 1j * spectrum[..., 1::2], norm="forward").real


class FFT(FloatsOnly, Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        return [(*shapes[0][:-1], 2 * shapes[0][-1])]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        return [_spectrum(inputs[0])], lambda grad: [_signal(grad)]


class InverseFFT(FloatsOnly, Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        if shapes[0][-1] % 2:
            raise MXNetError("data needs pairs of numbers, but has shape ", shapes[0])
        return [(*shapes[0][:-1], shapes[0][-1] // 2)]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        return [_signal(inputs[0])], lambda grad: [_spectrum(grad)]


class CountSketch(FloatsOnly, Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        data, *vectors = shapes
        if any(shape not in ((data[-1],), (1, data[-1])) for shape in vectors):
            raise MXNetError(f"h and s need {data[-1]} elements each, in one row")
        return [(*data[:-1], self.settings["out_dim"])]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, size = inputs[0], self.settings["out_dim"]
        buckets, signs = inputs[1].ravel(), inputs[2].ravel()
        if not ((buckets >= 0) & (buckets < size)).all():
            raise MXNetError(f"every element of h must be from 0 to {size - 1}")
        rows = data.reshape(-1, data.shape[-1])
        places = np.arange(len(rows))[:, None] * size + buckets.astype(np.int64)
        output = summed_at(places, rows * signs, len(rows) * size).reshape(*data.shape[:-1], size)
        return [output], lambda grad: [grad.ravel()[places] * signs]
