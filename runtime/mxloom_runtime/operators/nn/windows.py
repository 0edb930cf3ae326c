"""The geometry of a window that slides over the spatial axes."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from mxloom_runtime.backends.arguments import Window2d, WindowAxis
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import (
    UNKNOWN,
    Shape,
)
from mxloom_runtime.operators.inference import require_sizes


@dataclass(frozen=True)
class Window:
    kernel: Shape
    stride: Shape
    pad: Shape
    dilate: Shape

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> Window:
        kernel = settings["kernel"]
        if not 1 <= len(kernel) <= 3:
            raise MXNetError("kernel needs 1 to 3 entries, but it is ", kernel)

        def sizes(name: str, least: int) -> Shape:
            value: Shape = settings.get(name) or (least,) * len(kernel)
            if set(value) == {least}:
                return (least,) * len(kernel)
            if len(value) != len(kernel):
                raise MXNetError(f"{name} ", value, " needs as many entries as kernel ", kernel)
            require_sizes(value, name, least)
            return value

        return cls(sizes("kernel", 1), sizes("stride", 1), sizes("pad", 0), sizes("dilate", 1))

    @property
    def suits_kernels(self) -> bool:
        """Beyond this, compiled kernels need much scratch memory, and their positions overflow."""
        return max(*self.stride, *self.pad, *self.dilate) <= 2**16

    def over(self, data: Shape, output: Shape) -> Window2d:
        """Compiled kernels have two spatial axes, so data with one gets another of length 1."""
        numbers = (data[2:], output[2:], self.kernel, self.stride, self.pad, self.dilate)
        axes = [WindowAxis(1, 1, 1, 1, 0, 1), *map(WindowAxis._make, zip(*numbers, strict=True))]
        return Window2d(*axes[-2:])

    @property
    def span(self) -> Shape:
        return tuple(
            (size - 1) * gap + 1 for size, gap in zip(self.kernel, self.dilate, strict=True)
        )

    def steps(self, sizes: Shape, *, overhang: bool = False) -> Shape:
        """The number of output positions on each axis; unknown where the size is."""
        counts = []
        for size, span, stride, pad in zip(sizes, self.span, self.stride, self.pad, strict=True):
            room = size + 2 * pad - span
            if size != UNKNOWN and room < 0:
                raise MXNetError(
                    "a window of ", self.span, " does not fit in ", sizes, " padded by ", self.pad
                )
            count = 1 + (room + (stride - 1) * overhang) // stride
            counts.append(UNKNOWN if size == UNKNOWN else count)
        return tuple(counts)

    def taps(self, steps: Shape) -> Iterator[tuple[slice, ...]]:
        """For each kernel element (tap), in row-major order, the padded input that it reads."""
        return itertools.product(
            *(
                [
                    slice(tap * gap, tap * gap + (count - 1) * stride + 1, stride)
                    for tap in range(size)
                ]
                for size, gap, stride, count in zip(
                    self.kernel, self.dilate, self.stride, steps, strict=True
                )
            )
        )

    def padded_sizes(self, sizes: Shape, steps: Shape) -> Shape:
        """The sizes with padding, and with room for a last window that overhangs it."""
        return tuple(
            max(size + 2 * pad, (count - 1) * stride + span)
            for size, pad, count, stride, span in zip(
                sizes, self.pad, steps, self.stride, self.span, strict=True
            )
        )

    def interior(self, sizes: Shape) -> tuple[slice, ...]:
        """Where the input lies within its padding."""
        return tuple(slice(pad, pad + size) for pad, size in zip(self.pad, sizes, strict=True))
