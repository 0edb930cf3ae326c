"""Functions that join arrays, cut them, or insert and delete slices."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from mxloom._api.nd_ndarray import NDArray
from mxloom._extras.numpy.operators import (
    Size,
    Tensor,
    apply,
    is_number,
    is_tensor,
    lengths,
    outputs,
)

__all__ = [
    "append", "array_split", "column_stack", "concatenate", "delete", "dsplit", "dstack", "hsplit",
    "hstack", "insert", "row_stack", "split", "stack", "vsplit", "vstack",
]  # fmt: skip


def concatenate(seq: Iterable[Tensor], axis: int | None = 0, out: Tensor = None) -> Tensor:
    """Joins arrays along an axis. With None they are flattened first."""
    return apply("_npi_concatenate", *seq, axis=axis, out=out)


def append(arr: Tensor, values: Tensor, axis: int | None = None) -> Tensor:
    """Joins two arrays."""
    return concatenate([arr, values], axis)


def stack(arrays: Iterable[Tensor], axis: int = 0, out: Tensor = None) -> Tensor:
    """Joins arrays along a new axis."""
    return apply("_npi_stack", *arrays, axis=axis, out=out)


def vstack(arrays: Iterable[Tensor], out: Tensor = None) -> Tensor:
    """Joins arrays along the first axis, with vectors as rows."""
    return apply("_npi_vstack", *arrays, out=out)


row_stack = vstack


def hstack(arrays: Iterable[Tensor]) -> Tensor:
    """Joins arrays along the second axis, or vectors along their only one."""
    return apply("_npi_hstack", *arrays)


def dstack(arrays: Iterable[Tensor]) -> Tensor:
    """Joins arrays along the third axis."""
    return apply("_npi_dstack", *arrays)


def column_stack(tup: Iterable[Tensor]) -> Tensor:
    """Joins arrays along the second axis, with vectors as columns."""
    return apply("_npi_column_stack", *tup)


def _parts(operator: str, ary: Tensor, cuts: Any, axis: int, evenly: bool = True) -> list[Tensor]:
    length = None
    if isinstance(ary, NDArray):
        if not -ary.ndim <= axis < ary.ndim:
            raise ValueError(f"an array of shape {ary.shape} has no axis {axis} to cut")
        length = ary.shape[axis]
    if not is_number(cuts):
        starts = [max(n + length, 0) if n < 0 and length else n for n in lengths(cuts)]
        return outputs(operator, ary, indices=(0, *starts), axis=axis)
    if cuts < 1 or (evenly and length and length % cuts):
        raise ValueError(f"the axis cannot be split into {cuts} equal parts")
    return outputs(operator, ary, indices=(), sections=cuts, axis=axis)


def split(ary: Tensor, indices_or_sections: Size, axis: int = 0) -> list[Tensor]:
    """Cuts an array into equal parts, or at the given positions."""
    return _parts("_split_v2", ary, indices_or_sections, axis)


def array_split(ary: Tensor, indices_or_sections: Size, axis: int = 0) -> list[Tensor]:
    """Like `split`, but the first parts may be one longer than the others."""
    return _parts("_split_v2", ary, indices_or_sections, axis, evenly=False)


def vsplit(ary: Tensor, indices_or_sections: Size) -> list[Tensor]:
    """Cuts along the first axis."""
    if isinstance(ary, NDArray) and ary.ndim < 2:
        raise ValueError(f"an array of shape {ary.shape} has no rows to cut")
    return split(ary, indices_or_sections)


def hsplit(ary: Tensor, indices_or_sections: Size) -> list[Tensor]:
    """Cuts along the second axis, or a vector along its only one."""
    is_vector = isinstance(ary, NDArray) and ary.ndim == 1
    return _parts("_npi_hsplit", ary, indices_or_sections, 0 if is_vector else 1)


def dsplit(ary: Tensor, indices_or_sections: Size) -> list[Tensor]:
    """Cuts along the third axis."""
    return _parts("_npi_dsplit", ary, indices_or_sections, 2)


def _place(obj: Any) -> tuple[str, dict[str, Any], list[Tensor]]:
    """The kind of a position, with the settings and the inputs that give it."""
    if isinstance(obj, slice):
        step = 1 if obj.step is None else obj.step
        return "slice", {"start": obj.start, "stop": obj.stop, "step": step}, []
    if is_number(obj):
        return "scalar", {"int_ind": obj}, []
    return "tensor", {}, [obj if is_tensor(obj) else np.asarray(obj, np.int64)]


def insert(arr: Tensor, obj: Any, values: Any, axis: int | None = None) -> Tensor:
    """Inserts values before one position, a slice of them, or an array of them."""
    kind, settings, positions = _place(obj)
    given, number = ((), values) if is_number(values) else ((values,), None)
    return apply(f"_npi_insert_{kind}", arr, *given, *positions, val=number, axis=axis, **settings)


def delete(arr: Tensor, obj: Any, axis: int | None = None) -> Tensor:
    """Drops one position, a slice of them, or those of an array that lie from 0 to the length."""
    if isinstance(arr, NDArray) and isinstance(obj, list | tuple | np.ndarray):
        # MXNet takes none of these, so they are read as NumPy reads them.
        obj = (
            np.arange(arr.size if axis is None else arr.shape[axis])[(np.asarray(obj),)]
            if len(obj)
            else []
        )
    _, settings, positions = _place(obj)
    return apply("_npi_delete", arr, *positions, axis=axis, **settings)
