"""Activation functions that `Activation` does not offer."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.training.gluon import fields
from mxloom_runtime.training.gluon.fields import parameter
from mxloom_runtime.training.gluon.hybrid import HybridBlock
from mxloom_runtime.training.gluon.layers import Layer
from mxloom_runtime.training.initializer.builtin import Constant


class _Rectifier(Layer):
    operator = "LeakyReLU"
    _alpha = fields.setting("slope")


class LeakyReLU(_Rectifier):
    _fields = ("_alpha",)

    def __init__(self, alpha: float, **common: Any) -> None:
        super().__init__(act_type="leaky", slope=alpha, **common)

    def _summary(self) -> str:
        return str(self._alpha)


class PReLU(_Rectifier):
    alpha = parameter("alpha")

    def __init__(self, alpha_initializer: Any, in_channels: int, **common: Any) -> None:
        super().__init__(act_type="prelu", **common)
        init = alpha_initializer or Constant(value=0.25)
        self._declare("alpha", shape=(in_channels,), init=init)


class ELU(_Rectifier):
    node_name = None
    _fields = ("_alpha",)

    def __init__(self, alpha: float, **common: Any) -> None:
        super().__init__(act_type="elu", slope=alpha, **common)


class SELU(_Rectifier):
    def __init__(self, **common: Any) -> None:
        super().__init__(act_type="selu", **common)


class GELU(_Rectifier):
    def __init__(self, **common: Any) -> None:
        super().__init__(act_type="gelu", **common)


class Swish(HybridBlock):
    _fields = ("_beta",)

    def __init__(self, beta: float, **common: Any) -> None:
        super().__init__(**common)
        self._beta = beta

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        x = self.sole(args)
        return (x * (self._beta * x).apply("sigmoid", name="fwd")).value
