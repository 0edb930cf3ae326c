"""Functions that MXNet offers beside its operators, in terms of those."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from mxloom_runtime.errors import BadValueError
from mxloom_runtime.kernels.base import Shape
from mxloom_runtime.ndarray import arithmetic, imperative
from mxloom_runtime.ndarray.array import NDArray
from mxloom_runtime.symbol import building
from mxloom_runtime.symbol.symbol import Symbol


def _cuts(indices_or_sections: int | Sequence[int]) -> dict[str, Any]:
    if not isinstance(indices_or_sections, int):
        return {"indices": (0, *indices_or_sections)}
    if indices_or_sections < 1:
        raise BadValueError(f"cannot split into {indices_or_sections} sections")
    return {"indices": (), "sections": indices_or_sections}


def split_array(
    ary: NDArray, indices_or_sections: int | Sequence[int], axis: int, squeeze_axis: bool
) -> NDArray | list[NDArray]:
    arguments = {"data": ary, "axis": axis, "squeeze_axis": squeeze_axis, "out": None}
    return imperative.call_operator("_split_v2", arguments | _cuts(indices_or_sections))


def split_symbol(
    ary: Symbol, indices_or_sections: int | Sequence[int], axis: int, squeeze_axis: bool
) -> Symbol:
    cuts = _cuts(indices_or_sections)
    return building.apply("_split_v2", ary, axis=axis, squeeze_axis=squeeze_axis, **cuts)


def reset_arrays(data: Sequence[NDArray], num_arrays: int | None) -> None:
    if num_arrays not in (None, len(data)):
        raise BadValueError(f"num_arrays is {num_arrays}, but there are {len(data)} arrays")
    for array in data:
        array.require_writable()
    for array in data:
        array.assign(0)


def arange_symbol(name: str | None, **settings: Any) -> Symbol:
    return building.apply("_arange", name=name, **settings)


def full_symbol(shape: Shape, val: float, dtype: str, name: str | None) -> Symbol:
    return building.apply("_full", name=name, shape=shape, value=val, dtype=dtype)


add = partial(arithmetic.combine, "add")
subtract = partial(arithmetic.combine, "subtract")
multiply = partial(arithmetic.combine, "multiply")
divide = partial(arithmetic.combine, "divide")
modulo = partial(arithmetic.combine, "modulo")
equal = partial(arithmetic.combine, "equal")
not_equal = partial(arithmetic.combine, "not_equal")
greater = partial(arithmetic.combine, "greater")
greater_equal = partial(arithmetic.combine, "greater_equal")
lesser = partial(arithmetic.combine, "lesser")
lesser_equal = partial(arithmetic.combine, "lesser_equal")
