"""The functions that NumPy itself computes, on copies of the arrays and without gradients."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from mxloom._api.nd_ndarray import NDArray
from mxloom._api.sym_symbol import Symbol
from mxloom._extras.numpy.operators import array, written
from mxloom._support.calls import call

__all__ = [
    "allclose", "alltrue", "apply_along_axis", "apply_over_axes", "argpartition", "argwhere",
    "array_equal", "array_equiv", "choose", "compress", "corrcoef", "correlate", "count_nonzero",
    "cov", "digitize", "divmod", "extract", "flatnonzero", "float_power", "frexp", "heaviside",
    "histogram2d", "histogram_bin_edges", "histogramdd", "i0", "in1d", "interp", "intersect1d",
    "isclose", "isin", "ix_", "lexsort", "min_scalar_type", "modf", "msort", "nanargmax",
    "nanargmin", "nancumprod", "nancumsum", "nanmax", "nanmedian", "nanmin", "nanpercentile",
    "nanprod", "nanquantile", "ndim", "packbits", "partition", "piecewise", "poly", "polyadd",
    "polydiv", "polyfit", "polyint", "polymul", "polysub", "positive", "promote_types", "ptp",
    "real", "result_type", "rollaxis", "roots", "searchsorted", "select", "setdiff1d", "setxor1d",
    "signbit", "size", "spacing", "take_along_axis", "trapz", "tril_indices_from", "trim_zeros",
    "triu_indices_from", "union1d", "unpackbits", "unwrap", "vander",
]  # fmt: skip


def _mapped(value: Any, convert: Callable[[Any], Any]) -> Any:
    if not isinstance(value, list | tuple):
        return convert(value)
    items = [_mapped(item, convert) for item in value]
    return items if isinstance(value, list) else tuple(items)


def computed(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """The arrays in its result are on the context of the first among its arguments."""
    sources: list[NDArray] = []
    out = kwargs.pop("out") if isinstance(kwargs.get("out"), NDArray) else None

    def to_numpy(value: Any) -> Any:
        if isinstance(value, Symbol):
            raise TypeError(f"NumPy computes {function.__name__}, so it cannot be in a graph")
        if isinstance(value, NDArray):
            sources.append(value)
            return value.asnumpy()
        return value

    def from_numpy(value: Any) -> Any:
        is_array = isinstance(value, np.ndarray)
        has_floats = (is_array or isinstance(value, np.generic)) and value.dtype.kind == "f"
        if has_floats and sources and call("autograd.is_recording"):
            cause = f"NumPy computes {function.__name__}, so it has no gradient"
            raise ValueError(f"{cause}; call it under autograd.pause")
        if is_array and value.dtype.kind in "biuf":
            return array(value, ctx=sources[0].ctx if sources else None)
        return value

    named = {name: _mapped(value, to_numpy) for name, value in kwargs.items()}
    return written(_mapped(function(*_mapped(args, to_numpy), **named), from_numpy), out)


def by_numpy(function: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(function, ("__name__", "__doc__"), ())
    def converting(*args: Any, **kwargs: Any) -> Any:
        return computed(function, *args, **kwargs)

    return converting


allclose = by_numpy(np.allclose)
apply_along_axis = by_numpy(np.apply_along_axis)
apply_over_axes = by_numpy(np.apply_over_axes)
argpartition = by_numpy(np.argpartition)
argwhere = by_numpy(np.argwhere)
array_equal = by_numpy(np.array_equal)
array_equiv = by_numpy(np.array_equiv)
choose = by_numpy(np.choose)
compress = by_numpy(np.compress)
corrcoef = by_numpy(np.corrcoef)
correlate = by_numpy(np.correlate)
count_nonzero = by_numpy(np.count_nonzero)
cov = by_numpy(np.cov)
digitize = by_numpy(np.digitize)
divmod = by_numpy(np.divmod)
extract = by_numpy(np.extract)
flatnonzero = by_numpy(np.flatnonzero)
float_power = by_numpy(np.float_power)
frexp = by_numpy(np.frexp)
heaviside = by_numpy(np.heaviside)
histogram2d = by_numpy(np.histogram2d)
histogram_bin_edges = by_numpy(np.histogram_bin_edges)
histogramdd = by_numpy(np.histogramdd)
i0 = by_numpy(np.i0)
interp = by_numpy(np.interp)
intersect1d = by_numpy(np.intersect1d)
isclose = by_numpy(np.isclose)
isin = by_numpy(np.isin)
ix_ = by_numpy(np.ix_)
lexsort = by_numpy(np.lexsort)
min_scalar_type = by_numpy(np.min_scalar_type)
modf = by_numpy(np.modf)
nanargmax = by_numpy(np.nanargmax)
nanargmin = by_numpy(np.nanargmin)
nancumprod = by_numpy(np.nancumprod)
nancumsum = by_numpy(np.nancumsum)
nanmax = by_numpy(np.nanmax)
nanmedian = by_numpy(np.nanmedian)
nanmin = by_numpy(np.nanmin)
nanpercentile = by_numpy(np.nanpercentile)
nanprod = by_numpy(np.nanprod)
nanquantile = by_numpy(np.nanquantile)
ndim = by_numpy(np.ndim)
packbits = by_numpy(np.packbits)
partition = by_numpy(np.partition)
piecewise = by_numpy(np.piecewise)
poly = by_numpy(np.poly)
polyadd = by_numpy(np.polyadd)
polydiv = by_numpy(np.polydiv)
polyfit = by_numpy(np.polyfit)
polyint = by_numpy(np.polyint)
polymul = by_numpy(np.polymul)
polysub = by_numpy(np.polysub)
positive = by_numpy(np.positive)
promote_types = by_numpy(np.promote_types)
ptp = by_numpy(np.ptp)
real = by_numpy(np.real)
result_type = by_numpy(np.result_type)
rollaxis = by_numpy(np.rollaxis)
roots = by_numpy(np.roots)
searchsorted = by_numpy(np.searchsorted)
select = by_numpy(np.select)
setdiff1d = by_numpy(np.setdiff1d)
setxor1d = by_numpy(np.setxor1d)
signbit = by_numpy(np.signbit)
size = by_numpy(np.size)
spacing = by_numpy(np.spacing)
take_along_axis = by_numpy(np.take_along_axis)
tril_indices_from = by_numpy(np.tril_indices_from)
trim_zeros = by_numpy(np.trim_zeros)
triu_indices_from = by_numpy(np.triu_indices_from)
union1d = by_numpy(np.union1d)
unpackbits = by_numpy(np.unpackbits)
unwrap = by_numpy(np.unwrap)
vander = by_numpy(np.vander)

# NumPy 2 has these only under other names.
alltrue = by_numpy(np.all)
trapz = by_numpy(getattr(np, "trapezoid", None) or vars(np)["trapz"])


def msort(a: Any) -> Any:
    """A copy that is sorted along its first axis."""
    return computed(np.sort, a, 0)


def in1d(ar1: Any, ar2: Any, assume_unique: bool = False, invert: bool = False) -> Any:
    """Whether each element of the flattened `ar1` is in `ar2`."""
    return isin(ar1, ar2, assume_unique, invert).reshape(-1)
