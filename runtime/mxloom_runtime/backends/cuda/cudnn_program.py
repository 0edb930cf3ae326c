"""The calls of a program that go to cuDNN."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.arguments import Activation, ConvolutionSizes, Layout, Window2d
from mxloom_runtime.backends.cuda.libraries.cudnn import (
    MOST_ELEMENTS,
    MOST_TERMS,
    Cudnn,
    choose_algorithm,
    is_aligned,
)
from mxloom_runtime.backends.cuda.libraries.descriptors import Descriptors
from mxloom_runtime.backends.cuda.program import GpuProgram
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.shapes import Shape


class CudnnProgram(GpuProgram):
    """Adds to another program. A convolution that cuDNN refuses goes to our own kernels."""

    def __init__(self, program: Program) -> None:
        assert isinstance(program, GpuProgram)
        super().__init__(program._gpu, program._scratch, program._steps)
        assert self._gpu.cudnn
        self._cudnn, self._library = self._gpu.cudnn, self._gpu.cudnn.library

    def _add(self, function: str, *arguments: Any) -> None:
        self._steps.add(self._cudnn.bound(function, *arguments), is_fixed=True)

    def _try_convolution(self, direction: str, sizes: ConvolutionSizes, *arrays: Array) -> bool:
        """`arrays` are the two inputs and the result, in cuDNN's order."""
        if not all(each.size <= MOST_ELEMENTS and is_aligned(each) for each in arrays):
            return False
        dtype = arrays[0].dtype
        if not (chosen := self._cudnn.prepared(choose_algorithm, dtype, direction, sizes)):
            return False
        first, second, result = zip(chosen.operands, arrays, strict=True)
        (one, zero), size = self._library.one_and_zero(dtype), chosen.workspace
        workspace = self.scratch("workspace", (size,), np.dtype(np.uint8)) if size else None
        self._add(
            f"Convolution{direction}",
            *(one, *first, *second, chosen.convolution, chosen.number),
            *(workspace, size, zero, *result),
        )
        return True

    def convolve(
        self,
        *,
        output: Array,
        data: Array,
        weight: Array,
        sizes: ConvolutionSizes,
        activation: Activation,
        **epilogue: Array | None,
    ) -> None:
        if not self._try_convolution("Forward", sizes, data, weight, output):
            super().convolve(
                output=output,
                data=data,
                weight=weight,
                sizes=sizes,
                activation=activation,
                **epilogue,
            )
        elif activation or any(each is not None for each in epilogue.values()):
            layout = Layout(len(output), output.shape[1], math.prod(output.shape[2:]))
            self.finish_convolution(output=output, **epilogue, layout=layout, activation=activation)

    def convolve_backward_data(
        self, *, result: Array, gradient: Array, weight: Array, sizes: ConvolutionSizes
    ) -> None:
        if not self._try_convolution("BackwardData", sizes, weight, gradient, result):
            super().convolve_backward_data(
                result=result, gradient=gradient, weight=weight, sizes=sizes
            )

    def convolve_backward_weight(
        self, *, result: Array, gradient: Array, data: Array, sizes: ConvolutionSizes
    ) -> None:
        is_short = gradient.size // gradient.shape[1] <= MOST_TERMS
        if not (
            is_short and self._try_convolution("BackwardFilter", sizes, data, gradient, result)
        ):
            super().convolve_backward_weight(
                result=result, gradient=gradient, data=data, sizes=sizes
            )

    def add_pooling(self, mode: str, window: Window2d, data: Array, output: Array) -> None:
        pooling, x, y = self._cudnn.prepared(_pooling, data.dtype, mode, window, data.shape[:2])
        one, zero = self._library.one_and_zero(data.dtype)
        self._add("PoolingForward", pooling, one, x, data, zero, y, output)

    def add_pooling_backward(
        self, mode: str, window: Window2d, data: Array, output: Array, head: Array, result: Array
    ) -> None:
        pooling, x, y = self._cudnn.prepared(_pooling, data.dtype, mode, window, data.shape[:2])
        one, zero = self._library.one_and_zero(data.dtype)
        self._add("PoolingBackward", pooling, one, y, output, y, head, x, data, zero, x, result)

    def _normalization(self, data: Array, gamma: Array, layout: Layout) -> tuple[Any, Any]:
        x = self._cudnn.prepared(_tensor, data.dtype, (*layout, 1))
        return x, self._cudnn.prepared(_tensor, gamma.dtype, (1, layout.channels, 1, 1))

    def add_batch_norm(
        self, layout: Layout, eps: float, data: Array, gamma: Array, beta: Array, output: Array
    ) -> tuple[Array, Array]:
        """The batch's mean and inverse standard deviation.

        cuDNN gets no moving statistics, since it would average the unbiased variance.
        """
        x, channels = self._normalization(data, gamma, layout)
        mean, inverse = np.empty_like(gamma), np.empty_like(gamma)
        self._add(
            "BatchNormalizationForwardTraining",
            self._library.constants.CUDNN_BATCHNORM_SPATIAL,
            *(*self._library.one_and_zero(data.dtype), x, data, x, output),
            *(channels, gamma, beta, 0, None, None, eps, mean, inverse),
        )
        return mean, inverse

    def add_batch_norm_backward(
        self,
        layout: Layout,
        eps: float,
        data: Array,
        gamma: Array,
        statistics: tuple[Array, Array],
        head: Array,
        results: Sequence[Array | None],
    ) -> None:
        """`results` are the gradients of the data, gamma and beta. cuDNN computes all three."""
        x, channels = self._normalization(data, gamma, layout)
        of_data, of_gamma, of_beta = (
            self.scratch(f"unwanted {at}", like.shape, like.dtype) if result is None else result
            for at, (result, like) in enumerate(zip(results, (data, gamma, gamma), strict=True))
        )
        self._add(
            "BatchNormalizationBackward",
            self._library.constants.CUDNN_BATCHNORM_SPATIAL,
            *(*self._library.one_and_zero(data.dtype) * 2, x, data, x, head, x, of_data),
            *(channels, gamma, of_gamma, of_beta, eps, *statistics),
        )


def _tensor(_: Cudnn, make: Descriptors, shape: Shape) -> Any:
    return make.tensor(shape)


def _pooling(_: Cudnn, make: Descriptors, mode: str, window: Window2d, planes: Shape) -> list[Any]:
    samples, channels = planes
    return [make.pooling(window, mode), *make.images(samples, channels, channels, window)]
