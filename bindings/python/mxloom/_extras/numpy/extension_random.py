"""The random draws that NumPy lacks."""

from __future__ import annotations

from typing import Any

from mxloom._api.context import Context
from mxloom._extras.numpy.operators import Size, Tensor
from mxloom._extras.numpy.random import draw
from mxloom._support.calls import call

__all__ = ["bernoulli", "normal_n", "seed", "uniform_n"]


def seed(seed: int, ctx: Context | str = "all") -> None:
    """Seeds the generator, which all contexts share."""
    call("random.seed", seed)


def bernoulli(
    prob: Any = None,
    logit: Any = None,
    size: Size | None = None,
    dtype: Any = None,
    ctx: Context | None = None,
    out: Tensor = None,
) -> Tensor:
    """1 with a probability, which may be given as its logit, and else 0."""
    if (prob is None) == (logit is None):
        raise ValueError("give either prob or logit")
    parameter = {"logit": logit} if prob is None else {"prob": prob}
    return draw("_npi_bernoulli", parameter, size, dtype, ctx, out, is_logit=prob is None)


def uniform_n(
    low: Any = 0.0,
    high: Any = 1.0,
    batch_shape: Size | None = None,
    dtype: Any = None,
    ctx: Context | None = None,
) -> Tensor:
    """Uniform draws, whose shape is `batch_shape` followed by that of the parameters."""
    return draw("_npi_uniform_n", {"low": low, "high": high}, batch_shape, dtype, ctx)


def normal_n(
    loc: Any = 0.0,
    scale: Any = 1.0,
    batch_shape: Size | None = None,
    dtype: Any = None,
    ctx: Context | None = None,
) -> Tensor:
    """Normal draws, whose shape is `batch_shape` followed by that of the parameters."""
    return draw("_npi_normal_n", {"loc": loc, "scale": scale}, batch_shape, dtype, ctx)
