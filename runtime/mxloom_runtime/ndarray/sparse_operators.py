"""The operators that keep sparse inputs sparse. All others see them as dense."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.kernels.base import Call, Rows
from mxloom_runtime.ndarray import rows
from mxloom_runtime.ndarray.array import NDArray
from mxloom_runtime.ndarray.sparse import CSRNDArray, RowSparseNDArray
from mxloom_runtime.operators.table import Operation

_KEEP_ZEROS = {
    *("elemwise_add", "elemwise_sub", "elemwise_mul", "add_n", "_mul_scalar", "_div_scalar"),
    *("broadcast_add", "broadcast_sub", "broadcast_mul", "_copy", "zeros_like"),
    *("negative", "abs", "sign", "sqrt", "square", "relu", "sin", "tanh", "floor", "ceil", "round"),
}


def run(operation: Operation, inputs: Sequence[NDArray], call: Call) -> list[NDArray] | None:
    if not inputs or inputs[0].stype == "default" or operation.name not in _KEEP_ZEROS:
        return None
    first = inputs[0]
    if any((array.stype, array.shape) != (first.stype, first.shape) for array in inputs):
        return None
    if first.stype == "csr":
        matrix = CSRNDArray.empty(first.shape, first.dtype, first.context)
        matrix.write(operation.kernel.forward([array.dense() for array in inputs], call)[0])
        return [matrix]
    stored = [array.value() for array in inputs if isinstance(array, RowSparseNDArray)]
    indices = rows.union(stored)
    (values,) = operation.kernel.forward([rows.gathered(each, indices) for each in stored], call)
    return [RowSparseNDArray(Rows(indices, np.array(values), first.shape), first.context)]
