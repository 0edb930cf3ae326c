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

_COMPARISONS = ("_npi_equal", "_npi_not_equal", "_npi_greater", "_npi_less")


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
    if isinstance(other, NDArray):
        inputs, settings = [array, other], {}
    elif other is None or array.dtype.kind == "f":
        inputs, settings = [array], {"scalar": other}
    else:
        operator, inputs, settings = _on_integers(operator, array, other)
    operation = table.operation(operator, settings)
    operation.require_input_count(len(inputs))
    return marked(imperative.run(operation, inputs)[0])


def _on_integers(
    operator: str, array: NDArray, number: float
) -> tuple[str, list[NDArray], dict[str, Any]]:
    """The call that loses nothing of the number, where MXNet would truncate or round it."""
    if isinstance(number, float) and not number.is_integer():
        is_comparison = operator.startswith(_COMPARISONS)
        return (
            operator,
            [array if is_comparison else array.astype("float32", copy=False)],
            {"scalar": number},
        )
    if isinstance(number, float) or abs(number) <= 2**53:
        return operator, [array], {"scalar": number}
    # The setting is a float64, so the number goes in an array.
    inputs = [array.astype("int64", copy=False), NDArray(np.array(number), array.context)]
    name = ("" if operator.startswith("_npi_") else "broadcast") + operator.removesuffix("_scalar")
    if table.exists(name):
        return name, inputs, {}
    return name.replace("_npi_r", "_npi_"), inputs[::-1], {}
