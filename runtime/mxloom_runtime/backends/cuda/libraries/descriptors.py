"""cuDNN's descriptors, which need no GPU."""

from __future__ import annotations

import math
from typing import Any

from mxloom_runtime.backends.arguments import ConvolutionSizes, Window2d
from mxloom_runtime.backends.cuda.libraries.interface import Library
from mxloom_runtime.core.arrays import DType
from mxloom_runtime.core.shapes import Shape

_DATA_TYPES = {2: "CUDNN_DATA_HALF", 4: "CUDNN_DATA_FLOAT", 8: "CUDNN_DATA_DOUBLE"}
# The default would round float32 operands to TF32's 10 bits.
_MATH_TYPES = {2: "CUDNN_TENSOR_OP_MATH", 4: "CUDNN_FMA_MATH", 8: "CUDNN_DEFAULT_MATH"}


class Descriptors:
    """Makes descriptors of one dtype. Each is destroyed with its last reference."""

    def __init__(self, library: Library, dtype: DType) -> None:
        self._library, self._c = library, library.constants
        self._type = getattr(self._c, _DATA_TYPES[dtype.itemsize])
        self._computed_in = getattr(self._c, _DATA_TYPES[max(dtype.itemsize, 4)])
        self._math = getattr(self._c, _MATH_TYPES[dtype.itemsize])

    def new(self, kind: str) -> Any:
        library = self._library
        made = library.result(f"cudnn{kind}Descriptor_t", library.call, f"Create{kind}Descriptor")
        return library.ffi.gc(made, getattr(library.symbols, f"cudnnDestroy{kind}Descriptor"))

    def _set(self, kind: str, setter: str, *settings: Any) -> Any:
        self._library.call(setter, made := self.new(kind), *settings)
        return made

    def tensor(self, shape: Shape) -> Any:
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        return self._set("Tensor", "SetTensorNdDescriptor", self._type, len(shape), shape, strides)

    def images(self, samples: int, channels: int, filters: int, window: Window2d) -> list[Any]:
        """The data and the output of a sliding window."""
        y, x = window
        shapes = (samples, channels, y.size, x.size), (samples, filters, y.steps, x.steps)
        return list(map(self.tensor, shapes))

    def convolution(self, sizes: ConvolutionSizes) -> tuple[Any, Any, Any, Any]:
        """The data, the weight, the output, and the convolution itself."""
        (y, x), samples, groups, channels, filters = sizes
        data, output = self.images(samples, groups * channels, groups * filters, sizes.window)
        shape = groups * filters, channels, y.kernel, x.kernel
        weight = self._set(
            "Filter", "SetFilterNdDescriptor", self._type, self._c.CUDNN_TENSOR_NCHW, 4, shape
        )
        convolution = self._set(
            "Convolution",
            "SetConvolutionNdDescriptor",
            *(2, (y.pad, x.pad), (y.stride, x.stride), (y.dilate, x.dilate)),
            *(self._c.CUDNN_CROSS_CORRELATION, self._computed_in),
        )
        self._library.call("SetConvolutionGroupCount", convolution, groups)
        self._library.call("SetConvolutionMathType", convolution, self._math)
        return data, weight, output, convolution

    def pooling(self, window: Window2d, mode: str) -> Any:
        y, x = window
        return self._set(
            "Pooling",
            "SetPoolingNdDescriptor",
            *(getattr(self._c, f"CUDNN_POOLING_{mode}"), self._c.CUDNN_PROPAGATE_NAN),
            *(2, (y.kernel, x.kernel), (y.pad, x.pad), (y.stride, x.stride)),
        )

    def recurrence(self, mode: str, features: int, units: int, dropout: Any) -> Any:
        """One layer, in one direction. `dropout` must outlive it."""
        c = self._c
        return self._set(
            "RNN",
            "SetRNNDescriptor_v8",
            *(c.CUDNN_RNN_ALGO_STANDARD, getattr(c, f"CUDNN_{mode.upper()}")),
            *(c.CUDNN_RNN_DOUBLE_BIAS, c.CUDNN_UNIDIRECTIONAL, c.CUDNN_LINEAR_INPUT),
            *(self._type, self._computed_in, self._math, features, units, units, 1, dropout, 0),
        )

    def sequences(self, steps: int, samples: int, width: int) -> Any:
        """Packed sequences that are equally long have the layout of a plain array."""
        layout = self._c.CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED
        sizes = steps, samples, width, [steps] * samples
        return self._set("RNNData", "SetRNNDataDescriptor", self._type, layout, *sizes, None)
