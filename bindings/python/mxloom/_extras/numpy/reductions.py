"""Functions that reduce or accumulate along axes."""

from __future__ import annotations

from typing import Any

from mxloom._extras.numpy.operators import (
    Axes,
    Tensor,
    apply,
    as_tensor,
    dtype_name,
    is_number,
    lengths,
    outputs,
    written,
)

__all__ = [
    "all", "amax", "amin", "any", "argmax", "argmin", "average", "cumsum", "diff", "ediff1d", "max",
    "mean", "min", "percentile", "prod", "product", "quantile", "sometrue", "std", "sum", "trace",
    "var",
]  # fmt: skip


def _reduce(
    operator: str, a: Tensor, axis: Axes, out: Tensor, keepdims: bool, **more: Any
) -> Tensor:
    return apply(operator, a, axis=lengths(axis), keepdims=bool(keepdims), out=out, **more)


def sum(
    a: Tensor, axis: Axes = None, dtype: Any = None, out: Tensor = None, keepdims: bool = False
) -> Tensor:
    """The sum over some axes; by default over all."""
    return _reduce("_np_sum", a, axis, out, keepdims, dtype=dtype_name(dtype))


def prod(
    a: Tensor, axis: Axes = None, dtype: Any = None, out: Tensor = None, keepdims: bool = False
) -> Tensor:
    """The product over some axes."""
    return _reduce("_np_prod", a, axis, out, keepdims, dtype=dtype_name(dtype))


def mean(
    a: Tensor, axis: Axes = None, dtype: Any = None, out: Tensor = None, keepdims: bool = False
) -> Tensor:
    """The mean over some axes."""
    return _reduce("_npi_mean", a, axis, out, keepdims, dtype=dtype_name(dtype))


def var(
    a: Tensor,
    axis: Axes = None,
    dtype: Any = None,
    out: Tensor = None,
    ddof: int = 0,
    keepdims: bool = False,
) -> Tensor:
    """The variance over some axes."""
    return _reduce("_npi_var", a, axis, out, keepdims, dtype=dtype_name(dtype), ddof=ddof)


def std(
    a: Tensor,
    axis: Axes = None,
    dtype: Any = None,
    out: Tensor = None,
    ddof: int = 0,
    keepdims: bool = False,
) -> Tensor:
    """The standard deviation over some axes."""
    return _reduce("_npi_std", a, axis, out, keepdims, dtype=dtype_name(dtype), ddof=ddof)


def max(a: Tensor, axis: Axes = None, out: Tensor = None, keepdims: bool = False) -> Tensor:
    """The largest element over some axes."""
    return _reduce("_np_max", a, axis, out, keepdims)


def min(a: Tensor, axis: Axes = None, out: Tensor = None, keepdims: bool = False) -> Tensor:
    """The smallest element over some axes."""
    return _reduce("_np_min", a, axis, out, keepdims)


def all(a: Tensor, axis: Axes = None, out: Tensor = None, keepdims: bool = False) -> Tensor:
    """Whether no element over some axes is zero."""
    return _reduce("_np_all", a, axis, out, keepdims)


def any(a: Tensor, axis: Axes = None, out: Tensor = None, keepdims: bool = False) -> Tensor:
    """Whether an element over some axes is not zero."""
    return _reduce("_np_any", a, axis, out, keepdims)


product, amax, amin, sometrue = prod, max, min, any


def argmax(
    a: Tensor, axis: int | None = None, out: Tensor = None, keepdims: bool = False
) -> Tensor:
    """The position of the first largest element, as int64."""
    return apply("_npi_argmax", a, axis=axis, keepdims=keepdims, out=out)


def argmin(
    a: Tensor, axis: int | None = None, out: Tensor = None, keepdims: bool = False
) -> Tensor:
    """The position of the first smallest element, as int64."""
    return apply("_npi_argmin", a, axis=axis, keepdims=keepdims, out=out)


def average(
    a: Tensor, axis: Axes = None, weights: Tensor = None, returned: bool = False, out: Tensor = None
) -> Any:
    """The weighted mean, and with `returned` the sum of the weights too."""
    given = () if weights is None else (weights,)
    settings = {"axis": lengths(axis), "returned": returned, "weighted": bool(given)}
    result, *total = outputs("_npi_average", a, *given, **settings)
    return (written(result, out), *total) if returned else written(result, out)


def percentile(
    a: Tensor,
    q: Any,
    axis: Axes = None,
    out: Tensor = None,
    overwrite_input: bool | None = None,
    interpolation: str = "linear",
    keepdims: bool = False,
) -> Tensor:
    """The percentiles `q`, from 0 to 100, over some axes. It has no gradient."""
    given, scalar = ((), q) if is_number(q) else ((q,), None)
    settings = {"axis": lengths(axis), "interpolation": interpolation, "keepdims": keepdims}
    return apply("_npi_percentile", a, *given, q_scalar=scalar, out=out, **settings)


def quantile(
    a: Tensor,
    q: Any,
    axis: Axes = None,
    out: Tensor = None,
    overwrite_input: bool | None = None,
    interpolation: str = "linear",
    keepdims: bool = False,
) -> Tensor:
    """The quantiles `q`, from 0 to 1, over some axes. It has no gradient."""
    percents = (q if is_number(q) else as_tensor(q, a)) * 100
    return percentile(a, percents, axis, out, overwrite_input, interpolation, keepdims)


def cumsum(a: Tensor, axis: int | None = None, dtype: Any = None, out: Tensor = None) -> Tensor:
    """The running sum along an axis; by default in the flattened array."""
    return apply("_np_cumsum", a, axis=axis, dtype=dtype_name(dtype), out=out)


def trace(a: Tensor, offset: int = 0, axis1: int = 0, axis2: int = 1, out: Tensor = None) -> Tensor:
    """The sum of a diagonal."""
    return apply("_np_trace", a, offset=offset, axis1=axis1, axis2=axis2, out=out)


def diff(
    a: Tensor, n: int = 1, axis: int = -1, prepend: Tensor = None, append: Tensor = None
) -> Tensor:
    """The differences of neighbours along an axis, taken `n` times."""
    if prepend is not None or append is not None:
        raise NotImplementedError("diff takes neither prepend nor append; use concatenate")
    return apply("_npi_diff", a, n=n, axis=axis)


def ediff1d(ary: Tensor, to_end: Any = None, to_begin: Any = None) -> Tensor:
    """The differences of neighbours in the flattened array, with other values around them."""
    inputs, settings = [ary], {}
    for side, value in (("to_begin", to_begin), ("to_end", to_end)):
        if value is None or is_number(value):
            settings[f"{side}_scalar"] = value
        else:
            settings[f"{side}_arr_given"] = True
            inputs.append(value)
    return apply("_npi_ediff1d", *inputs, **settings)
