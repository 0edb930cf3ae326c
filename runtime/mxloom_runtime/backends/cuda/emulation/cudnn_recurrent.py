"""The recurrent layers of the mock of cuDNN: one layer in one direction, by NVIDIA's equations."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from mxloom_runtime.backends.cuda.emulation.cudnn_descriptors import DTYPES, MockDescriptors
from mxloom_runtime.backends.cuda.emulation.foreign import BYTE, Region, require
from mxloom_runtime.core.arrays import Array

_RELU, _TANH, _LSTM, _GRU = range(4)
_WORKSPACE = 100
_AFTER_FORWARD, _AFTER_DATA_GRADIENT = 1, 2

StepBack = Callable[[Array, Array], tuple[Array, Array, Any, Array]]
"""From the gradients of h and c to those of both sums, of h apart from its sum, and of c."""


def _step(mode: int, fresh: Array, carried: Array, h: Array, c: Any) -> tuple[Array, Any, StepBack]:
    total = fresh + carried
    squashed = 1 / (1 + np.exp(-total))
    if mode == _LSTM:
        (i, f, _, o), g = np.split(squashed, 4, 1), np.tanh(np.split(total, 4, 1)[2])
        cell = f * c + i * g

        def lstm_back(dh: Array, dc: Array) -> Any:
            dc = dc + dh * o / np.cosh(cell) ** 2
            of_i, of_f, of_g = dc * g * i * (1 - i), dc * c * f * (1 - f), dc * i * (1 - g * g)
            gates = np.hstack([of_i, of_f, of_g, dh * np.tanh(cell) * o * (1 - o)])
            return gates, gates, 0, dc * f

        return o * np.tanh(cell), cell, lstm_back
    if mode == _GRU:
        (r, z, _), kept = np.split(squashed, 3, 1), np.split(carried, 3, 1)[2]
        n = np.tanh(np.split(fresh, 3, 1)[2] + r * kept)

        def gru_back(dh: Array, dc: Array) -> Any:
            of_n = dh * (1 - z) * (1 - n * n)
            shared = [of_n * kept * r * (1 - r), dh * (h - n) * z * (1 - z)]
            return np.hstack([*shared, of_n]), np.hstack([*shared, of_n * r]), dh * z, dc

        return (1 - z) * n + z * h, c, gru_back
    output = np.maximum(total, 0) if mode == _RELU else np.tanh(total)
    slope = total > 0 if mode == _RELU else 1 - output**2
    return output, c, lambda dh, dc: (dh * slope, dh * slope, 0, dc)


class _Layer:
    """Its weights are not in MXNet's order, and its biases have gaps, so a caller has to ask."""

    def __init__(self, mode: int, dtype: Any, features: int, units: int) -> None:
        self.mode, self.dtype, self.features, self.units = mode, dtype, features, units
        self.gates, self.size = (1, 1, 4, 3)[mode], 0
        self.biases = [self._take((units,), gap=1) for _ in range(2 * self.gates)]
        widths = [features] * self.gates + [units] * self.gates
        self.matrices = [self._take((units, width), gap=0) for width in widths]
        self.parts = [np.concatenate(each) for each in self._halves(self.matrices, self.biases)]
        """The positions of both matrices and of both biases."""

    def _take(self, shape: tuple[int, ...], gap: int) -> Array:
        positions = self.size + np.arange(math.prod(shape)).reshape(shape)
        self.size += positions.size + gap
        return positions

    def _halves(self, *lists: list[Array]) -> list[list[Array]]:
        return [half for each in lists for half in (each[: self.gates], each[self.gates :])]

    def run(self, weights: Array, x: Array, h: Array, c: Any) -> list[tuple[Array, Any, StepBack]]:
        w, r, w_bias, r_bias = (weights[at].astype(float) for at in self.parts)
        steps = []
        for sample in x:
            steps.append(_step(self.mode, sample @ w.T + w_bias, h @ r.T + r_bias, h, c))
            h, c, _ = steps[-1]
        return steps


