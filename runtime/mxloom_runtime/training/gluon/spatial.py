"""Convolution, pooling and padding layers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from mxloom_runtime.core.errors import PreconditionError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.training.gluon import fields
from mxloom_runtime.training.gluon.fields import parameter
from mxloom_runtime.training.gluon.layers import Layer, lengths
from mxloom_runtime.training.gluon.terms import Term


class HasAxes:
    """A block that slides a window over `rank` axes."""

    rank: int

    def _per_axis(self, name: str, sizes: Shape) -> Shape:
        if len(sizes) not in (1, self.rank):
            raise PreconditionError(f"{name} needs one number or {self.rank}, not ", sizes)
        return sizes * (self.rank // len(sizes))

    def _checked_layout(self, layout: str | None) -> str:
        axes = "DHW"[-self.rank :]
        if layout not in (None, f"NC{axes}", f"N{axes}C"):
            cause = f"the layout of {type(self).__name__} is NC{axes} or N{axes}C, not {layout}"
            raise PreconditionError(cause)
        return layout or f"NC{axes}"


def arranged(layout: str, leading: int, channels: int, sizes: Shape) -> Shape:
    """The shape of an array or a weight in this layout."""
    return (leading, *sizes, channels) if layout.endswith("C") else (leading, channels, *sizes)


class Convolution(HasAxes, Layer):
    operator = "Convolution"
    weight, bias = parameter("weight"), parameter("bias", optional=True)
    _fields: ClassVar[tuple[str, ...]] = ("_kwargs", "_channels", "_in_channels", "_op_name", "act")

    def __init__(
        self,
        channels: int,
        kernel_size: Shape,
        strides: Shape,
        padding: Shape,
        dilation: Shape,
        groups: int,
        layout: str | None,
        activation: str | None,
        use_bias: bool,
        in_channels: int,
        **rest: Any,
    ) -> None:
        initializers = {key: rest.pop(key) for key in list(rest) if key.endswith("_initializer")}
        super().__init__(
            kernel=self._per_axis("kernel_size", kernel_size),
            stride=self._per_axis("strides", strides),
            dilate=self._per_axis("dilation", dilation),
            pad=self._per_axis("padding", padding),
            num_filter=channels,
            num_group=groups,
            no_bias=not use_bias,
            layout=self._checked_layout(layout),
            **rest,
        )
        self._channels, self._in_channels = channels, in_channels
        self._declare_weights(**initializers)
        self._activate_with(activation)

    @property
    def _op_name(self) -> str:
        return self.operator.removeprefix("_contrib_")

    def _hint(self) -> str:
        return "conv"

    def _declare_weights(self, **initializers: Any) -> None:
        self._declare_filters("", self._channels, not self.settings["no_bias"], **initializers)

    def _declare_filters(
        self, key: str, count: int, use_bias: bool, weight_initializer: Any, bias_initializer: Any
    ) -> None:
        leading, channels = self._weight_channels(count, self.settings["num_group"])
        shape = arranged(self.settings["layout"], leading, channels, self.settings["kernel"])
        self._declare(f"{key}weight", shape=shape, init=weight_initializer)
        if use_bias:
            self._declare(f"{key}bias", shape=(count,), init=bias_initializer)

    def _weight_channels(self, count: int, groups: int) -> Shape:
        return count, self._in_channels // groups

    def _summary(self) -> str:
        settings, shape = self.settings, lengths(self.weight, self.rank + 2)
        inputs = shape[settings["layout"].index("C")]
        parts = {
            f"{inputs or None} -> {shape[0]}": True,
            f"kernel_size={settings['kernel']}, stride={settings['stride']}": True,
            f"padding={settings['pad']}": any(settings["pad"]),
            f"dilation={settings['dilate']}": max(settings["dilate"]) > 1,
            f"groups={settings['num_group']}": settings["num_group"] > 1,
            "bias=False": settings["no_bias"],
            str(self.act): self.act,
        }
        return ", ".join(text for text, is_shown in parts.items() if is_shown)


class _TransposedConvolution(Convolution):
    operator = "Deconvolution"

    def __init__(self, output_padding: Shape, **rest: Any) -> None:
        super().__init__(adj=self._per_axis("output_padding", output_padding), **rest)

    def _weight_channels(self, count: int, groups: int) -> Shape:
        return self._in_channels, count // groups

    def _applied(self, x: Term, own: Sequence[Term]) -> Term:
        if not self.settings["layout"].endswith("C"):
            return super()._applied(x, own)
        # The operator has only the layouts with the channels first.
        spatial = range(1, self.rank + 1)
        x, weight = (t.apply("transpose", axes=(0, self.rank + 1, *spatial)) for t in (x, own[0]))
        output = x.apply(self.operator, weight, *own[1:], **{**self.settings, "layout": None})
        return output.apply("transpose", axes=(0, *range(2, self.rank + 2), 1), name=self.node_name)


class _Pooling(HasAxes, Layer):
    operator = "Pooling"
    pool_type: str
    _fields = ("_kwargs",)

    def __init__(
        self,
        layout: str | None,
        pool_size: Shape,
        strides: Shape | None,
        padding: Shape,
        ceil_mode: bool,
        global_pool: bool = False,
        **rest: Any,
    ) -> None:
        super().__init__(
            kernel=self._per_axis("pool_size", pool_size),
            stride=self._per_axis("strides", strides or pool_size),
            pad=self._per_axis("padding", padding),
            global_pool=global_pool,
            pool_type=self.pool_type,
            layout=self._checked_layout(layout),
            pooling_convention="full" if ceil_mode else "valid",
            **rest,
        )

    def _hint(self) -> str:
        return "pool"

    def _summary(self) -> str:
        return (
            "size={kernel}, stride={stride}, padding={pad}, ceil_mode={ceil_mode}, "
            "global_pool={global_pool}, pool_type={pool_type}, layout={layout}"
        ).format(**self.settings, ceil_mode=self.settings["pooling_convention"] == "full")


class _GlobalPooling(_Pooling):
    def __init__(self, **common: Any) -> None:
        window: dict[str, Any] = {"pool_size": (1,), "strides": None, "padding": (0,)}
        super().__init__(ceil_mode=True, global_pool=True, **window, **common)


class Conv1D(Convolution):
    rank = 1


class Conv2D(Convolution):
    rank = 2


class Conv3D(Convolution):
    rank = 3


class Conv1DTranspose(_TransposedConvolution):
    rank = 1


class Conv2DTranspose(_TransposedConvolution):
    rank = 2


class Conv3DTranspose(_TransposedConvolution):
    rank = 3


class ReflectionPad2D(Layer):
    operator, node_name = "Pad", None
    _fields = ("_padding",)
    _padding = fields.setting("pad_width")

    def __init__(self, padding: Sequence[int], **common: Any) -> None:
        widths = (0,) * 4 + tuple(padding) * 4 if len(padding) == 1 else tuple(padding)
        if len(widths) != 8:
            raise PreconditionError(f"padding needs one number or 8, not {len(padding)}")
        super().__init__(mode="reflect", pad_width=widths, **common)


class MaxPool1D(_Pooling):
    pool_type, rank = "max", 1


class MaxPool2D(_Pooling):
    pool_type, rank = "max", 2


class MaxPool3D(_Pooling):
    pool_type, rank = "max", 3


class AvgPool1D(_Pooling):
    pool_type, rank = "avg", 1


class AvgPool2D(_Pooling):
    pool_type, rank = "avg", 2


class AvgPool3D(_Pooling):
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
