"""Operators that select or join parts of sparse values."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array, Csr, Gradient, Rows, Sparse, Value
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.memory import on_host
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.sparse import patterns
from mxloom_runtime.operators.sparse.rule import Rule
from mxloom_runtime.operators.sparse.values import densified, zeros_like
from mxloom_runtime.operators.tensor.indexing import positions_in, summed_rows

Cuts = Sequence[slice]


def taken(value: Value, rows: Array) -> Value:
    """The rows with these numbers, which are valid and may repeat. Only csr stays sparse."""
    if isinstance(value, Csr):
        starts = value.indptr[rows]
        lengths = value.indptr[rows + 1] - starts
        indptr = np.concatenate([[0], np.cumsum(lengths)])
        sources = np.repeat(starts - indptr[:-1], lengths) + np.arange(indptr[-1])
        shape = (len(rows), value.shape[1])
        return Csr(value.indices[sources], indptr, value.values[sources], shape)
    return patterns.gathered(value, rows) if isinstance(value, Rows) else value[rows]


def _ranges(shape: Shape, cuts: Cuts) -> list[range]:
    whole = [slice(None)] * (len(shape) - len(cuts))
    return [range(size)[cut] for size, cut in zip(shape, [*cuts, *whole], strict=True)]


def _within(numbers: Array, span: range) -> tuple[Array, Array]:
    """Where the numbers that lie in the range are among `numbers`, and where in the range."""
    offsets, rest = np.divmod(numbers - span.start, span.step)
    found = np.flatnonzero((rest == 0) & (offsets >= 0) & (offsets < len(span)))
    return found, offsets[found]


def sliced(value: Sparse, cuts: Cuts) -> Sparse:
    spans = _ranges(value.shape, cuts)
    shape, first = tuple(map(len, spans)), spans[0]
    if isinstance(value, Rows):
        found, rows = (each[:: np.sign(first.step)] for each in _within(value.indices, first))
        return Rows(rows.copy(), value.values[found][(slice(None), *cuts[1:])], shape)
    part = taken(value, np.arange(first.start, first.stop, first.step))
    assert isinstance(part, Csr)
    if spans[1] == range(value.shape[1]):
        return part
    found, columns = _within(part.indices, spans[1])
    return patterns.assembled(patterns.row_of_each(part)[found], columns, part.values[found], shape)


def unsliced(part: Value, cuts: Cuts, model: Sparse) -> Sparse:
    """The adjoint of `sliced`: zeros like `model`, with the part in the sliced position."""
    first, *others = _ranges(model.shape, cuts)
    if isinstance(model, Rows):
        block = patterns.as_rows(part)
        values = np.zeros((len(block.indices), *model.shape[1:]), part.dtype, like=block.values)
        values[(slice(None), *cuts[1:])] = block.values
        order = slice(None, None, np.sign(first.step))
        return Rows(first.start + first.step * block.indices[order], values[order], model.shape)
    matrix = patterns.as_csr(part)
    rows = first.start + first.step * patterns.row_of_each(matrix)
    columns = others[0].start + others[0].step * matrix.indices
    return patterns.assembled(rows, columns, matrix.values, model.shape)


class _Slice(Rule):
    kernel: Any

    def output_stype(self) -> str:
        has_no_step = self.name == "slice" and not any(self.kernel.settings["step"])
        return "csr" if has_no_step and self.stypes[0] == "csr" else "default"

    def forward(self, inputs: Sequence[Value], call: Call) -> Value | None:
        (data,) = inputs
        return sliced(data, self.kernel.slices(data.shape)) if isinstance(data, Sparse) else None

    def gradient(
        self, position: int, head: Value, inputs: Sequence[Value], output: Value, call: Call
    ) -> Gradient:
        (data,) = inputs
        cuts = self.kernel.slices(data.shape)
        return unsliced(head, cuts, data) if isinstance(data, Sparse) else None


class _Lookup(Rule):
    """Takes rows of the input at `table` by the numbers in the other input."""

    table = 0

    def rows(self, inputs: Sequence[Value]) -> Array | None:
        """The row numbers, if it takes rows of a sparse table."""
        table, settings = inputs[self.table], self.kernel.settings
        if not isinstance(table, Sparse) or settings.get("axis", 0) % len(table.shape):
            return None
        numbers = on_host(densified(inputs[1 - self.table]))
        return positions_in(numbers, table.shape[0], settings.get("mode", "clip")).ravel()

    def forward(self, inputs: Sequence[Value], call: Call) -> Value | None:
        table, numbers = inputs[self.table], inputs[1 - self.table]
        if (rows := self.rows(inputs)) is None:
            return None
        found = taken(table, rows)
        is_matrix = len(numbers.shape) == 1
        return found if is_matrix else densified(found).reshape(numbers.shape + table.shape[1:])

    def gradient(
        self, position: int, head: Value, inputs: Sequence[Value], output: Value, call: Call
    ) -> Gradient:
        table = inputs[self.table]
        if position != self.table:
            return zeros_like(inputs[position])
        if (rows := self.rows(inputs)) is None:
            return None
        if not isinstance(head, Csr):
            return summed_rows(rows, densified(head), table.shape)
        targets = rows[patterns.row_of_each(head)]
        return patterns.assembled(targets, head.indices, head.values, table.shape)


class _Take(_Lookup):
    def output_stype(self) -> str:
        takes_rows = self.kernel.settings["axis"] == 0 and self.kernel.settings["mode"] != "raise"
        return "csr" if takes_rows and list(self.stypes) == ["csr", "default"] else "default"


class _Embedding(_Lookup):
    table = 1

    def gradient_stypes(self, head: str) -> list[str]:
        return ["default", "row_sparse" if self.kernel.settings["sparse_grad"] else "default"]


def retained(value: Value, rows: Array) -> Rows:
    """Stores exactly these rows, which are sorted and distinct."""
    return Rows(rows, densified(taken(value, rows)), value.shape)


class _Retain(Rule):
    def output_stype(self) -> str:
        return "row_sparse" if self.stypes[0] == "row_sparse" else "default"

    def gradient_stypes(self, head: str) -> list[str]:
        return ["row_sparse", "default"]

    def forward(self, inputs: Sequence[Value], call: Call) -> Value | None:
        return self._of(inputs[0], inputs[1])

    def gradient(
        self, position: int, head: Value, inputs: Sequence[Value], output: Value, call: Call
    ) -> Gradient:
        return zeros_like(inputs[1]) if position else self._of(head, inputs[1])

    @staticmethod
    def _of(data: Value, numbers: Value) -> Rows:
        rows = positions_in(on_host(densified(numbers)), data.shape[0], "raise")
        return retained(data, np.unique(rows))


def stacked(matrices: Sequence[Value]) -> Csr:
    """Concatenates along the first axis."""
    parts = list(map(patterns.as_csr, matrices))
    lengths = np.concatenate([[0], *(np.diff(part.indptr) for part in parts)])
    indices = np.concatenate([part.indices for part in parts])
    values = np.concatenate([part.values for part in parts])
    return Csr(indices, np.cumsum(lengths), values, (len(lengths) - 1, parts[0].shape[1]))


class _Concat(Rule):
    def output_stype(self) -> str:
        stacks_rows = self.kernel.settings["dim"] == 0 and set(self.stypes) == {"csr"}
        return "csr" if stacks_rows else "default"

    def forward(self, inputs: Sequence[Value], call: Call) -> Value | None:
        return stacked(inputs) if self.output_stype() == "csr" else None

    def gradient(
        self, position: int, head: Value, inputs: Sequence[Value], output: Value, call: Call
    ) -> Gradient:
        axis = self.kernel.settings["dim"] % len(head.shape)
        start = sum(value.shape[axis] for value in inputs[:position])
        cuts = (*[slice(None)] * axis, slice(start, start + inputs[position].shape[axis]))
        return sliced(head, cuts) if isinstance(head, Sparse) else head[cuts]


RULES: dict[str, type[Rule]] = {
    "slice": _Slice,
    "slice_axis": _Slice,
    "take": _Take,
    "Embedding": _Embedding,
    "_contrib_SparseEmbedding": _Embedding,
    "_sparse_retain": _Retain,
    "Concat": _Concat,
}
