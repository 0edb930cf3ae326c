"""Layers that normalize, and then scale and shift."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from mxloom_runtime.backends.cuda.discovery import num_gpus
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.training.gluon import fields
from mxloom_runtime.training.gluon.fields import parameter
from mxloom_runtime.training.gluon.layers import Layer, lengths
from mxloom_runtime.training.gluon.terms import Term


class _Norm(Layer):
    gamma, beta = parameter("gamma"), parameter("beta")
    _fields: ClassVar[tuple[str, ...]] = ("_kwargs", "_epsilon")
    _axis, _epsilon = fields.setting("axis"), fields.setting("eps")
    _center, _scale = fields.setting("center"), fields.setting("scale")

    def _summary(self) -> str:
        return ", ".join(f"{key}={value!r}" for key, value in self._shown().items())

    def _shown(self) -> dict[str, Any]:
        return {**self.settings, "in_channels": lengths(self.gamma, 1)[0] or None}


class BatchNorm(_Norm):
    operator = "BatchNorm"
    running_mean, running_var = parameter("running_mean"), parameter("running_var")

    def __init__(
        self,
        axis: int,
        momentum: float,
        epsilon: float,
        center: bool,
        scale: bool,
        beta_initializer: Any,
        gamma_initializer: Any,
        running_mean_initializer: Any,
        running_variance_initializer: Any,
        in_channels: int,
        **rest: Any,
    ) -> None:
        super().__init__(axis=axis, eps=epsilon, momentum=momentum, fix_gamma=not scale, **rest)
        for name, init, trained in (
            ("gamma", gamma_initializer, scale),
            ("beta", beta_initializer, center),
            ("running_mean", running_mean_initializer, False),
            ("running_var", running_variance_initializer, False),
        ):
            self._declare(name, shape=(in_channels,), init=init, differentiable=trained)

    def cast(self, dtype: str) -> None:
        # Statistics in float16 would be too coarse.
        super().cast("float32" if dtype == "float16" else dtype)


class BatchNormReLU(BatchNorm):
    def _applied(self, x: Term, own: Sequence[Term]) -> Term:
        return super()._applied(x, own).apply("relu")


class SyncBatchNorm(BatchNorm):
    operator = "_contrib_SyncBatchNorm"

    def __init__(self, num_devices: int | None, **rest: Any) -> None:
        super().__init__(**rest)
        if self.settings.pop("axis") != 1:
            raise BadValueError("SyncBatchNorm normalizes only the axis after the batch")
        self.settings |= {"ndev": num_devices or num_gpus() or 1, "key": self.prefix}


class _SampleNorm(_Norm):
    """Takes its statistics from each sample alone."""

    _fields: ClassVar[tuple[str, ...]] = ("_center", "_scale")

    def __init__(
        self,
        epsilon: float,
        beta_initializer: Any,
        gamma_initializer: Any,
        in_channels: int,
        **settings: Any,
    ) -> None:
        super().__init__(eps=epsilon, **settings)
        for name, init, trained in (
            ("gamma", gamma_initializer, self._scale),
            ("beta", beta_initializer, self._center),
        ):
            request = "write" if trained else "null"
            self._declare(name, shape=(in_channels,), init=init, grad_req=request)

    def _shown(self) -> dict[str, Any]:
        return {**self.settings, "in_channels": lengths(self.gamma, 1)[0]}


class InstanceNorm(_SampleNorm):
    operator = "InstanceNorm"
    _fields = ("_axis",)

    def _applied(self, x: Term, own: Sequence[Term]) -> Term:
        if self._axis == 1:
            return super()._applied(x, own)
        swap = {"dim1": 1, "dim2": self._axis}
        return super()._applied(x.apply("SwapAxis", **swap), own).apply("SwapAxis", **swap)


class LayerNorm(_SampleNorm):
    operator, node_name = "LayerNorm", None
    _fields = ("_axis",)


class GroupNorm(_SampleNorm):
    operator, node_name = "GroupNorm", None
    _fields = ("_num_groups",)
    _num_groups = fields.setting("num_groups")

    def __init__(self, num_groups: int, **settings: Any) -> None:
        super().__init__(num_groups=num_groups, in_channels=num_groups, **settings)

    def _shown(self) -> dict[str, Any]:
        return self.settings
