"""The small networks that the module machine trains, with gradients worked out by hand."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from mxloom_conformance.model.tensor import Array

FEATURES, HIDDEN, OUTPUTS = 3, 4, 2
NORM_EPSILON = 0.25
"""Far above the default, so that slices of one or two rows stay well conditioned."""
_NORM_MOMENTUM = 0.9


@dataclass(frozen=True)
class Pass:
    output: Array
    gradients: dict[str, Array]
    """By argument, `data` included. Empty for inference."""
    auxiliary: dict[str, Array]


@dataclass(frozen=True)
class Network:
    """A dense layer `hidden`, perhaps a BatchNorm `norm`, tanh, a dense layer `top` and a loss."""

    classifies: bool = True
    """The loss is SoftmaxOutput, or else LinearRegressionOutput."""
    normalizes: bool = False
    top_lr_mult: float = 1.0
    """The `__lr_mult__` attribute of `top_weight`."""

    @property
    def argument_shapes(self) -> dict[str, tuple[int, ...]]:
        middle = ("norm_gamma", "norm_beta") if self.normalizes else ("hidden_bias",)
        return {
            "hidden_weight": (HIDDEN, FEATURES),
            **dict.fromkeys(middle, (HIDDEN,)),
            "top_weight": (OUTPUTS, HIDDEN),
            "top_bias": (OUTPUTS,),
        }

    @property
    def auxiliary_names(self) -> tuple[str, ...]:
        return ("norm_moving_mean", "norm_moving_var") if self.normalizes else ()

    def label_shape(self, batch_size: int) -> tuple[int, ...]:
        return (batch_size,) if self.classifies else (batch_size, OUTPUTS)

    def run(self, values: Mapping[str, Array], data: Array, label: Array | None) -> Pass:
        """A training pass, or with no label an inference pass."""
        auxiliary = {name: values[name] for name in self.auxiliary_names}
        linear = data @ values["hidden_weight"].T
        if self.normalizes:
            centre, variance = auxiliary.values()
            if label is not None:
                centre, variance = linear.mean(axis=0), linear.var(axis=0)
                auxiliary = {
                    name: _NORM_MOMENTUM * moving + (1 - _NORM_MOMENTUM) * batch
                    for (name, moving), batch in zip(
                        auxiliary.items(), (centre, variance), strict=True
                    )
                }
            spread = np.sqrt(variance + NORM_EPSILON)
            standard = (linear - centre) / spread
            hidden = np.tanh(values["norm_gamma"] * standard + values["norm_beta"])
        else:
            hidden = np.tanh(linear + values["hidden_bias"])
        output = hidden @ values["top_weight"].T + values["top_bias"]
        if self.classifies:
            output = np.exp(output - output.max(axis=1, keepdims=True))
            output /= output.sum(axis=1, keepdims=True)
        if label is None:
            return Pass(output, {}, auxiliary)

        if self.classifies:
            at_top = output - np.eye(OUTPUTS)[label.astype(int)]
        else:
            at_top = (output - label) / OUTPUTS
        gradients = {"top_weight": at_top.T @ hidden, "top_bias": at_top.sum(axis=0)}
        at_linear = (at_top @ values["top_weight"]) * (1 - hidden**2)
        if self.normalizes:
            gradients["norm_gamma"] = (at_linear * standard).sum(axis=0)
            gradients["norm_beta"] = at_linear.sum(axis=0)
            centred = (
                at_linear - at_linear.mean(axis=0) - standard * (at_linear * standard).mean(axis=0)
            )
            at_linear = centred * values["norm_gamma"] / spread
        else:
            gradients["hidden_bias"] = at_linear.sum(axis=0)
        gradients["hidden_weight"] = at_linear.T @ data
        gradients["data"] = at_linear @ values["hidden_weight"]
        return Pass(output, gradients, auxiliary)
