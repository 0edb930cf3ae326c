"""Matrix multiplication with a sparse operand."""

from __future__ import annotations

import importlib
from collections.abc import Sequence

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import narrow, promote, promoted_dtype
from mxloom_runtime.backends.numpy.summation import (
    SEQUENTIAL_TERMS,
    accumulator,
    matmul,
    scattered,
    wide_sum,
)
from mxloom_runtime.core.arrays import Array, Csr, Gradient, Rows, Sparse, Value
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.memory import is_on_gpu
from mxloom_runtime.operators.sparse import patterns
from mxloom_runtime.operators.sparse.rule import Rule
from mxloom_runtime.operators.sparse.selection import taken
from mxloom_runtime.operators.sparse.values import densified, reshaped

_COLUMNS_PER_ENTRY = 8
"""Up to this ratio, counting the entries of every column is faster than sorting them."""


def product(lhs: Value, lhs_transposed: bool, rhs: Value, rhs_transposed: bool) -> Value:
    """The product of two matrices, in the storage type that it has most naturally."""
    if _sparseness(lhs) < _sparseness(rhs):
        return _transposed(product(rhs, not rhs_transposed, lhs, not lhs_transposed))
    factor = densified(rhs).T if rhs_transposed else rhs
    if isinstance(lhs, Csr):
        return (_by_csr_transposed if lhs_transposed else _by_csr)(lhs, factor)
    if not isinstance(lhs, Rows):
        return _dense_product(lhs.T if lhs_transposed else lhs, densified(factor))
    if lhs_transposed:
        return _dense_product(lhs.values.T, densified(taken(factor, lhs.indices)))
    values = _dense_product(lhs.values, densified(factor))
    return Rows(lhs.indices, values, (lhs.shape[0], factor.shape[1]))


def _sparseness(value: Value) -> int:
    return isinstance(value, Sparse) + isinstance(value, Csr)


def _transposed(value: Value) -> Value:
    if not isinstance(value, Rows):
        return densified(value).T
    count, width = value.values.shape
    indices, indptr = np.tile(value.indices, width), count * np.arange(width + 1)
    return Csr(indices, indptr, value.values.T.ravel(), value.shape[::-1])


def _dense_product(left: Array, right: Array) -> Array:
    return narrow(matmul(promote(left), promote(right)), left.dtype)


def _without_empty_columns(matrix: Csr) -> tuple[Array, Csr]:
    """The indices of the non-empty columns, and the matrix of those columns."""
    if matrix.shape[1] > _COLUMNS_PER_ENTRY * len(matrix.indices):
        columns, indices = np.unique(matrix.indices, return_inverse=True)
    else:
        is_used = np.bincount(matrix.indices, minlength=matrix.shape[1]) > 0
        columns, indices = np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[matrix.indices]
    return columns, Csr(indices, matrix.indptr, matrix.values, (matrix.shape[0], len(columns)))


def _by_csr(matrix: Csr, factor: Value) -> Array:
    terms = np.diff(matrix.indptr).max(initial=0)
    is_usable = (
        not isinstance(factor, Sparse)
        and factor.flags.c_contiguous
        and factor.dtype == promoted_dtype(factor.dtype)
        and terms <= SEQUENTIAL_TERMS
    )
    if not is_usable:
        # The operand will be copied, so take only the rows that are needed.
        columns, matrix = _without_empty_columns(matrix)
        factor = taken(factor, columns)
    return _multiplied(matrix, False, densified(factor), terms)


def _by_csr_transposed(matrix: Csr, factor: Value) -> Rows:
    columns, compact = _without_empty_columns(matrix)
    if isinstance(factor, Rows):
        compact = patterns.as_csr(taken(compact, factor.indices))
    block = factor.values if isinstance(factor, Rows) else densified(factor)
    values = _multiplied(compact, True, block, min(len(block), len(compact.indices)))
    return Rows(columns, values, (matrix.shape[1], factor.shape[1]))


