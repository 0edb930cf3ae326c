"""Kernels that give their gradient as a closure over the forward pass's values."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import narrow, promote
from mxloom_runtime.backends.numpy.summation import scattered
from mxloom_runtime.core.arrays import Array, DTypes, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import as_array, is_on_gpu
from mxloom_runtime.core.shapes import (
    Shape,
    Shapes,
    is_complete,
    is_degenerate,
    unify,
)
from mxloom_runtime.operators.kernel import Kernel

Pullback = Callable[..., Sequence[Array | None]]
"""Maps the visible outputs' gradients to those of the first inputs, which may have any shape."""
Result = tuple[Sequence[Array], Pullback]


def no_gradient(*gradients: Array) -> Sequence[Array | None]:
    return ()


def summed_at(positions: Array, values: Array, size: int) -> Array:
    """A flat array in which each value is added at its position."""
    positions, values = np.broadcast_arrays(positions, values)
    if is_on_gpu(values):
        # CuPy's bincount would synchronize to find the largest position.
        return scattered((size,), positions.ravel(), values.ravel())
    return narrow(np.bincount(positions.ravel(), values.ravel(), size), values.dtype)


class Differentiable(Kernel):
    """`evaluate` sees promoted inputs, and what it returns is converted to the inferred dtypes."""

    saves_operands = True

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        """Check fully known inputs. A kernel that can infer more overrides `infer_shapes`."""
        raise NotImplementedError

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        """Outputs beyond the visible ones are dropped."""
        raise NotImplementedError

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        known = [shape for shape in inputs if is_complete(shape)]
        if len(known) == len(inputs):
            for position, shape in enumerate(self._checked_shapes(known)[: len(outputs)]):
                unify(outputs, position, shape)

    def _checked_shapes(self, shapes: Sequence[Shape]) -> Sequence[Shape]:
        """`output_shapes` may index the axes and divide by the lengths without checking them."""
        try:
            return self.output_shapes(*shapes)
        except (IndexError, ZeroDivisionError):
            for shape in filter(is_degenerate, shapes):
                raise MXNetError("cannot take an input of shape ", shape) from None
            raise

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        dtypes: DTypes = [None] * len(self.output_names())
        self.infer_dtypes([array.dtype for array in inputs], dtypes)
        outputs, call.saved = self.evaluate([promote(array) for array in inputs], call)
        return [as_array(output, dtype) for output, dtype in zip(outputs, dtypes, strict=False)]

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        results = itertools.chain(call.saved(*map(promote, gradients)), itertools.repeat(None))
        return [
            None if result is None else narrow(result, array.dtype).reshape(array.shape)
            for array, result in zip(inputs, results, strict=False)
        ]


class Rearrangement(Differentiable):
    """Each element of the output is one of the only input, or a constant."""

    def rearrange(self, data: Array, fill: float) -> Array:
        raise NotImplementedError

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        (data,) = inputs

        def pullback(grad: Array) -> list[Array]:
            # The constants go to one more position, which is dropped.
            sources = self.rearrange(np.arange(data.size, like=data).reshape(data.shape), data.size)
            return [summed_at(sources, grad, data.size + 1)[:-1]]

        return [self.rearrange(data, self.settings.get("constant_value", 0))], pullback
