"""Sums of products: `dot`, `matmul`, `tensordot` and `einsum`."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import narrow, promote
from mxloom_runtime.backends.numpy.summation import matmul
from mxloom_runtime.core.arrays import Array, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import UNKNOWN, Shape, Shapes
from mxloom_runtime.operators.formula import sum_to_shape
from mxloom_runtime.operators.inference import replaced, resolve_axes
from mxloom_runtime.operators.numpy.base import NumpyKernel
from mxloom_runtime.operators.pullback import Result

Axes = Sequence[int]


class _Contraction(NumpyKernel):
    def summed_axes(self, left: int, right: int) -> tuple[Axes, Axes]:
        """The axes that are paired, for operands of these ranks."""
        raise NotImplementedError

    def pairing(self, left: Shape, right: Shape) -> tuple[Axes, Axes]:
        first, second = self.summed_axes(len(left), len(right))
        if len(first) != len(second):
            raise MXNetError("both operands need the same number of summed axes")
        return resolve_axes(first, len(left)), resolve_axes(second, len(right))

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        """A weight with a deferred shape gets the length of each summed axis from the data."""
        left, right = inputs
        if left is not None and right is not None and UNKNOWN in left + right:
            for first, second in zip(*self.pairing(left, right), strict=True):
                if UNKNOWN in (left[first], right[second]):
                    size = max(left[first], right[second])
                    left, right = replaced(left, first, size), replaced(right, second, size)
            inputs[:] = left, right
        super().infer_shapes(inputs, outputs)

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        """Each gradient is a matrix product, so the pullback is told which are needed."""
        found = call.saved(promote(gradients[0]), needed)
        return [
            None if gradient is None else narrow(gradient, array.dtype).reshape(array.shape)
            for gradient, array in zip(found, inputs, strict=True)
        ]

    def _require_paired(self, left: Shape, right: Shape) -> tuple[Axes, Axes]:
        first, second = self.pairing(left, right)
        if [left[axis] for axis in first] != [right[axis] for axis in second]:
            raise MXNetError("the summed axes of ", left, " and ", right, " differ in length")
        return first, second


def _others(rank: int, axes: Axes) -> list[int]:
    return [axis for axis in range(rank) if axis not in axes]


class _Matrix:
    """An array as a matrix, with some axes as its rows and the others as its columns."""

    def __init__(self, array: Array, rows: Axes, columns: Axes) -> None:
        self._order = (*rows, *columns)
        self._moved = array.transpose(self._order)
        lengths = (math.prod(array.shape[axis] for axis in axes) for axes in (rows, columns))
        self.values = self._moved.reshape(tuple(lengths))

    def restored(self, matrix: Array) -> Array:
        inverse = tuple(map(self._order.index, range(len(self._order))))
        return matrix.reshape(self._moved.shape).transpose(inverse)


class TensorDot(_Contraction):
    def summed_axes(self, left: int, right: int) -> tuple[Axes, Axes]:
        if not (left and right):
            return (), ()
        if "axes" not in self.settings:
            return self.settings["a_axes_summed"], self.settings["b_axes_summed"]
        if (count := self.settings["axes"]) > min(left, right):
            raise MXNetError(f"cannot sum over {count} axes of ranks {left} and {right}")
        return range(-count, 0), range(count)

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        pairs = zip(shapes, self._require_paired(*shapes), strict=True)
        return [tuple(shape[axis] for shape, axes in pairs for axis in _others(len(shape), axes))]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        a, b = inputs
        first, second = self.pairing(a.shape, b.shape)
        left = _Matrix(a, _others(a.ndim, first), first)
        right = _Matrix(b, second, _others(b.ndim, second))
        product = matmul(left.values, right.values)
        shape = product.shape

        def pullback(grad: Array, needed: Sequence[bool]) -> list[Array | None]:
            grad = grad.reshape(shape)
            return [
                left.restored(matmul(grad, right.values.T)) if needed[0] else None,
                right.restored(matmul(left.values.T, grad)) if needed[1] else None,
            ]

        return [product.reshape(self.output_shapes(a.shape, b.shape)[0])], pullback


class Dot(TensorDot):
    def summed_axes(self, left: int, right: int) -> tuple[Axes, Axes]:
        return ((-1,), (max(right - 2, 0),)) if left and right else ((), ())


class MatMul(_Contraction):
    def output_names(self) -> Sequence[str]:
        return ("out",)

    def summed_axes(self, left: int, right: int) -> tuple[Axes, Axes]:
        if not (left and right):
            raise MXNetError("takes no scalars; use multiply")
        return (-1,), (max(right - 2, 0),)

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        left, right = shapes
        self._require_paired(left, right)
        columns = right[-1:] if len(right) > 1 else ()
        return [np.broadcast_shapes(left[:-2], right[:-2]) + left[-2:-1] + columns]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        a, b = inputs
        left, right = a if a.ndim > 1 else a[None], b if b.ndim > 1 else b[:, None]
        product = matmul(left, right)
        shape = product.shape

        def pullback(grad: Array, needed: Sequence[bool]) -> list[Array | None]:
            grad = grad.reshape(shape)
            return [
                sum_to_shape(matmul(grad, right.swapaxes(-1, -2)), left.shape)
                if needed[0]
                else None,
                sum_to_shape(matmul(left.swapaxes(-1, -2), grad), right.shape)
                if needed[1]
                else None,
            ]

        return [product.reshape(self.output_shapes(a.shape, b.shape)[0])], pullback


Label = str | int
"""A letter, or an axis under the ellipsis, counted from its end."""
_TERM = re.compile(r"([A-Za-z]*)(\.\.\.)?([A-Za-z]*)")


def _labels(term: str, rank: int | None, hidden: int = 0) -> list[Label]:
    """An operand's ellipsis covers what its rank leaves, and the output's `hidden` axes."""
    if not (match := _TERM.fullmatch(term)):
        raise MXNetError(f"'{term}' must consist of letters and at most one ellipsis")
    before, ellipsis, after = match.groups()
    hidden = hidden if rank is None else rank - len(before + after)
    if hidden < 0 or (hidden and not ellipsis):
        raise MXNetError(f"'{term}' does not name each axis of its array")
    return [*before, *range(-hidden, 0), *after]


def _einsum(operands: Sequence[tuple[Array, list[Label]]], output: list[Label]) -> Array:
    numbers: dict[Label, int] = {}
    arguments: list[Any] = []
    for array, labels in operands:
        arguments += array, [numbers.setdefault(label, len(numbers)) for label in labels]
    # Finding an order costs more than it saves for small operands.
    optimize = len(operands) > 1 and sum(array.size for array, _ in operands) > 512
    result: Array = np.einsum(*arguments, [numbers[label] for label in output], optimize=optimize)
    return result


class Einsum(NumpyKernel):
    def parsed(
        self, shapes: Sequence[Shape]
    ) -> tuple[list[list[Label]], list[Label], dict[Label, int]]:
        """The labels of each input and of the output, and the length of each label."""
        listed, arrow, result = self.settings["subscripts"].replace(" ", "").partition("->")
        if len(terms := listed.split(",")) != len(shapes):
            raise MXNetError(f"the subscripts have {len(terms)} operands, not {len(shapes)}")
        inputs = [_labels(term, len(shape)) for term, shape in zip(terms, shapes, strict=True)]
        sizes: dict[Label, int] = {}
        for labels, shape in zip(inputs, shapes, strict=True):
            if len(set(zip(labels, shape, strict=True))) > len(set(labels)):
                raise MXNetError("a repeated label needs axes of one length, but got ", shape)
            for label, size in zip(labels, shape, strict=True):
                (sizes[label],) = np.broadcast_shapes((sizes.get(label, 1),), (size,))
        if not arrow:
            counts = Counter(letter for letter in listed if letter.isalpha())
            result = "..." + "".join(sorted(letter for letter, n in counts.items() if n == 1))
        output = _labels(result, None, sum(isinstance(label, int) for label in sizes))
        if len(set(output) & sizes.keys()) != len(output):
            raise MXNetError(f"each label of '{result}' must be in an input, and only once in it")
        return inputs, output, sizes

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        _, output, sizes = self.parsed(shapes)
        return [tuple(sizes[label] for label in output)]

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        terms, output, sizes = self.parsed([array.shape for array in inputs])
        operands = [
            (np.broadcast_to(array, [sizes[label] for label in labels]), labels)
            for array, labels in zip(inputs, terms, strict=True)
        ]

        def gradient(position: int, grad: Array) -> Array:
            array, labels = operands[position]
            factors = [(grad, output), *operands[:position], *operands[position + 1 :]]
            shared = {label for _, others in factors for label in others}
            distinct = list(dict.fromkeys(labels))
            partial = _einsum(factors, [label for label in distinct if label in shared])
            result = np.zeros(array.shape, partial.dtype)
            # For one operand and no sum, einsum gives a view: that of the diagonal, if any.
            target = _einsum([(result, labels)], distinct) if labels else result
            target[...] = partial.reshape(
                [sizes[each] if each in shared else 1 for each in distinct]
            )
            return sum_to_shape(result, inputs[position].shape)

        def pullback(grad: Array) -> list[Array]:
            return [gradient(position, grad) for position in range(len(inputs))]

        return [_einsum(operands, output)], pullback