class MockRecurrent(MockDescriptors):
    """The reserve holds a stage, the data, and then the weights' gradient, in float64."""

    def set_dropout_descriptor(self, descriptor: Any, _: Any, rate: float, *rest: Any) -> None:
        self.describe(descriptor, rate=rate)

    def set_rnn_descriptor(self, descriptor: Any, _: int, mode: int, *rest: Any) -> None:
        biases, directions, skips, code, computed_in, math_type, *rest_of_it = rest
        features, units, projected, layers, dropout, flags = rest_of_it
        settings = biases, directions, skips, projected, layers, flags
        require(settings == (2, 0, 0, units, 1, 0), f"the mock has no layer with {settings}")
        self.require_exact(DTYPES[code], computed_in, math_type)
        layer = _Layer(mode, DTYPES[code], features, units)
        self.describe(descriptor, layer=layer, dropout=dropout)

    def set_rnn_data_descriptor(self, descriptor: Any, code: int, _: int, *rest: Any) -> None:
        steps, samples, width, lengths, _ = rest
        require(set(lengths[0:samples]) == {steps}, "the sequences are not equally long")
        self.describe(descriptor, shape=(steps, samples, width), dtype=DTYPES[code])

    def _layer(self, rnn: Any) -> Any:
        require(self.object_at(self.object_at(rnn).dropout).rate == 0, "cuDNN would draw masks")
        return self.object_at(rnn).layer

    def get_rnn_weight_space_size(self, _: Any, rnn: Any, size: Any) -> None:
        size[0] = self._layer(rnn).size * self._layer(rnn).dtype.itemsize

    def get_rnn_weight_params(self, _: Any, rnn: Any, *rest: Any) -> None:
        layer, (_, size, weights, gate, _, matrix, _, bias) = self._layer(rnn), rest
        self.view(self._weights(layer, size, weights), self.devices.current)
        for result, positions in ((matrix, layer.matrices), (bias, layer.biases)):
            result[0] = weights + int(positions[gate].min()) * layer.dtype.itemsize

    def get_rnn_temp_space_sizes(self, _: Any, rnn: Any, mode: int, data: Any, *sizes: Any) -> None:
        count = 1 + math.prod(self.object_at(data).shape) + self._layer(rnn).size
        sizes[0][0], sizes[1][0] = _WORKSPACE, 8 * count * mode

    def _weights(self, layer: _Layer, size: int, weights: Any) -> Region:
        require(size == layer.size * layer.dtype.itemsize, "the weights have another size")
        return Region(weights, (layer.size,), layer.dtype)

    def _spaces(self, layer: _Layer, *arguments: Any) -> list[Region]:
        weight_bytes, weights, workspace_bytes, workspace, reserve_bytes, reserve = arguments
        require(workspace_bytes >= _WORKSPACE, "the workspace is too small")
        return [
            self._weights(layer, weight_bytes, weights),
            Region(reserve, (reserve_bytes // 8,), np.dtype(float)),
            Region(workspace, (workspace_bytes,), BYTE),
        ]

    def _regions(self, descriptor: Any, *pointers: Any) -> list[Region]:
        require(not any(self.address(pointer) % 16 for pointer in pointers), "misaligned address")
        return [self.region(descriptor, pointer) for pointer in pointers]

    def rnn_forward(self, handle: Any, rnn: Any, mode: int, _: Any, *rest: Any) -> None:
        layer = self._layer(rnn)

        def forward(
            x: Array, y: Array, hx: Array, hy: Array, cx: Any, cy: Any, *spaces: Any
        ) -> None:
            weights, reserve, _ = spaces
            steps = layer.run(weights, x, hx[0], cx[0] if layer.mode == _LSTM else 0)
            y[...], hy[0] = [h for h, _, _ in steps], steps[-1][0]
            if layer.mode == _LSTM:
                cy[0] = steps[-1][1]
            if mode == self.c.CUDNN_FWD_MODE_TRAINING:
                reserve[: 1 + x.size] = _AFTER_FORWARD, *x.ravel()

        groups = rest[:2], rest[2:4], rest[4:7], rest[7:10]
        regions = [region for group in groups for region in self._regions(*group)]
        self.enqueue(handle, forward, *regions, *self._spaces(layer, *rest[10:]))

    def rnn_backward_data(self, handle: Any, rnn: Any, _: Any, *rest: Any) -> None:
        layer = self._layer(rnn)

        def backward(y: Array, dy: Array, dx: Array, hx: Array, dhy: Array, *others: Any) -> None:
            dhx, cx, dcy, dcx, weights, reserve, _ = others
            require(reserve[0] == _AFTER_FORWARD, "the reserve is not that of a training pass")
            x, of_weights = reserve[1 : 1 + dx.size].reshape(dx.shape), reserve[1 + dx.size :]
            reserve[0], of_weights[:] = _AFTER_DATA_GRADIENT, 0
            is_lstm = layer.mode == _LSTM
            steps = layer.run(weights, x, hx[0], cx[0] if is_lstm else 0)
            dh, dc = dhy[0], dcy[0] if is_lstm else 0
            for time in reversed(range(len(x))):
                fresh, carried, direct, dc = steps[time][2](dh + dy[time], dc)
                before = y[time - 1] if time else hx[0]
                terms = fresh.T @ x[time], carried.T @ before, fresh.sum(0), carried.sum(0)
                for positions, term in zip(layer.parts, terms, strict=True):
                    of_weights[positions] += term
                dx[time] = fresh @ weights[layer.parts[0]]
                dh = carried @ weights[layer.parts[1]] + direct
            dhx[0] = dh
            if is_lstm:
                dcx[0] = dc

        groups = rest[:3], rest[3:5], rest[5:9], rest[9:13]
        regions = [region for group in groups for region in self._regions(*group)]
        self.enqueue(handle, backward, *regions, *self._spaces(layer, *rest[13:]))

    def rnn_backward_weights(self, handle: Any, rnn: Any, _: int, __: Any, *rest: Any) -> None:
        def add(x: Array, hx: Array, y: Array, total: Array, reserve: Array, _: Array) -> None:
            require(reserve[0] == _AFTER_DATA_GRADIENT, "the data's gradient must come first")
            is_same = np.array_equal(reserve[1 : 1 + x.size], x.ravel(), equal_nan=True)
            require(is_same, "the data has changed since the forward pass")
            total += reserve[1 + x.size :]

        regions = [self.region(*rest[at : at + 2]) for at in (0, 2, 4)]
        self.enqueue(handle, add, *regions, *self._spaces(self._layer(rnn), *rest[6:]))
