"""Lets optimizer updates change arrays of any storage type in place."""

from __future__ import annotations

from collections.abc import Sequence

from mxloom_runtime.array.autograd import tape
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import RowSparseNDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.call import Call
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.sparse import updates
from mxloom_runtime.operators.table import Operation


def writable(array: NDArray) -> Array:
    """The memory of a weight or a state, for an update to change in place."""
    array.before_write()
    if isinstance(array, RowSparseNDArray):
        array.store_every_row()
    return array.dense()


def applies_in_place(operation: Operation, inputs: Sequence[NDArray], target: NDArray) -> bool:
    """Whether the call is a lazy update whose result overwrites its weight."""
    if operation.name not in updates.RULES or target is not inputs[0] or tape.is_wanted(inputs):
        return False
    stypes = [array.stype for array in inputs]
    return updates.Update(operation.name, operation.kernel, stypes).is_lazy()


def update_in_place(kernel: Kernel, inputs: Sequence[NDArray], call: Call) -> None:
    """The inputs are the weight, the row_sparse gradient and the states."""
    weight, gradient, *states = inputs
    assert isinstance(gradient, RowSparseNDArray)
    updates.update_rows(kernel, list(map(writable, (weight, *states))), gradient.value(), call)
