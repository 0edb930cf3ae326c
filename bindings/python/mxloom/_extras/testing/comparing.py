"""Compares arrays within tolerances that suit their dtypes."""

from __future__ import annotations

import json
import numbers
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np


__all__ = [
    "almost_equal",
    "assert_allclose",
    "assert_almost_equal",
    "assert_almost_equal_ignore_nan",
    "assert_almost_equal_with_err",
    "assert_exception",
    "assign_each",
    "assign_each2",
    "checkShapes",
    "collapse_sum_like",
    "compare_ndarray_tuple",
    "default_atols",
    "default_numeric_eps",
    "default_rtols",
    "effective_dtype",
    "get_atol",
    "get_etol",
    "get_rtol",
    "get_tolerance",
    "get_tols",
    "locationError",
    "np_reduce",
    "same",
    "same_array",
    "same_symbol_structure",
]

_Tolerance: TypeAlias = "float | Mapping[Any, float] | None"
_EXACT = ("bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64")


def _by_dtype(half: float, single: float, double: float) -> dict[Any, float]:
    floats = {"float16": half, "float32": single, "float64": double}
    return {np.dtype(name): value for name, value in (dict.fromkeys(_EXACT, 0) | floats).items()}


def default_rtols() -> dict[Any, float]:
    """The relative tolerance of each dtype."""
    return _by_dtype(1e-2, 1e-4, 1e-5)


def default_atols() -> dict[Any, float]:
    """The absolute tolerance of each dtype."""
    return _by_dtype(1e-1, 1e-3, 1e-20)


def default_numeric_eps() -> dict[Any, float]:
    """The step of a finite difference in each floating-point dtype."""
    return {dtype: step for dtype, step in _by_dtype(2**-6, 2**-9, 2**-14).items() if step}


def effective_dtype(dat: Any) -> np.dtype[Any]:
    """The dtype whose precision an array's values have."""
    return np.dtype(dat.dtype)


def get_tolerance(dat: Any, tol: _Tolerance, default_tol: Mapping[Any, float]) -> float:
    """`tol` if it is a number, and else its entry or the default for the array's dtype."""
    if tol is not None and not isinstance(tol, Mapping):
        return tol
    dtype = effective_dtype(dat)
    return (tol or {}).get(dtype, default_tol.get(dtype, 0))


def get_tols(x: Any, y: Any, rtol: _Tolerance, atol: _Tolerance) -> tuple[float, float]:
    """The relative and absolute tolerances of the less precise of two arrays."""
    pair = [each if hasattr(each, "dtype") else np.asarray(each) for each in (x, y)]
    return (
        max(get_tolerance(each, rtol, default_rtols()) for each in pair),
        max(get_tolerance(each, atol, default_atols()) for each in pair),
    )


def get_atol(atol: float | None = None, dtype: Any = np.float64) -> float:
    return default_atols()[np.dtype(dtype)] if atol is None else atol


def get_rtol(rtol: float | None = None, dtype: Any = np.float64) -> float:
    return default_rtols()[np.dtype(dtype)] if rtol is None else rtol


def get_etol(etol: float | None = None) -> float:
    """The share of elements that may be out of tolerance; by default none."""
    return etol or 0


def same(a: Any, b: Any) -> bool:
    """Whether the shapes and all elements are equal."""
    return np.array_equal(np.asarray(a), np.asarray(b))


def checkShapes(a: Any, b: Any) -> None:
    if a.shape != b.shape:
        raise AssertionError(f"the shapes differ: {a.shape} and {b.shape}")


def locationError(
    a: Any, b: Any, index: Sequence[Any], names: Sequence[str], maxError: bool = False
) -> str:
    """Describes the elements of two arrays at one position."""
    which = "the largest error" if maxError else "an error"
    place = tuple(map(int, index))
    return f"{which} is at {place}: {names[0]}={a[place]}, {names[1]}={b[place]}"


def _mismatches(
    a: Any, b: Any, rtol: _Tolerance, atol: _Tolerance, equal_nan: bool, use_broadcast: bool
) -> tuple[Any, Any, Any]:
    a, b = np.asarray(a), np.asarray(b)
    if not use_broadcast:
        checkShapes(a, b)
    relative, absolute = get_tols(a, b, rtol, atol)
    a, b = np.broadcast_arrays(a, b)
    return a, b, ~np.isclose(a, b, relative, absolute, equal_nan)


def _account(a: Any, b: Any, wrong: Any, names: Sequence[str], listed: int) -> str:
    with np.errstate(all="ignore"):
        distance = np.nan_to_num(np.abs(a.astype(float) - b.astype(float)), nan=np.inf)
    worst = np.unravel_index(np.where(wrong, distance, -1).argmax(), wrong.shape)
    lines = [f"{wrong.sum()} of {wrong.size} elements of {names[0]} and {names[1]} differ"]
    lines.append(locationError(a, b, worst, names, maxError=True))
    lines += (locationError(a, b, index, names) for index in np.argwhere(wrong)[:listed])
    return "\n".join(lines)


def almost_equal(
    a: Any,
    b: Any,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    use_broadcast: bool = True,
) -> bool:
    """Whether all elements are close, by default within float64's tolerances."""
    return not _mismatches(a, b, get_rtol(rtol), get_atol(atol), equal_nan, use_broadcast)[2].any()


