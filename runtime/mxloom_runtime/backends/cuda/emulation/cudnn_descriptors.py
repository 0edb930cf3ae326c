"""The descriptors of the mock of cuDNN."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from mxloom_runtime.backends.cuda.emulation.foreign import MockLibrary, Region, require
from mxloom_runtime.core.shapes import Shape

DTYPES = tuple(map(np.dtype, ("float32", "float64", "float16")))


class MockDescriptors(MockLibrary):
    name = "cudnn"

    def method(self, name: str) -> Any:
        if name.startswith("create_"):
            return self.new_object
        return self._destroy if name.startswith("destroy_") else super().method(name)

    def _destroy(self, descriptor: Any) -> None:
        del self.objects[self.address(descriptor)]

    def describe(self, descriptor: Any, **fields: Any) -> None:
        vars(self.object_at(descriptor)).update(fields)

    def region(self, descriptor: Any, pointer: Any) -> Region:
        described = self.object_at(descriptor)
        return Region(pointer, described.shape, described.dtype)

    def require_exact(self, dtype: Any, computed_in: int, math_type: int) -> None:
        require(DTYPES[computed_in] == np.promote_types(dtype, "f4"), "the compute type is wrong")
        require(dtype != "f4" or math_type == self.c.CUDNN_FMA_MATH, "cuDNN would use TF32")

    def set_filter_nd_descriptor(
        self, descriptor: Any, code: int, _: int, rank: int, lengths: Any
    ) -> None:
        shape = tuple(lengths[0:rank])
        require(rank >= 3 and 0 < math.prod(shape) < 2**31, f"cuDNN has no tensor of {shape}")
        self.describe(descriptor, shape=shape, dtype=DTYPES[code])

    def set_tensor_nd_descriptor(
        self, descriptor: Any, code: int, rank: int, lengths: Any, strides: Any
    ) -> None:
        self.set_filter_nd_descriptor(descriptor, code, 0, rank, lengths)
        packed = np.cumprod([1, *list(lengths[1:rank])[::-1]])[::-1]
        require(list(strides[0:rank]) == list(packed), "a tensor is not packed")

    def set_convolution_nd_descriptor(self, descriptor: Any, rank: int, *rest: Any) -> None:
        pad, stride, dilate = (tuple(each[0:rank]) for each in rest[:3])
        require(rest[3] == self.c.CUDNN_CROSS_CORRELATION, "the filters would be flipped")
        self.describe(descriptor, pad=pad, stride=stride, dilate=dilate, computed_in=rest[4])
        self.describe(descriptor, groups=1, math_type=self.c.CUDNN_DEFAULT_MATH)

    def set_convolution_group_count(self, descriptor: Any, groups: int) -> None:
        self.describe(descriptor, groups=groups)

    def set_convolution_math_type(self, descriptor: Any, math_type: int) -> None:
        self.describe(descriptor, math_type=math_type)

    def set_pooling_nd_descriptor(
        self, descriptor: Any, mode: int, nans: int, rank: int, *sizes: Any
    ) -> None:
        kernel, pad, stride = (tuple(each[0:rank]) for each in sizes)
        require(nans == self.c.CUDNN_PROPAGATE_NAN, "a maximum would hide NaNs")
        require(all(np.less(pad, kernel)), "a window lies within the padding")
        self.describe(descriptor, mode=mode, kernel=kernel, pad=pad, stride=stride, dilate=(1, 1))


def window_positions(window: Any, kernel: Shape, data: Shape) -> Any:
    """For each output row and column and each tap, its flat position. Padding's is -1."""
    indices = []
    for size, taps, pad, stride, gap in zip(
        data[2:], kernel, window.pad, window.stride, window.dilate, strict=True
    ):
        starts = np.arange(-pad, size + pad - (taps - 1) * gap, stride)
        at = starts[:, None] + np.arange(taps) * gap
        indices.append(np.where(at < size, at, -1))
    y, x = indices[0][:, None, :, None], indices[1][None, :, None, :]
    positions = np.where((y < 0) | (x < 0), -1, y * data[3] + x)
    return positions.reshape(*positions.shape[:2], -1)
