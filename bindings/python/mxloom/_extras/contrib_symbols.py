"""The functions of `sym.contrib` that are a few calls of operators."""

from __future__ import annotations

from typing import Any

from mxloom._api.sym_symbol import Symbol
from mxloom._extras.by_name import on_symbols
from mxloom._extras.candidates import log_uniform
from mxloom._support import adapters

__all__ = ["adamw_update", "mp_adamw_update", "rand_zipfian"]


def rand_zipfian(true_classes: Symbol, num_sampled: int, range_max: int) -> Any:
    """Log-uniform draws of classes, and the expected counts of the true and the drawn ones."""
    return log_uniform(adapters.frontend("sym"), true_classes, num_sampled, range_max)


def _scale(value: Symbol | float) -> Any:
    return value if isinstance(value, Symbol) else adapters.frontend("sym").full(1, value)


def adamw_update(
    weight: Symbol,
    grad: Symbol,
    mean: Symbol,
    var: Symbol,
    rescale_grad: Symbol | float,
    lr: float,
    eta: float,
    **kwargs: Any,
) -> Any:
    """A step of Adam with decoupled weight decay."""
    inputs = (weight, grad, mean, var, _scale(rescale_grad))
    return on_symbols("_adamw_update", *inputs, lr=lr, eta=eta, **kwargs)


def mp_adamw_update(
    weight: Symbol,
    grad: Symbol,
    mean: Symbol,
    var: Symbol,
    weight32: Symbol,
    rescale_grad: Symbol | float,
    lr: float,
    eta: float,
    **kwargs: Any,
) -> Any:
    """`adamw_update` with a float32 master copy of the weight."""
    inputs = (weight, grad, mean, var, weight32, _scale(rescale_grad))
    return on_symbols("_mp_adamw_update", *inputs, lr=lr, eta=eta, **kwargs)
