"""The operators that keep sparse inputs sparse. All others see them as dense."""

from __future__ import annotations

import importlib
from collections.abc import Sequence

import numpy as np

from mxloom_runtime.array import lazy_updates
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import CSRNDArray, RowSparseNDArray
from mxloom_runtime.backends.numpy.summation import SEQUENTIAL_TERMS, accumulator, scattered
from mxloom_runtime.core.arrays import Array, Rows
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.memory import contiguous
from mxloom_runtime.operators.sparse import patterns
from mxloom_runtime.operators.table import Operation

_KEEP_ZEROS = {
    *("elemwise_add", "elemwise_sub", "elemwise_mul", "add_n", "_mul_scalar", "_div_scalar"),
    *("broadcast_add", "broadcast_sub", "broadcast_mul", "_copy", "zeros_like"),
    *("negative", "abs", "sign", "sqrt", "square", "relu", "sin", "tanh", "floor", "ceil", "round"),
    *("rint", "fix", "trunc", "cbrt", "expm1", "log1p", "degrees", "radians", "tan", "sinh"),
    *("arcsin", "arctan", "arcsinh", "arctanh", "_contrib_round_ste", "_contrib_sign_ste"),
}
_LAZY = {"sgd_update", "sgd_mom_update", "adam_update", "ftrl_update"}


def _sparse_product(lhs: CSRNDArray, transposed: bool, factor: Array) -> Array:
    stored = lhs.stored_values.dense()
    if not lhs.context.is_gpu:
        starts = lhs.stored_indptr.dense()
        terms = min(lhs.shape[0], len(stored)) if transposed else np.diff(starts).max()
        wide = stored.astype(accumulator(lhs.dtype)) if terms > SEQUENTIAL_TERMS else stored
        parts = (wide, lhs.stored_indices.dense(), starts)
        matrix = importlib.import_module("scipy.sparse").csr_array(parts, lhs.shape)
        return np.asarray((matrix.T if transposed else matrix) @ factor, lhs.dtype)
    targets, sources = patterns.subscripts(lhs.value())[:: -1 if transposed else 1]
    shape = (lhs.shape[transposed], *factor.shape[1:])
    if not len(stored):
        return np.zeros(shape, factor.dtype, like=factor)
    return scattered(shape, targets, (stored * factor[sources].T).T)


def _product(operation: Operation, lhs: NDArray, rhs: NDArray, call: Call) -> NDArray:
    """A csr matrix is never expanded. Transposed, it gives only the rows that it reaches."""
    settings, stype = operation.kernel.settings, "default"
    if isinstance(lhs, CSRNDArray) and len(rhs.shape) <= 2 and lhs.dtype != np.float16:
        factor = rhs.dense().T if settings["transpose_b"] else rhs.dense()
        values = _sparse_product(lhs, settings["transpose_a"], factor)
        stype = "row_sparse" if settings["transpose_a"] else stype
    else:
        (values,) = operation.kernel.forward([lhs.dense(), rhs.dense()], call)
        stype = "csr" if rhs.stype == "csr" and not settings["transpose_b"] else stype
    result, stype = (
        NDArray(contiguous(values), call.context),
        settings["forward_stype"] or stype,
    )
    return result if stype == "default" else _stored_as(result, stype)


def _stored_as(array: NDArray, stype: str) -> NDArray:
    # The caller records the whole operator.
    return array.detach().tostype(stype)


def run(operation: Operation, inputs: Sequence[NDArray], call: Call) -> list[NDArray] | None:
    if operation.name == "cast_storage":
        return [_stored_as(inputs[0], operation.kernel.settings["stype"])]
    if operation.name == "dot" and (
        operation.stated.get("forward_stype") or "csr" in (inputs[0].stype, inputs[1].stype)
    ):
        return [_product(operation, inputs[0], inputs[1], call)]
    if operation.name in _LAZY and isinstance(gradient := inputs[1].value(), Rows):
        is_lazy = operation.kernel.settings.get("lazy_update", inputs[0].stype == "row_sparse")
        if is_lazy:
            weight = inputs[0].duplicate()
            whole = [lazy_updates.writable(array) for array in (weight, *inputs[2:])]
            lazy_updates.update_rows(operation.kernel, whole, gradient, call)
            return [weight]
    if not inputs or inputs[0].stype == "default" or operation.name not in _KEEP_ZEROS:
        return None
    first = inputs[0]
    if any((array.stype, array.shape) != (first.stype, first.shape) for array in inputs):
        return None
    if first.stype == "csr":
        matrix = first.duplicate()
        matrix.write(operation.kernel.forward([array.dense() for array in inputs], call)[0])
        return [matrix]
    stored = [array.value() for array in inputs if isinstance(array, RowSparseNDArray)]
    indices = patterns.union(stored)
    (values,) = operation.kernel.forward(
        [patterns.gathered(each, indices) for each in stored], call
    )
    return [RowSparseNDArray(Rows(indices, values.copy(), first.shape), first.context)]
