"""Functions that MXNet offers on arrays beside its operators, in terms of those."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from mxloom_runtime.array import arithmetic, imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.operators.tensor.joining import split_settings


def split_array(
    ary: NDArray, indices_or_sections: int | Sequence[int], axis: int, squeeze_axis: bool
) -> NDArray | list[NDArray]:
    arguments = {"data": ary, "axis": axis, "squeeze_axis": squeeze_axis, "out": None}
    return imperative.call_operator("_split_v2", arguments | split_settings(indices_or_sections))


def reset_arrays(data: Sequence[NDArray], num_arrays: int | None) -> None:
    if num_arrays not in (None, len(data)):
        raise BadValueError(f"num_arrays is {num_arrays}, but there are {len(data)} arrays")
    for array in data:
        array.require_writable()
    for array in data:
        array.assign(0)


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
