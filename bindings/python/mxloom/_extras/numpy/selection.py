"""Functions that choose, order or count elements."""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import numpy as np

from mxloom._api.nd_ndarray import NDArray
from mxloom._extras.numpy import arrays, fallback, shapes
from mxloom._extras.numpy.operators import (
    Size,
    Tensor,
    apply,
    as_tensor,
    is_number,
    is_tensor,
    lengths,
    outputs,
    require_c_order,
)

__all__ = [
    "_internal", "argsort", "bincount", "diag_indices_from", "histogram", "may_share_memory",
    "shares_memory", "sort", "take", "unique", "unravel_index", "where",
]  # fmt: skip


def where(condition: Tensor, x: Any = None, y: Any = None) -> Any:
    """`x` where the condition holds and elsewhere `y`. Without those, where it holds."""
    if x is None and y is None:
        return arrays.nonzero(condition)
    if x is None or y is None:
        raise ValueError("give both x and y, or neither")
    if is_number(condition):
        return x if condition else y
    if is_number(x) and is_number(y):
        return apply("_npi_where_scalar2", condition, x=float(x), y=float(y))
    if is_number(x):
        return apply("_npi_where_lscalar", condition, y, scalar=float(x))
    if is_number(y):
        return apply("_npi_where_rscalar", condition, x, scalar=float(y))
    return apply("_npi_where", condition, x, y)


def take(
    a: Tensor, indices: Any, axis: int | None = None, mode: str = "raise", out: Tensor = None
) -> Tensor:
    """The slices at some positions of an axis; by default of the flattened array."""
    if mode not in ("raise", "wrap", "clip"):
        raise NotImplementedError(f"the mode is raise, wrap or clip, not {mode!r}")
    indices = indices if is_tensor(indices) else np.asarray(indices, np.int64)
    source = shapes.reshape(a, -1) if axis is None else a
    return apply("take", source, indices, axis=axis or 0, mode=mode, out=out)


def _require_no_fields(order: Any) -> None:
    if order is not None:
        raise NotImplementedError("arrays have no fields to order by")


def sort(a: Tensor, axis: int | None = -1, kind: str | None = None, order: Any = None) -> Tensor:
    """A copy in ascending order along an axis. The sort is always stable."""
    _require_no_fields(order)
    return apply("sort", a, axis=axis)


def argsort(a: Tensor, axis: int | None = -1, kind: str | None = None, order: Any = None) -> Tensor:
    """The positions that sort an axis, as int64. The sort is always stable."""
    _require_no_fields(order)
    return apply("argsort", a, axis=axis, dtype="int64")


def unique(
    ar: Tensor,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
) -> Any:
    """The distinct elements or slices in order, and what else is asked for."""
    wanted: dict[str, Any] = {"return_index": return_index, "return_inverse": return_inverse}
    found = outputs("_npi_unique", ar, return_counts=return_counts, axis=axis, **wanted)
    return tuple(found) if found[1:] else found[0]


def bincount(x: Tensor, weights: Tensor = None, minlength: int = 0) -> Tensor:
    """How often each integer from 0 occurs, or the sum of its weights."""
    given = () if weights is None else (weights,)
    return apply("_npi_bincount", x, *given, minlength=minlength, has_weights=bool(given))


def histogram(
    a: Tensor,
    bins: Any = 10,
    range: tuple[float, float] | None = None,
    normed: None = None,
    weights: Tensor = None,
    density: bool | None = None,
) -> Any:
    """The count in each bin, and the bins' edges."""
    if normed:
        raise NotImplementedError("normed is not supported; use density")
    if weights is None and not density and is_tensor(bins):
        return outputs("_histogram", a, bins)
    if weights is None and not density and is_number(bins) and range is not None:
        return outputs("_histogram", a, bin_cnt=bins, range=range)
    return fallback.computed(np.histogram, a, bins, range, weights=weights, density=density)


def unravel_index(indices: Tensor, shape: Size, order: str = "C") -> Any:
    """For each axis of a shape, the positions of some flat indices."""
    require_c_order(order)
    if is_number(indices):
        return np.unravel_index(indices, lengths(shape))
    return _rows(apply("_npi_unravel_index_fallback", indices, shape=lengths(shape)))


def diag_indices_from(arr: Tensor) -> Any:
    """For each axis, the positions of the main diagonal."""
    return _rows(apply("_npi_diag_indices_from", arr))


def _rows(stacked: Tensor) -> Any:
    return tuple(stacked) if isinstance(stacked, NDArray) else stacked


def shares_memory(a: Tensor, b: Tensor, max_work: int | None = None) -> Any:
    """Whether two arrays overlap in memory."""
    answer = apply("_npi_share_memory", a, b)
    return bool(answer) if isinstance(answer, NDArray) else answer


may_share_memory = shares_memory


def _assign_number(data: Tensor, mask: Tensor, value: float, **settings: Any) -> Tensor:
    return apply("_npi_boolean_mask_assign_scalar", data, mask, value=value, **settings)


def _assign_values(data: Tensor, mask: Tensor, value: Tensor, **settings: Any) -> Tensor:
    return apply("_npi_boolean_mask_assign_tensor", data, mask, as_tensor(value), **settings)


# A symbol has no item assignment, so hybrid blocks use these.
_internal = SimpleNamespace(
    boolean_mask_assign_scalar=_assign_number, boolean_mask_assign_tensor=_assign_values
)
