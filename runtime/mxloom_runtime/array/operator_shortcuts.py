"""Takes a host's call of an operator straight to its prepared calls, if its settings are known."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.exports import Export
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.array import imperative
from mxloom_runtime.backends.cpu.program import native
from mxloom_runtime.operators import table
from mxloom_runtime.operators.lowering import has_lowering
from mxloom_runtime.operators.table import Operation

_MOST_SETTINGS = 64


class Known(NamedTuple):
    """What is known of one operator's function. `eager/operators.h` reads it by position."""

    input_parameters: int
    is_variadic: bool
    operations: dict[bytes, Operation | None]
    """By the settings and the count of inputs."""
    learn: Callable[[bytes, int, Sequence[Any]], Operation | None]


def _operation_of(export: Export, values: Sequence[Any]) -> Operation | None:
    """None unless the call is valid."""
    assert export.operator
    try:
        arguments = export.bind(list(values[export.takes_receiver :]))
        if export.receiver_input:
            arguments[export.receiver_input] = values[0]
        operation = table.operation(export.operator, arguments)
        table.operands(export.operator, operation, arguments)
    except Failure:
        return None
    declared = table.definition(export.operator).inputs
    return operation if list(operation.inputs) == list(declared[: len(operation.inputs)]) else None


def _shortcut_for(export: Export) -> Callable[..., Any] | None:
    declared = table.definition(export.operator or "")
    names = [export.receiver_input] * export.takes_receiver + export.names
    count = len(declared.inputs)
    if not count or declared.follows_convention or "ctx" in names:
        return None
    if names[:count] != [each.name for each in declared.inputs]:
        return None
    operations = dict[bytes, Operation | None]()

    def learn(key: bytes, given: int, values: Sequence[Any]) -> Operation | None:
        operation = _operation_of(export, values)
        if operation and not declared.variadic and len(operation.inputs) != given:
            operation = None
        if len(operations) >= _MOST_SETTINGS:
            operations.clear()
        operations[key] = operation
        return operation

    known = Known(count, declared.variadic, operations, learn)
    is_compiled = has_lowering(table.kernel_class(declared.name))
    return partial(native.call_operator, known) if is_compiled else None


catalog.shortcut_makers[imperative.call_operator] = _shortcut_for
