"""Activations, softmax, and the loss heads as they are in inference."""

from __future__ import annotations

import math

import numpy as np

from mxloom_runtime.onnx.site import NoFormError, Site
from mxloom_runtime.onnx.values import INT64, Value

_NODES = {
    "relu": "Relu",
    "sigmoid": "Sigmoid",
    "tanh": "Tanh",
    "softrelu": "Softplus",
    "softsign": "Softsign",
}


def first(at: Site, data: Value, *unused: Value) -> Value:
    return data


def each(at: Site, *inputs: Value) -> tuple[Value, ...]:
    return inputs


def activation(at: Site, data: Value) -> Value:
    floats = data if data.dtype.kind == "f" else data.cast(np.dtype(np.float64))
    return floats.apply(_NODES[at["act_type"]])


def leaky_relu(at: Site, data: Value, gamma: Value | None = None) -> Value:
    match at["act_type"]:
        case "prelu":
            assert gamma
            # ONNX aligns the slopes with the last axis, and MXNet with the channels.
            if gamma.rank == 1 and data.rank > 2:
                gamma = gamma.reshape([-1, *[1] * (data.rank - 2)])
            return data.apply("PRelu", gamma)
        case "gelu":
            return data * ((data / math.sqrt(2)).apply("Erf") + 1) * 0.5
        case "elu":
            return data.apply("Elu", alpha=float(at["slope"]))
        case "selu":
            return data.apply("Selu")
        case "rrelu":
            return data.apply("LeakyRelu", alpha=(at["lower_bound"] + at["upper_bound"]) / 2)
    return data.apply("LeakyRelu", alpha=float(at["slope"]))


def dropout(at: Site, data: Value) -> Value:
    if at["mode"] == "always" and at["p"]:
        raise NoFormError("mode 'always' is random")
    return data


def _scores(at: Site, data: Value) -> Value:
    return data.cast(np.result_type(data.dtype, at.dtype)) / at.kernel.temperature


def softmax(at: Site, data: Value, length: Value | None = None) -> Value:
    axis, scores = at.kernel.axis % data.rank, _scores(at, data)
    if not length:
        return scores.apply("Softmax", axis=axis)
    positions = at.graph.range(data.size(axis)).reshape([-1, *[1] * (data.rank - axis - 1)])
    sizes = data.sizes
    inside = positions < length.cast(INT64).reshape([*sizes[:axis], 1, *sizes[axis + 1 :]])
    lowest = float(np.finfo(scores.dtype).min)
    return inside.where(inside.where(scores, lowest).apply("Softmax", axis=axis), 0)


def log_softmax(at: Site, data: Value) -> Value:
    return _scores(at, data).apply("LogSoftmax", axis=at.kernel.axis)


def softmax_output(at: Site, data: Value, label: Value) -> Value:
    if at["multi_output"]:
        return data.apply("Softmax", axis=1)
    if at["preserve_shape"] or data.rank == 2:
        return data.apply("Softmax", axis=-1)
    return data.reshape([0, -1]).apply("Softmax", axis=1).reshape(data.sizes)


def ctc_output(at: Site, data: Value, label: Value) -> Value:
    return data.apply("Softmax", axis=-1)


def logistic_output(at: Site, data: Value, label: Value) -> Value:
    return data.apply("Sigmoid")


def softmax_cross_entropy(at: Site, data: Value, label: Value) -> Value:
    shares = data.apply("Softmax", axis=1)
    chosen = shares.apply("GatherElements", label.cast(INT64).unsqueeze(1), axis=1)
    return -chosen.apply("Max", 1e-8).apply("Log").reduce("Sum", [0]).reshape([1])
