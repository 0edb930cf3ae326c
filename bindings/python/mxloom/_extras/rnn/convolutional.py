"""Cells whose inputs and states are images, and whose projections are convolutions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from mxloom import sym
from mxloom._extras.rnn.base import RNNParams
from mxloom._extras.rnn.cells import GatedCell

__all__ = ["BaseConvRNNCell", "ConvGRUCell", "ConvLSTMCell", "ConvRNNCell"]

_LEAKY = partial(sym.LeakyReLU, act_type="leaky", slope=0.2)


class BaseConvRNNCell(GatedCell):
    """`input_shape` is that of a batch. The state's kernel is odd, so that its size stays."""

    _default_prefix = ""

    def __init__(
        self,
        input_shape: Sequence[int],
        num_hidden: int,
        h2h_kernel: Sequence[int] = (3, 3),
        h2h_dilate: Sequence[int] = (1, 1),
        i2h_kernel: Sequence[int] = (3, 3),
        i2h_stride: Sequence[int] = (1, 1),
        i2h_pad: Sequence[int] = (1, 1),
        i2h_dilate: Sequence[int] = (1, 1),
        i2h_weight_initializer: Any = None,
        h2h_weight_initializer: Any = None,
        i2h_bias_initializer: Any = "zeros",
        h2h_bias_initializer: Any = "zeros",
        activation: Any = _LEAKY,
        prefix: str | None = None,
        params: RNNParams | None = None,
        conv_layout: Any = "NCHW",
    ) -> None:
        super().__init__(self._default_prefix if prefix is None else prefix, params)
        if not all(length % 2 for length in h2h_kernel):
            raise AssertionError(f"h2h_kernel must be odd, not {tuple(h2h_kernel)}")
        self._conv_layout, self._channel_axis = conv_layout, conv_layout.find("C")
        pad = [gap * (length - 1) // 2 for gap, length in zip(h2h_dilate, h2h_kernel, strict=True)]
        self._h2h: dict[str, Any] = {"kernel": h2h_kernel, "dilate": h2h_dilate, "pad": pad}
        self._i2h: dict[str, Any] = {"kernel": i2h_kernel, "dilate": i2h_dilate, "pad": i2h_pad}
        self._i2h["stride"] = i2h_stride
        probe = sym.Convolution(
            sym.var("data"), num_filter=num_hidden, layout=conv_layout, name="probe", **self._i2h
        )
        shapes: Any = probe.infer_shape(data=input_shape)[1]
        self._state_shape = (0, *shapes[0][1:])
        self._declare(
            num_hidden,
            activation,
            i2h_weight=i2h_weight_initializer,
            h2h_weight=h2h_weight_initializer,
            i2h_bias=i2h_bias_initializer,
            h2h_bias=h2h_bias_initializer,
        )

    def _one_state(self) -> dict[str, Any]:
        return {"shape": self._state_shape, "__layout__": self._conv_layout}

    def _projected(self, inputs: Any, states: Sequence[Any], name: str) -> tuple[Any, Any]:
        width = self._num_hidden * self._num_gates
        convolve = partial(sym.Convolution, num_filter=width, layout=self._conv_layout)
        return (
            convolve(inputs, self._iW, self._iB, name=f"{name}i2h", **self._i2h),
            convolve(states[0], self._hW, self._hB, name=f"{name}h2h", **self._h2h),
        )

    _conv_forward = _projected


class ConvRNNCell(BaseConvRNNCell):
    """Elman's cell on images."""

    _default_prefix = "ConvRNN_"


class ConvLSTMCell(BaseConvRNNCell):
    """Long short-term memory on images."""

    _default_prefix, _formula = "ConvLSTM_", "lstm"


class ConvGRUCell(BaseConvRNNCell):
    """A gated recurrent unit on images."""

    _default_prefix, _formula = "ConvGRU_", "gru"
