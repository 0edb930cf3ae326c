"""Applies an operator to arrays, with its settings as text."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from mxloom_runtime.array import imperative
from mxloom_runtime.array.autograd import tape
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.context import HOST, Context
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shape_convention import is_np_shape
from mxloom_runtime.graph.symbol.json_reader import operation_from_text
from mxloom_runtime.graph.symbol.naming import is_free_form
from mxloom_runtime.libmxnet import codes
from mxloom_runtime.libmxnet.array_functions import ARRAY_FUNCTIONS
from mxloom_runtime.libmxnet.arrays import Unset, unless_unset
from mxloom_runtime.libmxnet.operators import Operator
from mxloom_runtime.operators.table import Operation

Outputs = Sequence[NDArray | None] | None
"""The arrays to write to. Without them, a call returns new ones."""


def invoke(
    operator: Operator,
    inputs: Sequence[NDArray],
    outputs: Outputs,
    keys: Sequence[str],
    values: Sequence[str],
) -> list[NDArray] | None:
    return invoke_with_stypes(operator, inputs, outputs, keys, values)[0]


def invoke_with_stypes(
    operator: Operator,
    inputs: Sequence[NDArray],
    outputs: Outputs,
    keys: Sequence[str],
    values: Sequence[str],
) -> tuple[list[NDArray] | None, list[int]]:
    given, settings = required_outputs(outputs), dict(zip(keys, values, strict=True))
    if any(isinstance(array, Unset) for array in inputs):
        raise MXNetError(f"{operator.name}: an input is an array that was never set")
    targets = given if all(map(unless_unset, given)) else []
    if function := ARRAY_FUNCTIONS.get(operator.name):
        try:
            results = function.run(inputs, settings, targets[0] if targets else None)
        except MXNetError as error:
            raise error.within(f"{operator.name}: ") from None
    else:
        results = _run(operator, inputs, settings, targets)
    return delivered(results, given)


def required_outputs(outputs: Outputs) -> list[NDArray]:
    found = [array for array in outputs or () if array]
    if len(found) < len(outputs or ()):
        raise MXNetError("one of the outputs is a null pointer")
    return found


def delivered(
    results: list[NDArray], given: Sequence[NDArray]
) -> tuple[list[NDArray] | None, list[int]]:
    """The new arrays, or None if the caller gave its own, and the outputs' storage types."""
    if given and len(given) != len(results):
        raise MXNetError(f"there are {len(results)} outputs, but {len(given)} were given")
    for target, result in zip(given, results, strict=False):
        if isinstance(target, Unset):
            target.become(result)
        elif target is not result:
            result.copyto(target)
    return None if given else results, [codes.STYPES.index(a.stype) for a in given or results]


def _run(
    operator: Operator, inputs: Sequence[NDArray], settings: dict[str, str], targets: list[NDArray]
) -> list[NDArray]:
    context: Context | None = None
    if operator.name != "Custom" and (place := settings.pop("ctx", "")) not in ("", "None"):
        context = codes.context_from_text(place)
    if operator.count_setting:
        settings.setdefault(operator.count_setting.decode(), str(len(inputs)))
    if targets and not inputs:
        _describe_output(operator, settings, targets[0])
    if operator.name == "Custom":
        operation = operation_from_text("Custom", settings)
    else:
        operation = _operation(operator.name, tuple(settings.items()), is_np_shape())
    operation.require_input_count(len(inputs))
    if (
        operator.name == "_scatter_set_nd"
        and targets == list(inputs[:1])
        and tape.is_wanted(inputs)
    ):
        # This is `array[indices] = values`, whose gradient the operator would lose.
        array, values, indices = inputs
        array.set_at([NDArray(each, HOST) for each in indices.to_array()], values)
        return targets
    if targets:
        return imperative.run_into(operation, list(inputs), targets)
    return imperative.run(operation, inputs, None if inputs else context)


def _describe_output(operator: Operator, settings: dict[str, str], out: NDArray) -> None:
    """The output of an operator without inputs stands for its shape and its dtype."""
    for key, value in (("shape", str(out.shape)), ("dtype", out.dtype.name)):
        if key in operator.description[2] and settings.get(key, "None") in ("None", "()", "[]"):
            settings[key] = value


@lru_cache(1024)
def _operation(name: str, settings: tuple[tuple[str, str], ...], _numpy_shapes: bool) -> Operation:
    return operation_from_text(name, {k: text for k, text in settings if not is_free_form(k)})
