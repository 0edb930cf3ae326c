"""Applies a registered operator to arrays or to symbols."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.array import imperative
from mxloom_runtime.array.custom.kernel import custom_operation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadTypeError, MXNetError
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.operators.table import Operation


def _prepare(
    operand: type, inputs: Sequence[Any], op_type: str, settings: Mapping[str, Any]
) -> tuple[Operation, list[Any]]:
    named = {key: value for key, value in settings.items() if isinstance(value, operand)}
    plain = {key: value for key, value in settings.items() if key not in named}
    for key, value in plain.items():
        if not isinstance(value, str | int | float | list | tuple | None):
            raise BadTypeError(f"the setting '{key}' of '{op_type}' cannot be written as text")
    operation = custom_operation(op_type, {key: str(value) for key, value in plain.items()})
    names = [declared.name for declared in operation.inputs]
    if len(inputs) > len(names) or named.keys() - set(names[len(inputs) :]):
        raise MXNetError(f"the inputs of '{op_type}' are {', '.join(names)}, each given once")
    return operation, [*inputs, *map(named.get, names[len(inputs) :])]


def on_arrays(
    inputs: Sequence[NDArray], op_type: str, name: str | None, settings: Mapping[str, Any]
) -> NDArray | list[NDArray]:
    operation, arrays = _prepare(NDArray, inputs, op_type, settings)
    if None in arrays:
        raise MXNetError(
            f"'{op_type}' needs its input '{operation.inputs[arrays.index(None)].name}'"
        )
    outputs = imperative.run(operation, arrays)
    return outputs[0] if len(outputs) == 1 else outputs


def on_symbols(
    inputs: Sequence[Symbol], op_type: str, name: str | None, settings: Mapping[str, Any]
) -> Symbol:
    return building.node(*_prepare(Symbol, inputs, op_type, settings), name)
