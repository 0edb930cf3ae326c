"""Runs an operator on arrays eagerly, and records it if autograd is on."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.array import lazy_updates, numpy_array, sparse
from mxloom_runtime.array.autograd import tape
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.backends.cpu.program import native
from mxloom_runtime.core import profiling, random, scope
from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.context import Context, current_context
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.limits import require_possible
from mxloom_runtime.core.shapes import Shapes
from mxloom_runtime.operators import eager, table
from mxloom_runtime.operators.sparse import dispatch
from mxloom_runtime.operators.sparse.values import stored, with_stored
from mxloom_runtime.operators.table import Operation

_MOST_SIGNATURES = 64


def new_call(context: Context) -> Call:
    return Call(scope.current().training, random.generator(), context)


def call_operator(name: str, arguments: Mapping[str, Any]) -> NDArray | list[NDArray]:
    context = arguments.get("ctx")
    operation = table.operation(name, _for_source(arguments) if "ctx" in arguments else arguments)
    inputs = table.operands(name, operation, arguments)
    if None in inputs:
        raise MXNetError(f"{name} needs its input '{operation.inputs[inputs.index(None)].name}'")
    out = arguments["out"]
    if out is None:
        outputs = run(operation, inputs, context)
    else:
        outputs = run_into(operation, inputs, out if isinstance(out, list) else [out])
    return outputs[0] if len(outputs) == 1 else outputs


def _for_source(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The settings of an operator that makes an array, whose `out` can stand for its shape."""
    settings, out = {**arguments, "ctx": ""}, arguments["out"]
    if isinstance(out, NDArray) and "shape" in settings:
        settings["shape"] = settings["shape"] or out.shape
        settings["dtype"] = settings["dtype"] or out.dtype.name
    return settings


def apply(name: str, *inputs: NDArray, **settings: Any) -> NDArray:
    return run(table.operation(name, settings), inputs)[0]


def run(
    operation: Operation, inputs: Sequence[NDArray], context: Context | None = None
) -> list[NDArray]:
    if (output := native.run_prepared(scope.current(), operation, inputs)) is not NotImplemented:
        return [output]
    signature = tuple([(array.shape, array.dtype) for array in inputs])
    if signature not in operation.valid_inputs:
        _validate(operation, inputs)
        if len(operation.valid_inputs) >= _MOST_SIGNATURES:
            operation.valid_inputs.clear()
        operation.valid_inputs.add(signature)
    call = new_call(context or (inputs[0].context if inputs else current_context()))
    is_dense = operation.keeps_dense
    for array in inputs:
        if array.stype != "default":
            is_dense = False
        if array.context is not call.context:
            require_same_memory(operation.name, call.context, array.context)
    for at, array in enumerate(inputs[operation.first_state :], operation.first_state):
        if array.stype == "csr":
            return _run_with_dense_state(operation, inputs, at, context)
        # The kernel must get the state's own memory, not a dense copy of it.
        lazy_updates.writable(array)
    compute = _run_dense if is_dense else _run_sparse
    if profiling.is_on:
        with profiling.timed(operation.name, call.context):
            outputs = compute(operation, inputs, call)
    else:
        outputs = compute(operation, inputs, call)
    if inputs and inputs[0].is_numpy:
        outputs = list(map(numpy_array.marked, outputs))
    tape.record(operation.name, operation.kernel, call, inputs, outputs)
    return outputs


def _run_dense(operation: Operation, inputs: Sequence[NDArray], call: Call) -> list[NDArray]:
    values = [array.dense() for array in inputs]
    results = eager.forward(operation.kernel, values, call)
    return [NDArray(_owned(result, values), call.context) for result in results]


def _run_with_dense_state(
    operation: Operation, inputs: Sequence[NDArray], at: int, context: Context | None
) -> list[NDArray]:
    """A csr state has no memory that a kernel could update in place."""
    state = inputs[at].tostype("default")
    outputs = run(operation, [*inputs[:at], state, *inputs[at + 1 :]], context)
    inputs[at].write(state.value())
    return outputs


def _run_sparse(operation: Operation, inputs: Sequence[NDArray], call: Call) -> list[NDArray]:
    values = [array.value() for array in inputs]
    memory = list(map(stored, values))
    return [
        sparse.wrap(with_stored(result, _owned(stored(result), memory)), call.context)
        for result in dispatch.forward(operation, values, call)
    ]


def require_same_memory(subject: str, first: Context, second: Context) -> None:
    if first is not second and (first.is_gpu or second.is_gpu):
        raise MXNetError(
            f"{subject} cannot mix arrays on {first} and {second}; move one with as_in_context"
        )


def run_into(operation: Operation, inputs: list[NDArray], targets: list[NDArray]) -> list[NDArray]:
    if len(targets) != len(operation.kernel.output_names()):
        count = len(operation.kernel.output_names())
        raise MXNetError(f"{operation.name} has {count} outputs, but 'out' has {len(targets)}")
    # Before anything runs, since some operators also write to their states.
    _validate(operation, inputs, targets)
    for target in targets:
        target.require_writable()
    if lazy_updates.applies_in_place(operation, inputs, targets[0]):
        for array in inputs:
            require_same_memory(operation.name, targets[0].context, array.context)
        lazy_updates.update_in_place(operation.kernel, inputs, new_call(targets[0].context))
        return targets
    results = run(operation, inputs, None if inputs else targets[0].context)
    return [each.copyto(to) for each, to in zip(results, targets, strict=True)]


def _validate(
    operation: Operation, inputs: Sequence[NDArray], targets: Sequence[NDArray] = ()
) -> None:
    unknown = [None] * len(operation.kernel.output_names())
    shapes: Shapes = [target.shape for target in targets] or list(unknown)
    dtypes: DTypes = [target.dtype for target in targets] or list(unknown)
    try:
        operation.kernel.infer_shapes([array.shape for array in inputs], shapes)
        for shape in filter(None, shapes):
            require_possible(shape)
        operation.kernel.infer_dtypes([array.dtype for array in inputs], dtypes)
    except MXNetError as error:
        error.within(f"{operation.name}: ")
        raise


def _owned(result: Array, inputs: Sequence[Array]) -> Array:
    usable = result.flags.c_contiguous and result.flags.writeable
    if usable and not any(np.may_share_memory(result, value) for value in inputs):
        return result
    return result.copy()
