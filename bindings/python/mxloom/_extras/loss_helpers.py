"""The helpers of `mxnet.gluon.loss` that a program's own losses import."""

from __future__ import annotations

from numbers import Real
from typing import Any

__all__ = ["_apply_weighting", "_reshape_like"]


def _apply_weighting(F: Any, loss: Any, weight: Any = None, sample_weight: Any = None) -> Any:
    """The loss, times the samples' weights and times one number."""
    if weight is not None and not isinstance(weight, Real):
        raise AssertionError(f"the weight of a loss is a number, not a {type(weight).__name__}")
    if sample_weight is not None:
        loss = F.broadcast_mul(loss, sample_weight)
    return loss if weight is None else loss * weight


def _reshape_like(F: Any, x: Any, y: Any) -> Any:
    return F.reshape_like(x, y)
