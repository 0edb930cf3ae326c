"""Convolution, pooling and padding layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mxloom_runtime.core.errors import PreconditionError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.training.gluon.layers import Layer


class _Spatial(Layer):
    rank: int

    def __init__(self, layout: str | None, **settings: Any) -> None:
        supported = "NC" + "DHW"[-self.rank :]
        if layout not in (None, supported):
            raise PreconditionError(f"{type(self).__name__} has only the layout {supported}")
        super().__init__(**settings)

    def _per_axis(self, name: str, sizes: Shape) -> Shape:
        if len(sizes) not in (1, self.rank):
            raise PreconditionError(f"{name} needs one number or {self.rank}, not ", sizes)
        return sizes * (self.rank // len(sizes))


class _Convolution(_Spatial):
    operator = "Convolution"

    def __init__(
        self,
        channels: int,
        kernel_size: Shape,
        strides: Shape,
        padding: Shape,
        dilation: Shape,
        groups: int,
        activation: str | None,
        use_bias: bool,
        weight_initializer: Any,
        bias_initializer: Any,
        in_channels: int,
        **common: Any,
    ) -> None:
        kernel = self._per_axis("kernel_size", kernel_size)
        super().__init__(
            kernel=kernel,
            stride=self._per_axis("strides", strides),
            pad=self._per_axis("padding", padding),
            dilate=self._per_axis("dilation", dilation),
            num_filter=channels,
            num_group=groups,
            no_bias=not use_bias,
            **common,
        )
        shape = (*self._weight_channels(channels, in_channels, groups), *kernel)
        self.weight = self._declare("weight", shape=shape, init=weight_initializer)
        self.bias = (
            self._declare("bias", shape=(channels,), init=bias_initializer) if use_bias else None
        )
        self._activate_with(activation)

    def _hint(self) -> str:
        return "conv"

    def _weight_channels(self, channels: int, in_channels: int, groups: int) -> Shape:
        return channels, in_channels // groups


class _TransposedConvolution(_Convolution):
    operator = "Deconvolution"

    def __init__(self, output_padding: Shape, **rest: Any) -> None:
        super().__init__(adj=self._per_axis("output_padding", output_padding), **rest)

    def _weight_channels(self, channels: int, in_channels: int, groups: int) -> Shape:
        return in_channels, channels // groups


class _Pooling(_Spatial):
    operator = "Pooling"
    pool_type: str

    def _hint(self) -> str:
        return "pool"


class _WindowPooling(_Pooling):
    def __init__(
        self, pool_size: Shape, strides: Shape | None, padding: Shape, ceil_mode: bool, **rest: Any
    ) -> None:
        super().__init__(
            pool_type=self.pool_type,
            kernel=self._per_axis("pool_size", pool_size),
            stride=self._per_axis("strides", strides or pool_size),
            pad=self._per_axis("padding", padding),
            pooling_convention="full" if ceil_mode else "valid",
            **rest,
        )


class _GlobalPooling(_Pooling):
    def __init__(self, **common: Any) -> None:
        kernel = (1,) * self.rank
        super().__init__(pool_type=self.pool_type, kernel=kernel, global_pool=True, **common)


class Conv1D(_Convolution):
    rank = 1


class Conv2D(_Convolution):
    rank = 2


class Conv3D(_Convolution):
    rank = 3


class Conv1DTranspose(_TransposedConvolution):
    rank = 1


class Conv2DTranspose(_TransposedConvolution):
    rank = 2


class Conv3DTranspose(_TransposedConvolution):
    rank = 3


class ReflectionPad2D(Layer):
    operator, node_name = "Pad", None

    def __init__(self, padding: Sequence[int], **common: Any) -> None:
        widths = (0,) * 4 + tuple(padding) * 4 if len(padding) == 1 else tuple(padding)
        if len(widths) != 8:
            raise PreconditionError(f"padding needs one number or 8, not {len(padding)}")
        super().__init__(mode="reflect", pad_width=widths, **common)


class MaxPool1D(_WindowPooling):
    pool_type, rank = "max", 1


class MaxPool2D(_WindowPooling):
    pool_type, rank = "max", 2


class MaxPool3D(_WindowPooling):
    pool_type, rank = "max", 3


class AvgPool1D(_WindowPooling):
    pool_type, rank = "avg", 1


class AvgPool2D(_WindowPooling):
    pool_type, rank = "avg", 2


class AvgPool3D(_WindowPooling):
    pool_type, rank = "avg", 3


class GlobalMaxPool1D(_GlobalPooling):
    pool_type, rank = "max", 1


class GlobalMaxPool2D(_GlobalPooling):
    pool_type, rank = "max", 2


class GlobalMaxPool3D(_GlobalPooling):
    pool_type, rank = "max", 3


class GlobalAvgPool1D(_GlobalPooling):
    pool_type, rank = "avg", 1


class GlobalAvgPool2D(_GlobalPooling):
    pool_type, rank = "avg", 2


class GlobalAvgPool3D(_GlobalPooling):
    pool_type, rank = "avg", 3
