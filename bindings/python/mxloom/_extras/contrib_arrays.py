"""The functions of `nd.contrib` that are a few calls of operators."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from mxloom._api.nd_ndarray import NDArray, full
from mxloom._extras.by_name import on_arrays
from mxloom._extras.candidates import log_uniform
from mxloom._support import adapters

__all__ = [
    "adamw_update",
    "isfinite",
    "isinf",
    "isnan",
    "mp_adamw_update",
    "multi_adamw_update",
    "multi_lamb_update",
    "multi_mp_adamw_update",
    "multi_mp_lamb_update",
    "rand_zipfian",
]

Arrays = Sequence[NDArray]


def isinf(data: NDArray) -> Any:
    """1 where an element is infinite, and else 0."""
    return abs(data) == math.inf


def isnan(data: NDArray) -> Any:
    """1 where an element is NaN, and else 0."""
    return data != data


def isfinite(data: NDArray) -> Any:
    """1 where an element is neither infinite nor NaN, and else 0."""
    return abs(data) < math.inf if np.dtype(data.dtype).kind == "f" else data.ones_like()


def rand_zipfian(true_classes: NDArray, num_sampled: int, range_max: int, ctx: Any = None) -> Any:
    """Log-uniform draws of classes, and the expected counts of the true and the drawn ones."""
    with ctx or true_classes.context:
        moved = true_classes.as_in_context(ctx or true_classes.context)
        return log_uniform(adapters.frontend("nd"), moved, num_sampled, range_max)


def _scale(rescale_grad: NDArray | float, weight: NDArray) -> NDArray:
    if isinstance(rescale_grad, NDArray):
        return rescale_grad.as_in_context(weight.context)
    return full(1, rescale_grad, weight.context)


def adamw_update(
    weight: NDArray,
    grad: NDArray,
    mean: NDArray,
    var: NDArray,
    rescale_grad: NDArray | float,
    lr: float,
    eta: float,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-8,
    wd: float = 0,
    clip_gradient: float = -1,
    out: NDArray | None = None,
    name: str | None = None,
) -> Any:
    """A step of Adam with decoupled weight decay. A scale that is 0 or not finite skips it."""
    inputs = (weight, grad, mean, var, _scale(rescale_grad, weight))
    return on_arrays(
        "_adamw_update", *inputs, lr, beta1, beta2, epsilon, wd, eta, clip_gradient, out=out
    )


def mp_adamw_update(
    weight: NDArray,
    grad: NDArray,
    mean: NDArray,
    var: NDArray,
    weight32: NDArray,
    rescale_grad: NDArray | float,
    lr: float,
    eta: float,
    beta1: float = 0.9,
    beta2: float = 0.999,
    epsilon: float = 1e-8,
    wd: float = 0,
    clip_gradient: float = -1,
    out: NDArray | None = None,
    name: str | None = None,
) -> Any:
    """`adamw_update` with a float32 master copy of the weight."""
    inputs = (weight, grad, mean, var, weight32, _scale(rescale_grad, weight))
    return on_arrays(
        "_mp_adamw_update", *inputs, lr, beta1, beta2, epsilon, wd, eta, clip_gradient, out=out
    )


def _in_turn(*lists: Arrays) -> list[NDArray]:
    return list(chain.from_iterable(zip(*lists, strict=True)))


def multi_adamw_update(
    weights: Arrays,
    grads: Arrays,
    mean: Arrays,
    var: Arrays,
    rescale_grad: NDArray | float,
    lrs: Sequence[float],
    wds: Sequence[float],
    etas: Sequence[float],
    out: Arrays | None = None,
    name: str | None = None,
    size: int = 0,
    **kwargs: Any,
) -> Any:
    """`adamw_update` for several weights."""
    inputs = (*_in_turn(weights, grads, mean, var), _scale(rescale_grad, weights[0]))
    kwargs |= {"lrs": lrs, "wds": wds, "etas": etas, "num_weights": size or len(weights)}
    return on_arrays("_multi_adamw_update", *inputs, out=out, **kwargs)


def multi_mp_adamw_update(
    weights: Arrays,
    grads: Arrays,
    mean: Arrays,
    var: Arrays,
    weights32: Arrays,
    rescale_grad: NDArray | float,
    lrs: Sequence[float],
    wds: Sequence[float],
    etas: Sequence[float],
    out: Arrays | None = None,
    name: str | None = None,
    size: int = 0,
    **kwargs: Any,
) -> Any:
    """`mp_adamw_update` for several weights."""
    inputs = (*_in_turn(weights, grads, mean, var, weights32), _scale(rescale_grad, weights[0]))
    kwargs |= {"lrs": lrs, "wds": wds, "etas": etas, "num_weights": size or len(weights)}
    return on_arrays("_multi_mp_adamw_update", *inputs, out=out, **kwargs)


def multi_lamb_update(
    weights: Arrays,
    grads: Arrays,
    mean: Arrays,
    var: Arrays,
    step_count: Sequence[int],
    lrs: Sequence[float],
    wds: Sequence[float],
    out: Arrays | None = None,
    num_tensors: int = 0,
    **kwargs: Any,
) -> Any:
    """A step of LAMB for several weights."""
    kwargs |= {"learning_rates": lrs, "wds": wds, "num_tensors": num_tensors or len(weights)}
    inputs = _in_turn(weights, grads, mean, var)
    return on_arrays("_multi_lamb_update", *inputs, step_count=step_count, out=out, **kwargs)


def multi_mp_lamb_update(
    weights: Arrays,
    grads: Arrays,
    mean: Arrays,
    var: Arrays,
    weights32: Arrays,
    step_count: Sequence[int],
    lrs: Sequence[float],
    wds: Sequence[float],
    out: Arrays | None = None,
    num_tensors: int = 0,
    **kwargs: Any,
) -> Any:
    """`multi_lamb_update` with a float32 master copy of each weight."""
    kwargs |= {"learning_rates": lrs, "wds": wds, "num_tensors": num_tensors or len(weights)}
    inputs = _in_turn(weights, grads, mean, var, weights32)
    return on_arrays("_multi_mp_lamb_update", *inputs, step_count=step_count, out=out, **kwargs)
