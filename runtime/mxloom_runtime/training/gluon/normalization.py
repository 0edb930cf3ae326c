"""Layers that normalize, and then scale and shift."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mxloom_runtime.training.gluon.layers import Layer
from mxloom_runtime.training.gluon.parameter import Parameter
from mxloom_runtime.training.gluon.terms import Term


class BatchNorm(Layer):
    operator = "BatchNorm"

    def __init__(
        self,
        epsilon: float,
        center: bool,
        scale: bool,
        beta_initializer: Any,
        gamma_initializer: Any,
        running_mean_initializer: Any,
        running_variance_initializer: Any,
        in_channels: int,
        **settings: Any,
    ) -> None:
        super().__init__(eps=epsilon, fix_gamma=not scale, **settings)

        def declare(name: str, init: Any, trained: bool) -> Parameter:
            return self._declare(name, shape=(in_channels,), init=init, differentiable=trained)

        self.gamma = declare("gamma", gamma_initializer, scale)
        self.beta = declare("beta", beta_initializer, center)
        self.running_mean = declare("running_mean", running_mean_initializer, False)
        self.running_var = declare("running_var", running_variance_initializer, False)

    def cast(self, dtype: str) -> None:
        # Statistics in float16 would be too coarse.
        super().cast("float32" if dtype == "float16" else dtype)


class BatchNormReLU(BatchNorm):
    def _applied(self, x: Term, own: Sequence[Term]) -> Term:
        return super()._applied(x, own).apply("relu")


class _SampleNorm(Layer):
    """Takes its statistics from each sample alone."""

    def __init__(
        self,
        epsilon: float,
        center: bool,
        scale: bool,
        beta_initializer: Any,
        gamma_initializer: Any,
        in_channels: int,
        **settings: Any,
    ) -> None:
        super().__init__(eps=epsilon, **settings)

        def declare(name: str, init: Any, trained: bool) -> Parameter:
            request = "write" if trained else "null"
            return self._declare(name, shape=(in_channels,), init=init, grad_req=request)

        self.gamma = declare("gamma", gamma_initializer, scale)
        self.beta = declare("beta", beta_initializer, center)


class InstanceNorm(_SampleNorm):
    operator = "InstanceNorm"

    def _applied(self, x: Term, own: Sequence[Term]) -> Term:
        if self.settings["axis"] == 1:
            return super()._applied(x, own)
        swap = {"dim1": 1, "dim2": self.settings["axis"]}
        return super()._applied(x.apply("SwapAxis", **swap), own).apply("SwapAxis", **swap)


class LayerNorm(_SampleNorm):
    operator, node_name = "LayerNorm", None


class GroupNorm(_SampleNorm):
    operator, node_name = "GroupNorm", None

    def __init__(self, num_groups: int, **settings: Any) -> None:
        super().__init__(num_groups=num_groups, in_channels=num_groups, **settings)
