"""The few entry points over which Python's `numpy` namespace computes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.array import creation, imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.numpy_array import marked, shared
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import BadTypeError
from mxloom_runtime.core.shape_convention import under_np_shape
from mxloom_runtime.operators import table


def copy_of(source: NDArray | Array, ctx: Context | None, dtype: str) -> NDArray:
    return array_view(marked(creation.array(source, ctx, dtype)), True)


def array_view(array: NDArray, is_numpy: bool) -> NDArray:
    if is_numpy and array.stype != "default":
        raise BadTypeError(f"NumPy mode has no {array.stype} arrays; convert it with tostype")
    return shared(array, is_numpy)


def compute(
    operator: str, inputs: Sequence[NDArray], settings: Mapping[str, Any], ctx: Context | None
) -> NDArray | list[NDArray]:
    with under_np_shape():
        operation = table.operation(operator, settings)
        operation.require_input_count(len(inputs))
        outputs = list(map(marked, imperative.run(operation, inputs, None if inputs else ctx)))
    return outputs[0] if len(outputs) == 1 else outputs


def combine(operator: str, array: NDArray, other: NDArray | float | None) -> NDArray:
    if isinstance(other, int) and abs(other) > 2**53 and array.dtype == np.int64:
        # An operator's scalar is a float64, which would round it.
        other, name = NDArray(np.array(other), array.context), operator.removesuffix("_scalar")
        name = {"_maximum": "broadcast_maximum", "_minimum": "broadcast_minimum"}.get(name, name)
        if not table.exists(name):
            return combine(name.replace("_npi_r", "_npi_"), other, array)
        operator = name
    if isinstance(other, NDArray):
        operation, inputs = table.operation(operator, {}), [array, other]
    else:
        operation, inputs = table.operation(operator, {"scalar": other}), [array]
    operation.require_input_count(len(inputs))
    return marked(imperative.run(operation, inputs)[0])
