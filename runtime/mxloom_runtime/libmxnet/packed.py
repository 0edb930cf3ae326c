"""Packed functions, which take tagged words. MXNet's Python calls two operators this way."""

from __future__ import annotations

import ctypes
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mxloom_runtime.abi import handles
from mxloom_runtime.array import imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadTypeError, BadValueError
from mxloom_runtime.libmxnet import codes
from mxloom_runtime.operators import table

_INTEGER, _NULL, _OBJECT, _STRING, _ARRAY = 0, 4, 8, 11, 14


@dataclass(frozen=True, eq=False)
class PackedFunction:
    name: str
    compute: Callable[..., Any]


@dataclass(frozen=True, eq=False)
class _Object:
    value: int | tuple[Any, ...]


def _zeros(shape: Any, dtype: str | None, ctx: str | None) -> NDArray:
    settings = {"shape": shape, "dtype": dtype or "float32"}
    context = codes.context_from_text(ctx) if ctx else None
    return imperative.run(table.operation("_zeros", settings), [], context)[0]


def _tensordot(left: NDArray, right: NDArray, axes: Any) -> NDArray:
    if not isinstance(left, NDArray) or not isinstance(right, NDArray):
        raise BadTypeError("tensordot takes two arrays")
    if not isinstance(axes, tuple):
        return imperative.apply("_npi_tensordot_int_axes", left, right, axes=axes)
    if len(axes) != 2:
        raise BadValueError("the axes of tensordot are a number, or a pair")
    summed = {"a_axes_summed": axes[0], "b_axes_summed": axes[1]}
    return imperative.apply("_npi_tensordot", left, right, **summed)


_FUNCTIONS = {
    name: PackedFunction(name, compute)
    for name, compute in (
        ("_Integer", _Object),
        ("_ADT", lambda *items: _Object(items)),
        ("_npi.zeros", _zeros),
        ("_npi.tensordot", _tensordot),
    )
}


def all_names() -> list[str]:
    return list(_FUNCTIONS)


def find(name: str) -> PackedFunction | None:
    return _FUNCTIONS.get(name)


def _unpacked(word: int, kind: int) -> Any:
    if kind == _INTEGER:
        return word
    if kind == _NULL:
        return None
    if kind == _STRING and word:
        return ctypes.string_at(word).decode(errors="replace")
    if kind in (_OBJECT, _ARRAY):
        target = handles.resolve(word)
        return target.value if isinstance(target, _Object) else target
    raise BadTypeError(f"no packed function takes a value of the kind {kind}, or a null string")


def call(function: PackedFunction, words: Sequence[int], kinds: Sequence[int]) -> tuple[int, int]:
    arguments = list(map(_unpacked, words, kinds))
    try:
        inspect.signature(function.compute).bind(*arguments)
    except TypeError as error:
        raise BadTypeError(f"{function.name}: {error}") from None
    result = function.compute(*arguments)
    return handles.issue(result), _OBJECT if isinstance(result, _Object) else _ARRAY