def _multiplied(matrix: Csr, transposed: bool, factor: Array, terms: int) -> Array:
    """No element of the result is a sum of more than `terms` products."""
    shape = (matrix.shape[transposed], factor.shape[1])
    if not len(matrix.indices):
        return np.zeros(shape, factor.dtype, like=factor)
    if is_on_gpu(factor):
        targets, sources = patterns.subscripts(matrix)[:: -1 if transposed else 1]
        return scattered(shape, targets, matrix.values[:, None] * factor[sources])
    is_long = terms > SEQUENTIAL_TERMS
    values = matrix.values.astype(accumulator(matrix.dtype)) if is_long else promote(matrix.values)
    parts = (values, matrix.indices, matrix.indptr)
    left = importlib.import_module("scipy.sparse").csr_array(parts, matrix.shape)
    return narrow((left.T if transposed else left) @ promote(factor), factor.dtype)


class _Dot(Rule):
    def transposes(self) -> tuple[bool, bool]:
        return self.kernel.settings["transpose_a"], self.kernel.settings["transpose_b"]

    def output_stype(self) -> str:
        (lhs, rhs), (transpose_a, transpose_b) = self.stypes, self.transposes()
        if self.kernel.settings["forward_stype"]:
            return str(self.kernel.settings["forward_stype"])
        if lhs == "csr" and rhs != "csr" and transpose_a and not transpose_b:
            return "row_sparse"
        return "csr" if (lhs, rhs) == ("default", "csr") and not transpose_a else "default"

    def gradient_stypes(self, head: str) -> list[str]:
        reaches_few_rows = self.stypes[0] == "csr" and head != "csr" and not any(self.transposes())
        return ["default", "row_sparse" if reaches_few_rows else "default"]

    def matrices(self, inputs: Sequence[Value]) -> tuple[Value, Value] | None:
        lhs, rhs = inputs[:2]
        if len(lhs.shape) != 2 or len(rhs.shape) > 2:
            return None
        if len(rhs.shape) == 1:
            rhs = reshaped(rhs, (1, *rhs.shape) if self.transposes()[1] else (*rhs.shape, 1))
        return lhs, rhs

    def forward(self, inputs: Sequence[Value], call: Call) -> Value | None:
        if not (matrices := self.matrices(inputs)):
            return None
        (lhs, rhs), (transpose_a, transpose_b) = matrices, self.transposes()
        result = product(lhs, transpose_a, rhs, transpose_b)
        return reshaped(result, result.shape[: len(inputs[1].shape)])

    def gradient(
        self, position: int, head: Value, inputs: Sequence[Value], output: Value, call: Call
    ) -> Gradient:
        if not (matrices := self.matrices(inputs)):
            return None
        (lhs, rhs), (transpose_a, transpose_b) = matrices, self.transposes()
        grad = reshaped(head, (lhs.shape[transpose_a], rhs.shape[not transpose_b]))
        if position == 0 and transpose_a:
            result = product(rhs, transpose_b, grad, True)
        elif position == 0:
            result = product(grad, False, rhs, not transpose_b)
        elif transpose_b:
            result = product(grad, True, lhs, transpose_a)
        else:
            result = product(lhs, not transpose_a, grad, False)
        return reshaped(result, inputs[position].shape)


class _FullyConnected(_Dot):
    def transposes(self) -> tuple[bool, bool]:
        return False, True

    def output_stype(self) -> str:
        return "default"

    def gradient_stypes(self, head: str) -> list[str]:
        return ["default"] * len(self.stypes)

    def forward(self, inputs: Sequence[Value], call: Call) -> Value | None:
        result = super().forward(inputs, call)
        if result is None or len(inputs) == 2:
            return result
        biased: Array = densified(result) + densified(inputs[2]).ravel()
        return biased

    def gradient(
        self, position: int, head: Value, inputs: Sequence[Value], output: Value, call: Call
    ) -> Gradient:
        if position < 2:
            return super().gradient(position, head, inputs, output, call)
        sums = wide_sum(densified(head), tuple(range(len(head.shape) - 1)))
        return narrow(sums, head.dtype).reshape(inputs[2].shape)


RULES: dict[str, type[Rule]] = {"dot": _Dot, "FullyConnected": _FullyConnected}
