"""Partly known shapes as MXNet reports them, which is less than binding can work out."""

from __future__ import annotations

from mxloom_runtime.errors import MXNetError
from mxloom_runtime.kernels.base import Shapes
from mxloom_runtime.operators.table import Operation

_WAIT_FOR_RANK = {"Convolution", "Deconvolution", "Embedding", "FullyConnected", "RNN"}
"""They say nothing of their weights until something is known of their data."""
_WAIT_FOR_LENGTHS = {
    *("Flatten", "LRN", "argmax", "argmin", "norm", "one_hot", "stack", "tile", "where"),
    *("LinearRegressionOutput", "LogisticRegressionOutput", "MAERegressionOutput"),
}
_CARRY_UNKNOWN_LENGTHS = {"Pad", "UpSampling", "_np_cumsum", "depth_to_space", "repeat", "reverse"}
"""Their kernels want every length."""
_TRIAL_LENGTHS = (720, 1440)


def spread(operation: Operation, inputs: Shapes, outputs: Shapes) -> None:
    name, data = operation.name, inputs[0] if inputs else ()
    is_partial = data is not None and 0 in data
    if data is None and name in _WAIT_FOR_RANK:
        return
    if not any(outputs) and is_partial and name in _WAIT_FOR_LENGTHS:
        return
    if name == "take" and 0 in (inputs[1] or ()):
        return
    operation.kernel.infer_shapes(inputs, outputs)
    if is_partial and name in _CARRY_UNKNOWN_LENGTHS and outputs[0] is None:
        first, second = (_tried(operation, inputs, length) for length in _TRIAL_LENGTHS)
        if first and second:
            outputs[0] = tuple(a if a == b else 0 for a, b in zip(first, second, strict=True))


def _tried(operation: Operation, inputs: Shapes, length: int) -> tuple[int, ...] | None:
    """The output's shape if every unknown length were this one."""
    outputs: Shapes = [None]
    try:
        filled: Shapes = [shape and tuple(each or length for each in shape) for shape in inputs]
        operation.kernel.infer_shapes(filled, outputs)
    except MXNetError:
        return None
    return outputs[0]
