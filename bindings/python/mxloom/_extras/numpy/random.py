"""Random draws. A distribution's parameters are numbers, or arrays that broadcast."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from mxloom._api.context import Context
from mxloom._api.nd_ndarray import NDArray
from mxloom._extras.numpy import elementwise
from mxloom._extras.numpy.operators import (
    Size,
    Tensor,
    apply,
    dtype_name,
    is_number,
    is_tensor,
    lengths,
    written,
)

__all__ = [
    "beta", "chisquare", "choice", "exponential", "gamma", "gumbel", "logistic", "lognormal",
    "multinomial", "multivariate_normal", "normal", "pareto", "power", "rand", "randint", "randn",
    "rayleigh", "shuffle", "uniform", "weibull",
]  # fmt: skip


def draw(
    operator: str,
    parameters: Mapping[str, Any],
    size: Size | None,
    dtype: Any = None,
    ctx: Context | None = None,
    out: Tensor = None,
    **more: Any,
) -> Tensor:
    numbers = {name: float(value) for name, value in parameters.items() if is_number(value)}
    inputs = [value for name, value in parameters.items() if name not in numbers]
    if isinstance(out, NDArray):
        size, dtype = out.shape if size is None else size, out.dtype if dtype is None else dtype
    settings = {"size": lengths(size), "dtype": dtype_name(dtype, "float32"), **numbers, **more}
    return apply(operator, *inputs, ctx=ctx, out=out, **settings)


def uniform(
    low: Any = 0.0,
    high: Any = 1.0,
    size: Size | None = None,
    dtype: Any = None,
    ctx: Context | None = None,
    out: Tensor = None,
) -> Tensor:
    """Uniform draws from `low` up to but excluding `high`."""
    return draw("_npi_uniform", {"low": low, "high": high}, size, dtype, ctx, out)


def normal(
    loc: Any = 0.0,
    scale: Any = 1.0,
    size: Size | None = None,
    dtype: Any = None,
    ctx: Context | None = None,
    out: Tensor = None,
) -> Tensor:
    """Normal draws, with gradients for the parameters."""
    return draw("_npi_normal", {"loc": loc, "scale": scale}, size, dtype, ctx, out)


def logistic(
    loc: Any = 0.0,
    scale: Any = 1.0,
    size: Size | None = None,
    ctx: Context | None = None,
    out: Tensor = None,
) -> Tensor:
    """Logistic draws, with gradients for the parameters."""
    return draw("_npi_logistic", {"loc": loc, "scale": scale}, size, None, ctx, out)


def gumbel(
    loc: Any = 0.0,
    scale: Any = 1.0,
    size: Size | None = None,
    ctx: Context | None = None,
    out: Tensor = None,
) -> Tensor:
    """Gumbel draws, with gradients for the parameters."""
    return draw("_npi_gumbel", {"loc": loc, "scale": scale}, size, None, ctx, out)


def exponential(
    scale: Any = 1.0, size: Size | None = None, ctx: Context | None = None, out: Tensor = None
) -> Tensor:
    """Exponential draws, with a gradient for the scale."""
    return draw("_npi_exponential", {"scale": scale}, size, None, ctx, out)


def rayleigh(
    scale: Any = 1.0, size: Size | None = None, ctx: Context | None = None, out: Tensor = None
) -> Tensor:
    """Rayleigh draws, with a gradient for the scale."""
    return draw("_npi_rayleigh", {"scale": scale}, size, None, ctx, out)


def weibull(
    a: Any, size: Size | None = None, ctx: Context | None = None, out: Tensor = None
) -> Tensor:
    """Weibull draws, with a gradient for `a`."""
    return draw("_npi_weibull", {"a": a}, size, None, ctx, out)


def pareto(
    a: Any, size: Size | None = None, ctx: Context | None = None, out: Tensor = None
) -> Tensor:
    """Draws from the Lomax distribution, with a gradient for `a`."""
    return draw("_npi_pareto", {"a": a}, size, None, ctx, out)


def power(
    a: Any, size: Size | None = None, ctx: Context | None = None, out: Tensor = None
) -> Tensor:
    """Draws between 0 and 1 whose density is a power of degree `a - 1`."""
    return draw("_npi_powerd", {"a": a}, size, None, ctx, out)


def gamma(
    shape: Any,
    scale: Any = 1.0,
    size: Size | None = None,
    dtype: Any = None,
    ctx: Context | None = None,
    out: Tensor = None,
) -> Tensor:
    """Gamma draws."""
    return draw("_npi_gamma", {"shape": shape, "scale": scale}, size, dtype, ctx, out)


def rand(*size: int, **kwargs: Any) -> Tensor:
    """Uniform draws from 0 up to but excluding 1."""
    return uniform(size=size, **kwargs)


def randn(*size: int, **kwargs: Any) -> Tensor:
    """Standard normal draws."""
    return normal(size=size, **kwargs)


def randint(
    low: int,
    high: int | None = None,
    size: Size | None = None,
    dtype: Any = None,
    ctx: Context | None = None,
    out: Tensor = None,
) -> Tensor:
    """Integers from `low` up to but excluding `high`, or from 0 up to `low`; by default int64."""
    low, high = (0, low) if high is None else (low, high)
    settings = {"shape": lengths(size) or (), "dtype": dtype_name(dtype, "int64")}
    return apply("_random_randint", low=int(low), high=int(high), ctx=ctx, out=out, **settings)


def lognormal(
    mean: Any = 0.0,
    sigma: Any = 1.0,
    size: Size | None = None,
    dtype: Any = None,
    ctx: Context | None = None,
    out: Tensor = None,
) -> Tensor:
    """Draws whose logarithm is normal."""
    return elementwise.exp(normal(mean, sigma, size, dtype, ctx), out)


def chisquare(
    df: Any, size: Size | None = None, dtype: Any = None, ctx: Context | None = None
) -> Tensor:
    """Chi-squared draws."""
    return gamma(df / 2, 2.0, size, dtype, ctx)


def beta(
    a: Any, b: Any, size: Size | None = None, dtype: Any = None, ctx: Context | None = None
) -> Tensor:
    """Beta draws."""
    if size is None and (is_tensor(a) or is_tensor(b)):
        a, b = a + 0 * b, b + 0 * a  # Each pair of parameters needs its own two draws.
    first, second = (gamma(shape, 1.0, size, "float64", ctx) for shape in (a, b))
    return (first / (first + second)).astype(dtype_name(dtype, "float32"))


def multinomial(n: int, pvals: Any, size: Size | None = None) -> Tensor:
    """How often each outcome occurs in `n` trials, as int64."""
    if is_tensor(pvals):
        return apply("_npi_multinomial", pvals, n=n, size=lengths(size))
    chances = np.asarray(pvals, float).tolist()
    return apply("_npi_multinomial", n=n, pvals=chances, size=lengths(size))


def multivariate_normal(
    mean: Tensor, cov: Tensor, size: Size | None = None, check_valid: None = None, tol: None = None
) -> Tensor:
    """Normal vectors, `size` of them for each mean and positive definite covariance."""
    if check_valid is not None or tol is not None:
        raise NotImplementedError("a covariance is always checked, with no tolerance")
    return apply("_npi_mvn_fallback", mean, cov, size=lengths(size))


def choice(
    a: Any,
    size: Size | None = None,
    replace: bool = True,
    p: Tensor = None,
    ctx: Context | None = None,
    out: Tensor = None,
) -> Tensor:
    """Random integers below `a`, or random slices of it, with the probabilities `p`."""
    weights = () if p is None else (p,)
    settings = {"size": lengths(size), "replace": replace, "weighted": bool(weights)}
    if is_number(a):
        return apply("_npi_choice", *weights, a=a, ctx=ctx, out=out, **settings)
    return apply("take", a, apply("_npi_choice", a, *weights, **settings), out=out)


def shuffle(x: Tensor) -> None:
    """Permutes the first axis of an array in place."""
    if not isinstance(x, NDArray):
        raise TypeError(f"only an array can be shuffled in place, not a {type(x).__name__}")
    written(apply("_shuffle", x), x)
