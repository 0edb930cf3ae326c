"""Helpers for training on several contexts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

from mxloom_runtime.abi import log
from mxloom_runtime.abi.failure import Axis
from mxloom_runtime.array import creation, subscripting
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.numpy_array import in_current_mode
from mxloom_runtime.backends.numpy.summation import sum_of_squares
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.core.memory import on_host


def split_data(data: NDArray, num_slice: int, batch_axis: int, even_split: bool) -> list[NDArray]:
    axis = Axis(batch_axis, data.ndim)
    if not -data.ndim <= batch_axis < data.ndim:
        raise BadValueError("an array of shape ", data.shape, " has no ", axis)
    each, extra = divmod(data.shape[batch_axis], num_slice)
    if not each or (extra and even_split):
        how = (
            f" into {num_slice} equal slices; or turn even_split off"
            if each
            else f" {num_slice} ways"
        )
        raise BadValueError("cannot split shape ", data.shape, " along ", axis, how)
    bounds = accumulate((each + (i < extra) for i in range(num_slice)), initial=0)
    return [subscripting.along(data, batch_axis, *pair) for pair in pairwise(bounds)]


def split_and_load(
    data: NDArray | Array, ctx_list: Sequence[Context], batch_axis: int, even_split: bool
) -> list[NDArray]:
    if not ctx_list:
        raise BadValueError("ctx_list is empty")
    whole = data if isinstance(data, NDArray) else in_current_mode(creation.as_array(data))
    slices = split_data(whole, len(ctx_list), batch_axis, even_split) if ctx_list[1:] else [whole]
    return [part.as_in_context(context) for part, context in zip(slices, ctx_list, strict=True)]


def clip_global_norm(arrays: Sequence[NDArray], max_norm: float) -> float:
    if not math.isfinite(norm := clip_without_warning(arrays, max_norm)):
        log.warn(f"the norm is {norm}, so the arrays are not scaled")
    return norm


def clip_without_warning(arrays: Sequence[NDArray], max_norm: float) -> float:
    sums = [sum_of_squares(array.dense()) for array in arrays]
    norm = math.sqrt(sum(map(on_host, sums)))
    if max_norm < norm < math.inf:
        for array in arrays:
            array.combine_in_place("multiply", max_norm / (norm + 1e-8))
    return norm
