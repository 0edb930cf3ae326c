"""The types of the primitives' arguments, besides arrays and numbers."""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import IntEnum
from itertools import zip_longest
from typing import Literal, NamedTuple

from mxloom_runtime.abi.wire import ELEMENT_TYPES
from mxloom_runtime.core.arrays import Array, DType

MOST_LISTED = 11
"""The most arrays in a list argument."""
MOST_AXES = 6
"""Of a `View`."""

Work = tuple[Literal["threads", "blocks", "tiles"], int, int]
"""The launch size of a GPU kernel.

It is a number of threads, a number of elements to split into tiles, or a number of blocks with the
elements per block.
"""


class Activation(IntEnum):
    """The activations that kernels can fuse.

    Up to `SIGMOID`, the derivative follows from the output. The rest are fused only in inference.
    """

    IDENTITY, RELU, TANH, SIGMOID, RELU6, SWISH, HARD_SWISH = range(7)


class Layout(NamedTuple):
    """A shape as three axes, of which the middle one has the channels."""

    outer: int
    channels: int
    inner: int

    @classmethod
    def around(cls, shape: tuple[int, ...], axis: int) -> Layout:
        axis %= len(shape)
        return cls(math.prod(shape[:axis]), shape[axis], math.prod(shape[axis + 1 :]))

    @property
    def size(self) -> int:
        return self.outer * self.channels * self.inner


class SummedAxes(NamedTuple):
    """A shape as four axes, of which the layout's outer and inner ones are summed."""

    batches: int
    layout: Layout

    @classmethod
    def of(cls, shape: tuple[int, ...], kept: tuple[int, ...]) -> SummedAxes | None:
        """`kept` has a length of 1 on the summed axes, and may lack the leading ones."""
        lengths, at = [1, 1, 1, 1], 3
        for length, remaining in zip_longest(shape[::-1], kept[::-1], fillvalue=1):
            at -= length > 1 and (remaining == 1) != at % 2
            if at < 0:
                return None
            lengths[at] *= length
        return cls(lengths[0], Layout(*lengths[1:]))


class View(NamedTuple):
    """Some elements of a contiguous array, in some order. All numbers count elements."""

    offset: int
    sizes: tuple[int, ...]
    strides: tuple[int, ...]

    @classmethod
    def of(cls, view: Array, base: Array) -> View:
        """Axes of length 1 are dropped, and those that continue each other are merged."""
        axes: list[tuple[int, int]] = []
        for size, distance in zip(view.shape, view.strides, strict=True):
            stride = distance // view.itemsize
            if axes and axes[-1][1] == size * stride:
                axes[-1] = (axes[-1][0] * size, stride)
            elif size > 1:
                axes.append((size, stride))
        sizes, strides = zip(*[(1, 0)] * (MOST_AXES - len(axes)), *axes, strict=True)
        return cls((view.ctypes.data - base.ctypes.data) // view.itemsize, sizes, strides)

    @classmethod
    def with_axes_of(cls, view: Array, base: Array) -> View:
        """Its last axes are those of `view`."""
        missing, strides = MOST_AXES - view.ndim, [each // view.itemsize for each in view.strides]
        offset = (view.ctypes.data - base.ctypes.data) // view.itemsize
        return cls(offset, (*[1] * missing, *view.shape), (*[0] * missing, *strides))

    @property
    def integers(self) -> tuple[int, ...]:
        assert len(self.sizes) == MOST_AXES
        return (self.offset, *self.sizes, *self.strides)


class WindowAxis(NamedTuple):
    size: int
    steps: int
    """The output's length."""
    kernel: int
    stride: int
    pad: int
    dilate: int


class Window2d(NamedTuple):
    y: WindowAxis
    x: WindowAxis

    @property
    def integers(self) -> tuple[int, ...]:
        return (*self.y, *self.x)


class ConvolutionSizes(NamedTuple):
    window: Window2d
    samples: int
    groups: int
    channels: int
    """Per group, like `filters`."""
    filters: int

    @property
    def integers(self) -> tuple[int, ...]:
        return (*self.window.integers, self.samples, self.groups, self.channels, self.filters)


class Formula(NamedTuple):
    """The kernels that were generated from an operator's formulas."""

    cpu_name: str
    """Empty if it has no C kernel."""
    cuda_name: str
    settings: tuple[str, ...]
    """The names of the settings that the kernels take, in order."""


class UpdateOperands(NamedTuple):
    """The arrays of one weight in an optimizer's step."""

    own: list[Array]
    """The weight, then its states."""
    gradients: list[Array]
    """Their sum is the weight's gradient."""
    copies: list[Array]
    """The weight's replicas, which receive its new value."""


def dtype_code(dtype: DType) -> int:
    return ELEMENT_TYPES.index(dtype)


def padded(arrays: Sequence[Array]) -> tuple[Array | None, ...]:
    assert len(arrays) <= MOST_LISTED
    return (*arrays, *(None,) * (MOST_LISTED - len(arrays)))