def assert_almost_equal(
    a: Any,
    b: Any,
    rtol: _Tolerance = None,
    atol: _Tolerance = None,
    names: Sequence[str] = ("a", "b"),
    equal_nan: bool = False,
    use_broadcast: bool = True,
    mismatches: Sequence[int] = (10, 10),
) -> None:
    """Requires `|a - b| <= atol + rtol * |b|`, and lists up to `mismatches[0]` that fail."""
    a, b, wrong = _mismatches(a, b, rtol, atol, equal_nan, use_broadcast)
    if wrong.any():
        raise AssertionError(_account(a, b, wrong, names, mismatches[0]))


def assert_allclose(
    a: Any, b: Any, rtol: float = 1e-7, atol: float = 0, equal_nan: bool = True
) -> None:
    """`assert_almost_equal` with NumPy's defaults."""
    assert_almost_equal(a, b, rtol, atol, equal_nan=equal_nan)


def assert_almost_equal_with_err(
    a: Any,
    b: Any,
    rtol: _Tolerance = None,
    atol: _Tolerance = None,
    etol: float | None = None,
    names: Sequence[str] = ("a", "b"),
    equal_nan: bool = False,
    mismatches: Sequence[int] = (10, 10),
) -> None:
    """Like `assert_almost_equal`, but the share `etol` of the elements may differ."""
    a, b, wrong = _mismatches(a, b, rtol, atol, equal_nan, True)
    if wrong.sum() > get_etol(etol) * wrong.size:
        raise AssertionError(_account(a, b, wrong, names, mismatches[0]))


def assert_almost_equal_ignore_nan(
    a: Any,
    b: Any,
    rtol: _Tolerance = None,
    atol: _Tolerance = None,
    names: Sequence[str] = ("a", "b"),
) -> None:
    """Like `assert_almost_equal`, but skips the positions where either array has NaN."""
    a, b = np.asarray(a), np.asarray(b)
    known = ~(np.isnan(a) | np.isnan(b))
    assert_almost_equal(np.where(known, a, 0), np.where(known, b, 0), rtol, atol, names)


def assert_exception(f: Callable[..., Any], exception_type: Any, *args: Any, **kwargs: Any) -> None:
    try:
        f(*args, **kwargs)
    except exception_type:
        return
    raise AssertionError(f"{f!r} did not raise {exception_type!r}")


def compare_ndarray_tuple(
    t1: Any, t2: Any, rtol: _Tolerance = None, atol: _Tolerance = None
) -> None:
    """Compares arrays or nested tuples of them. None on either side matches anything."""
    if isinstance(t1, tuple) and t2 is not None:
        for first, second in zip(t1, t2, strict=False):
            compare_ndarray_tuple(first, second, rtol, atol)
    elif t1 is not None and t2 is not None:
        assert_almost_equal(t1, t2, rtol, atol)


def same_array(array1: Any, array2: Any) -> bool:
    """Whether two arrays share their memory: a write to the first shows in the second."""
    if not same(array1, array2):
        return False
    original = array1.copy()
    array1[:] = original == 0
    shared = same(array1, array2)
    array1[:] = original
    return shared


def same_symbol_structure(sym1: Any, sym2: Any) -> bool:
    """Whether two graphs have the same operators in the same order."""
    first, second = ([n["op"] for n in json.loads(s.tojson())["nodes"]] for s in (sym1, sym2))
    return first == second


def np_reduce(dat: Any, axis: Any, keepdims: bool, numpy_reduce_func: Callable[..., Any]) -> Any:
    """Reduces over several axes with a function that takes one at a time."""
    given = [axis] if isinstance(axis, numbers.Integral) else axis
    axes = range(dat.ndim) if given is None else [each % dat.ndim for each in given]
    result = dat
    for each in sorted(axes, reverse=True):
        result = numpy_reduce_func(result, axis=each)
    return np.expand_dims(result, tuple(axes)) if keepdims else result


def collapse_sum_like(a: Any, shape: Sequence[int]) -> Any:
    """Sums over the axes along which an array of `shape` was broadcast to `a`."""
    padded = (1,) * (a.ndim - len(shape)) + tuple(shape)
    if 0 in padded:
        return np.zeros(shape, a.dtype)
    axes = tuple(axis for axis, length in enumerate(padded) if length != a.shape[axis])
    return np.sum(a, axis=axes).reshape(shape)


def assign_each(the_input: Any, function: Callable[[Any], Any] | None) -> Any:
    """A float64 array of the function's value at each element."""
    if function is None:
        return np.array(the_input)
    return np.fromiter(map(function, np.ravel(the_input)), float).reshape(np.shape(the_input))


def assign_each2(input1: Any, input2: Any, function: Callable[[Any, Any], Any] | None) -> Any:
    """A float64 array of the function's value at each pair of elements."""
    if function is None:
        return np.array(input1)
    checkShapes(input1, input2)
    pairs = zip(np.ravel(input1), np.ravel(input2), strict=True)
    return np.fromiter((function(*pair) for pair in pairs), float).reshape(input1.shape)
