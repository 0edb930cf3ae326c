"""The fused RNN operator, as one ONNX node for each layer."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.onnx.forms.sequences import reversed_in_time
from mxloom_runtime.onnx.site import Site
from mxloom_runtime.onnx.values import INT32, INT64, Value

Weights = Mapping[str, Value]
_NODES = {"lstm": "LSTM", "gru": "GRU", "rnn_relu": "RNN", "rnn_tanh": "RNN"}
_GATE_ORDERS = {"lstm": [0, 3, 1, 2], "gru": [1, 0, 2]}
"""For each gate in ONNX's order, its position in MXNet's."""


def _unpacked(at: Site, parameters: Value, features: int) -> list[dict[str, Value]]:
    sweeps: list[dict[str, Value]] = [{} for _ in range(at.kernel.sweeps)]
    start = 0
    for sweep, name, shape in at.kernel.parts(features, len(sweeps)):
        stop = start + math.prod(shape)
        sweeps[sweep][name], start = parameters.slice(0, start, stop).reshape(shape), stop
    return sweeps


def _native_layer(
    at: Site, data: Value, sweeps: Sequence[Weights], states: Sequence[Value], lengths: Value | None
) -> list[Value]:
    mode, size = at["mode"], at["state_size"]
    rows = [gate * size + row for gate in _GATE_ORDERS.get(mode, [0]) for row in range(size)]

    def stacked(name: str) -> Value:
        return at.graph.concat([each[name].take(rows, 0).unsqueeze(0) for each in sweeps], 0)

    attributes: dict[str, Any] = {
        "hidden_size": size,
        "direction": "bidirectional" if at["bidirectional"] else "forward",
        "linear_before_reset": 1 if mode == "gru" else None,
        "activations": ["Relu"] * len(sweeps) if mode == "rnn_relu" else None,
    }
    bias = at.graph.concat([stacked("input_bias"), stacked("hidden_bias")], 1)
    steps = lengths.cast(INT32) if lengths else None
    operands = [data, stacked("input"), stacked("hidden"), bias, steps, *states]
    output, *final = at.graph.apply_many(
        _NODES[mode], operands, [None] * (1 + len(states)), **attributes
    )
    if steps:
        # An empty sequence keeps its states, where ONNX Runtime gives zeros.
        final = list(map((steps > 0).unsqueeze(1).where, final, states))
    return [output.transpose(0, 2, 1, 3).reshape([0, 0, size * len(sweeps)]), *final]


def _scanned_lstm(
    at: Site, data: Value, weights: Weights, states: Sequence[Value], lengths: Value | None
) -> list[Value]:
    def step(hidden: Value, cell: Value, fresh: Value, time: Value) -> list[Value]:
        gates = fresh + hidden @ weights["hidden"].transpose(1, 0)
        admit, keep, proposal, emit = at.graph.apply_many("Split", [gates], [None] * 4, axis=1)
        new_cell = keep.apply("Sigmoid") * cell + admit.apply("Sigmoid") * proposal.apply("Tanh")
        if (low := at["lstm_state_clip_min"]) is not None:
            if at["lstm_state_clip_nan"]:
                new_cell = new_cell.is_nan().where(low, new_cell)
            new_cell = new_cell.clip(low, at["lstm_state_clip_max"])
        output = emit.apply("Sigmoid") * new_cell.apply("Tanh")
        if "projection" in weights:
            output = output @ weights["projection"].transpose(1, 0)
        if not lengths:
            return [output, new_cell, output]
        running = (time < lengths.cast(INT64)).unsqueeze(1)
        return [
            running.where(output, hidden),
            running.where(new_cell, cell),
            running.where(output, 0),
        ]

    fresh = data @ weights["input"].transpose(1, 0) + weights["input_bias"] + weights["hidden_bias"]
    operands = [*states, fresh, at.graph.range(data.size(0))]
    body = at.graph.body([each.dtype for each in operands], step)
    *final, output = at.graph.apply_many("Scan", operands, [None] * 3, body=body, num_scan_inputs=2)
    return [output, *final]


def _scanned_layer(
    at: Site, data: Value, sweeps: Sequence[Weights], states: Sequence[Value], lengths: Value | None
) -> list[Value]:
    """ONNX's LSTM has no projection, and does not clip its cell state."""
    results = []
    for direction, weights in enumerate(sweeps):
        own = [state.take(direction, 0) for state in states]
        source = reversed_in_time(data, lengths) if direction else data
        output, *final = _scanned_lstm(at, source, weights, own, lengths)
        output = reversed_in_time(output, lengths) if direction else output
        results.append([output, *(state.unsqueeze(0) for state in final)])
    return list(map(at.graph.concat, zip(*results, strict=True), (2, 0, 0)))


def rnn(at: Site, data: Value, parameters: Value, *others: Value) -> list[Value]:
    assert data.sample
    states, lengths = (others[:-1], others[-1]) if at["use_sequence_length"] else (others, None)
    sweeps, directions = _unpacked(at, parameters, data.sample[2]), at.kernel.directions
    is_native = not at["projection_size"] and at["lstm_state_clip_min"] is None
    layer, finals = _native_layer if is_native else _scanned_layer, []
    for start in range(0, len(sweeps), directions):
        own = [state.slice(0, start, start + directions) for state in states]
        data, *final = layer(at, data, sweeps[start : start + directions], own, lengths)
        finals.append(final)
    return [data, *(at.graph.concat(parts, 0) for parts in zip(*finals, strict=True))]
