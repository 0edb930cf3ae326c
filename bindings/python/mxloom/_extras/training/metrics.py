"""Helpers for a program's own metrics."""

from __future__ import annotations

from typing import Any

from mxloom import nd as ndarray
from mxloom._api.metric import EvalMetric
from mxloom._extras.training.registries import get_alias_func

__all__ = ["alias", "check_label_shapes", "ndarray"]

alias = get_alias_func(EvalMetric, "metric")


def check_label_shapes(
    labels: Any, preds: Any, wrap: bool = False, shape: bool = False
) -> tuple[Any, Any]:
    """Refuses different lengths, or shapes. `wrap` puts a lone array into a list."""
    ours, theirs = (each.shape if shape else len(each) for each in (labels, preds))
    if ours != theirs:
        raise ValueError(f"the labels' size is {ours}, but that of the predictions is {theirs}")
    if wrap:
        labels, preds = ([each] if hasattr(each, "asnumpy") else each for each in (labels, preds))
    return labels, preds
