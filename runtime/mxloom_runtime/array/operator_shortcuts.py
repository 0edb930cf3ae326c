"""Takes a host's call of an operator straight to its prepared calls, if its settings are known."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.exports import Export
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.wire import OMITTED
from mxloom_runtime.array import imperative, prepared_calls
from mxloom_runtime.core.nesting import flattened
from mxloom_runtime.core.scope import OUTERMOST, Scope
from mxloom_runtime.operators import table
from mxloom_runtime.operators.lowering import has_lowering
from mxloom_runtime.operators.table import Operation

_MOST_SETTINGS = 64
_ABSENT = {type(None), type(OMITTED)}
_PLAIN = {bool, int, float, str, *_ABSENT}


def _operation_of(export: Export, values: Sequence[Any], settings: Any) -> Operation | None:
    """None unless the call is valid, and the text of its settings stands for their values."""
    assert export.operator
    if not _PLAIN.issuperset(map(type, flattened(settings))):
        return None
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
    count, is_variadic = len(declared.inputs), declared.variadic
    if not count or declared.follows_convention or "ctx" in names:
        return None
    if names[:count] != [each.name for each in declared.inputs]:
        return None
    out, known = names.index("out"), dict[object, Operation]()

    def shortcut(scope: Scope | None, *values: Any) -> Any:
        target = values[out] if len(values) > out else None
        if len(values) < count or (target is not None and target is not OMITTED):
            return NotImplemented
        # Keyed by repr, since 1, 1.0 and True compare equal, as do 0.0 and -0.0.
        key: object = repr(values[count:])
        if is_variadic:
            if type(values[0]) not in (list, tuple):
                return NotImplemented
            key = key, len(values[0])
        if not (operation := known.get(key)):
            if not (operation := _operation_of(export, values, values[count:])):
                return NotImplemented
            if len(known) >= _MOST_SETTINGS:
                known.clear()
            known[key] = operation
        taken = len(operation.inputs)
        if taken < count and not _ABSENT.issuperset(map(type, values[taken:count])):
            return NotImplemented
        inputs = values[0] if is_variadic else values[:taken]
        return prepared_calls.run(operation, inputs, scope or OUTERMOST) or NotImplemented

    return shortcut if has_lowering(table.kernel_class(declared.name)) else None


catalog.shortcut_makers[imperative.call_operator] = _shortcut_for
