"""The fast path of an eager operator: float32 arrays on a CPU, of shapes that it has met before."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from numpy import empty, ndarray

from mxloom_runtime.array.autograd import tape
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.numpy_array import NumpyNDArray
from mxloom_runtime.backends.cpu.program import FLOAT32
from mxloom_runtime.core import profiling, random
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.scope import Scope
from mxloom_runtime.operators.prepared import Prepared, prepare
from mxloom_runtime.operators.table import MOST_SIGNATURES, Operation

DENSE = (NDArray, NumpyNDArray)
_new = object.__new__


def run(operation: Operation, inputs: Sequence[Any], scope: Scope) -> NDArray | None:
    """The inputs are unchecked. It returns None to take the general path, which reports errors."""
    values, signature = [], [scope.training]
    for array in inputs:
        if type(array) not in DENSE or type(value := array._values) is not ndarray:
            return None
        if value.dtype is not FLOAT32:
            return None
        values.append(value)
        signature.append(array.shape)
    try:
        prepared = operation.prepared[tuple(signature)]
    except KeyError:
        prepared = _prepare(operation, tuple(signature))
    if not prepared or profiling.is_on:
        return None
    if not prepared.forward(output := empty(prepared.shape, FLOAT32), *values):
        return None
    # Not through `__init__`, whose checks hold already.
    result: NDArray = _new(type(first := inputs[0]))
    result._values, result.context, result.shape = output, first.context, prepared.shape
    if scope.recording and any(sources := [array.live_entry for array in inputs]):
        call = Call(scope.training, random.generator(), first.context, prepared.saved)
        tape.add_step(operation.name, operation.kernel, call, sources, inputs, (result,))
    return result


def _prepare(operation: Operation, signature: tuple[Any, ...]) -> Prepared | None:
    training, *shapes = signature
    only_reads = 0 < len(shapes) <= operation.first_state and operation.keeps_dense
    prepared = prepare(operation.kernel, shapes, training) if only_reads else None
    if len(operation.prepared) >= MOST_SIGNATURES:
        operation.prepared.clear()
    operation.prepared[signature] = prepared
    return prepared
