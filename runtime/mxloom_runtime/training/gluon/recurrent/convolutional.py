"""Cells whose inputs and states are images, and whose weights are filters."""

from __future__ import annotations

from typing import Any, ClassVar

from mxloom_runtime.core.errors import PreconditionError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.training.gluon.recurrent.gated import Gated, GRUCell, LSTMCell, RNNCell
from mxloom_runtime.training.gluon.spatial import HasAxes, arranged
from mxloom_runtime.training.gluon.terms import Term


class _Convolutional(HasAxes, Gated):
    _fields: ClassVar[tuple[str, ...]] = ("_state_shape",)

    def __init__(
        self,
        input_shape: Shape,
        hidden_channels: int,
        i2h_kernel: Shape,
        h2h_kernel: Shape,
        i2h_pad: Shape,
        i2h_dilate: Shape,
        h2h_dilate: Shape,
        conv_layout: str | None,
        **rest: Any,
    ) -> None:
        layout = self._state_layout = self._checked_layout(conv_layout)
        self._channel_axis = layout.index("C")
        if len(input_shape) != self.rank + 1:
            raise PreconditionError(f"input_shape needs {self.rank + 1} lengths, not ", input_shape)
        first = {
            "kernel": self._per_axis("i2h_kernel", i2h_kernel),
            "dilate": self._per_axis("i2h_dilate", i2h_dilate),
            "pad": self._per_axis("i2h_pad", i2h_pad),
        }
        second = {
            "kernel": self._per_axis("h2h_kernel", h2h_kernel),
            "dilate": self._per_axis("h2h_dilate", h2h_dilate),
        }
        if not all(size % 2 for size in second["kernel"]):
            raise PreconditionError("h2h_kernel must be odd, so that states keep their size")
        second["pad"] = tuple(reach // 2 for reach in _reaches(second))
        self._windows = {"i2h": first, "h2h": second}
        sizes = list(input_shape)
        in_channels = sizes.pop(self._channel_axis - 1)
        steps = tuple(
            size + 2 * pad - reach if size > 0 else size
            for size, pad, reach in zip(sizes, first["pad"], _reaches(first), strict=True)
        )
        self._state_shape = arranged(layout, 0, hidden_channels, steps)[1:]
        super().__init__(hidden_size=hidden_channels, input_size=in_channels, **rest)

    def _weight_shapes(self) -> dict[str, Shape]:
        filters, layout = self._gates * self._hidden_size, self._state_layout
        weights = {
            f"{side}_weight": arranged(layout, filters, channels, self._windows[side]["kernel"])
            for side, channels in (("i2h", self._input_size), ("h2h", self._hidden_size))
        }
        return weights | {"i2h_bias": (filters,), "h2h_bias": (filters,)}

    def _hint(self) -> str:
        return f"conv_{super()._hint()}"

    def _summary(self) -> str:
        return f"{Gated._summary(self)}, {self._activation}, {self._state_layout}"

    def state_shapes(self, batch_size: int) -> list[Shape]:
        return [(batch_size, *self._state_shape)] * self._states

    def _weighted(self, side: str, x: Term, weight: Term, bias: Term) -> Term:
        return x.apply(
            "Convolution",
            weight,
            bias,
            num_filter=self._gates * self._hidden_size,
            layout=self._state_layout,
            name=self._now + side,
            **self._windows[side],
        )


def _reaches(window: dict[str, Shape]) -> list[int]:
    """How far the window's last element is from its first, along each axis."""
    return [d * (k - 1) for k, d in zip(window["kernel"], window["dilate"], strict=True)]


class Conv1DRNNCell(_Convolutional, RNNCell):
    rank = 1


class Conv2DRNNCell(_Convolutional, RNNCell):
    rank = 2


class Conv3DRNNCell(_Convolutional, RNNCell):
    rank = 3


class Conv1DLSTMCell(_Convolutional, LSTMCell):
    rank = 1


class Conv2DLSTMCell(_Convolutional, LSTMCell):
    rank = 2


class Conv3DLSTMCell(_Convolutional, LSTMCell):
    rank = 3


class Conv1DGRUCell(_Convolutional, GRUCell):
    rank = 1


class Conv2DGRUCell(_Convolutional, GRUCell):
    rank = 2


class Conv3DGRUCell(_Convolutional, GRUCell):
    rank = 3
