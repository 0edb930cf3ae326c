"""Partial shape inference as MXNet reports it, which is less than binding can infer."""

from __future__ import annotations

import math

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import (
    UNKNOWN,
    Shape,
    Shapes,
    is_complete,
)
from mxloom_runtime.operators.table import Operation

_WAIT_FOR_RANK = {"Convolution", "Deconvolution", "Embedding", "FullyConnected", "RNN"}
"""These infer nothing about their weights until their data's rank is known."""
_WAIT_FOR_LENGTHS = {
    *("Flatten", "LRN", "argmax", "argmin", "norm", "one_hot", "squeeze", "stack", "tile", "where"),
    *("LinearRegressionOutput", "LogisticRegressionOutput", "MAERegressionOutput"),
}
_CARRY_UNKNOWN_LENGTHS = {"Pad", "UpSampling", "_np_cumsum", "depth_to_space", "repeat", "reverse"}
"""These pass unknown lengths on, though their kernels' shape rules need every length."""
_TRIAL_LENGTHS = (720, 1440)


def spread(operation: Operation, inputs: Shapes, outputs: Shapes) -> None:
    name, data = operation.name, inputs[0] if inputs else ()
    is_partial = data is not None and UNKNOWN in data
    if data is None and name in _WAIT_FOR_RANK:
        return
    was_known = any(shape is not None for shape in outputs)
    if not was_known and is_partial and name in _WAIT_FOR_LENGTHS:
        return
    if name == "take" and UNKNOWN in (inputs[1] or ()):
        return
    operation.kernel.infer_shapes(inputs, outputs)
    if name.startswith("broadcast_") and len(inputs) == 2 and outputs[0] and not was_known:
        outputs[0] = _unknown_where_any_is(outputs[0], inputs)
    if name == "Reshape" and data and data.count(UNKNOWN) == 1 and is_complete(outputs[0]):
        rest = math.prod(length for length in data if length != UNKNOWN)
        inputs[0] = _filled(data, math.prod(outputs[0]) // rest if rest else UNKNOWN)
    if is_partial and name in _CARRY_UNKNOWN_LENGTHS and outputs[0] is None:
        first, second = (_tried(operation, inputs, length) for length in _TRIAL_LENGTHS)
        if first and second:
            outputs[0] = tuple(a if a == b else UNKNOWN for a, b in zip(first, second, strict=True))


def _unknown_where_any_is(output: Shape, inputs: Shapes) -> Shape:
    unknown = {at - len(s) for s in inputs if s for at, length in enumerate(s) if length == UNKNOWN}
    return tuple(UNKNOWN if at in unknown else n for at, n in enumerate(output, -len(output)))


def _filled(shape: Shape, length: int) -> Shape:
    return tuple(length if each == UNKNOWN else each for each in shape)


def _tried(operation: Operation, inputs: Shapes, length: int) -> Shape | None:
    """The output's shape if every unknown length were this one."""
    outputs: Shapes = [None]
    try:
        filled: Shapes = [shape and _filled(shape, length) for shape in inputs]
        operation.kernel.infer_shapes(filled, outputs)
    except MXNetError:
        return None
    return outputs[0]
