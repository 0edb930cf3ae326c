"""Normalization layers, in inference mode."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.onnx.site import Site
from mxloom_runtime.onnx.values import FLOAT32, Value


def _along(vector: Value, axis: int, rank: int) -> Value:
    return vector.reshape([-1, *[1] * (rank - axis - 1)])


def _wide(value: Value) -> Value:
    """Squares overflow float16."""
    return value.cast(np.promote_types(value.dtype, FLOAT32))


def batch_norm(
    at: Site, data: Value, gamma: Value, beta: Value, mean: Value, variance: Value
) -> list[Value]:
    rank, axis = data.rank, at["axis"] % data.rank
    if at["fix_gamma"]:
        gamma = at.graph.full(gamma.sizes, 1, gamma.dtype)
    values = data.cast(mean.dtype)
    values = values.unsqueeze(0) if rank == 1 else values.moved(axis, 1, rank)
    output = values.apply(
        "BatchNormalization", gamma, beta, mean, variance, epsilon=float(at["eps"])
    )
    output = output.squeeze(0) if rank == 1 else output.moved(1, axis, rank)
    return [output, mean, 1 / (variance + at["eps"]).apply("Sqrt")]


def batch_norm_with_relu(at: Site, *inputs: Value) -> list[Value]:
    output, *statistics = batch_norm(at, *inputs)
    return [output.apply("Relu"), *statistics]


def _standardized(at: Site, data: Value, axes: Sequence[int]) -> list[Value]:
    mean = _wide(data).reduce("Mean", axes)
    centered = _wide(data) - mean
    deviation = ((centered * centered).reduce("Mean", axes) + at["eps"]).apply("Sqrt")
    return [(centered / deviation).cast(data.dtype), mean, deviation]


def layer_norm(at: Site, data: Value, gamma: Value, beta: Value) -> list[Value]:
    rank, axis = data.rank, at["axis"] % data.rank
    output, *statistics = _standardized(at, data, [axis])
    if axis == rank - 1:
        output = data.apply("LayerNormalization", gamma, beta, epsilon=float(at["eps"]))
    else:
        output = output * _along(gamma, axis, rank) + _along(beta, axis, rank)
    return [output, *statistics]


def instance_norm(at: Site, data: Value, gamma: Value, beta: Value) -> Value:
    return data.apply("InstanceNormalization", gamma, beta, epsilon=float(at["eps"]))


def group_norm(at: Site, data: Value, gamma: Value, beta: Value) -> list[Value]:
    output, *statistics = _standardized(at, data.reshape([0, at["num_groups"], -1]), [2])
    output = output * _along(gamma, 1, 3) + _along(beta, 1, 3)
    return [output.reshape(data.sizes), *(each.squeeze(2) for each in statistics)]


def l2_normalization(at: Site, data: Value) -> Value:
    axes = [1] if at["mode"] == "channel" else range(1 + (at["mode"] == "spatial"), data.rank)
    data = _wide(data)
    return data / ((data * data).reduce("Sum", axes) + at["eps"]).apply("Sqrt")


def local_response(at: Site, data: Value) -> Value:
    alpha, beta, bias, size = float(at["alpha"]), float(at["beta"]), float(at["knorm"]), at["nsize"]
    if alpha > 0 and beta > 0:
        return data.apply("LRN", alpha=alpha, beta=beta, bias=bias, size=size)
    # ONNX Runtime's LRN refuses the others.
    pads = [size // 2, 0, 0] * 2
    means = (
        (data * data)
        .unsqueeze(1)
        .apply("AveragePool", kernel_shape=[size, 1, 1], pads=pads, count_include_pad=1)
    )
    return data * (means.squeeze(1) * alpha + bias).apply("Pow", -beta)
