"""Runs operators on arrays without elements or without axes, so that few kernels have to care."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core import memory
from mxloom_runtime.core.arrays import Array, DTypes, Gradient, Sparse
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shapes, is_complete
from mxloom_runtime.operators.kernel import Kernel


def is_among(arrays: Sequence[Array]) -> bool:
    for array in arrays:  # noqa: SIM110 (every uncompiled call pays for this, and `any` is slower)
        if not (array.ndim and array.size):
            return True
    return False


def forward(kernel: Kernel, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
    """If the outputs are empty the kernel does not run, so its states stay as they are."""
    shapes: Shapes = [None] * len(kernel.output_names())
    dtypes: DTypes = [None] * len(shapes)
    kernel.infer_shapes([array.shape for array in inputs], shapes)
    kernel.infer_dtypes([array.dtype for array in inputs], dtypes)
    empty = [
        memory.zeros(shape, dtype, call.context)
        for shape, dtype in zip(shapes, dtypes, strict=True)
        if is_complete(shape) and 0 in shape and dtype is not None
    ]
    if len(empty) == len(shapes):
        return empty
    with _explained(inputs):
        results = back_end_of(call.context).forward(kernel, inputs, call)
    # NumPy gives a number where an array has no axes.
    return list(map(memory.as_array, results))


def backward(
    kernel: Kernel,
    gradients: Sequence[Array],
    inputs: Sequence[Array],
    outputs: Sequence[Array],
    needed: Sequence[bool],
    call: Call,
) -> Sequence[Gradient]:
    needed = [flag and array.size > 0 for flag, array in zip(needed, inputs, strict=True)]
    if not any(needed) or not any(array.size for array in outputs):
        return [None] * len(inputs)
    with _explained(inputs):
        back_end = back_end_of(call.context)
        results = back_end.backward(kernel, gradients, inputs, outputs, needed, call)
    return [
        each if each is None or isinstance(each, Sparse) else memory.as_array(each)
        for each in results
    ]


@contextmanager
def _explained(inputs: Sequence[Array]) -> Iterator[None]:
    """Rewords NumPy's errors for undefined results, such as an empty array's maximum."""
    try:
        yield
    except (ValueError, IndexError, ZeroDivisionError) as error:
        shapes = [part for array in inputs for part in (array.shape, ", ")][:-1]
        raise MXNetError(
            "there is no result for inputs of shapes ", *shapes, f": {error}"
        ) from None
