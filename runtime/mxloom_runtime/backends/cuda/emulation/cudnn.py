"""A mock of cuDNN. It computes in float64, from the descriptors and the pointers alone."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np

from mxloom_runtime.backends.cuda.emulation.cudnn_descriptors import window_positions
from mxloom_runtime.backends.cuda.emulation.cudnn_recurrent import MockRecurrent
from mxloom_runtime.backends.cuda.emulation.foreign import BYTE, Region, require
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.shapes import Shape

_SUGGESTIONS = {
    "forward": [(4, True), (3, True), (2, True), (1, True)],
    "backward_data": [(0, False), (2, True), (4, True), (5, True), (1, True)],
    "backward_filter": [(3, False), (6, True), (4, True), (5, True), (1, True)],
}
"""Algorithms, and whether each is deterministic. Only the last will do: before it come an FFT, one
that is not supported after all, and one whose workspace is too large."""
_ORDERS = {"forward": (0, 1, 2), "backward_data": (2, 0, 1), "backward_filter": (0, 2, 1)}
"""Where the data, the weight and the output are among a call's operands."""
_WORKSPACE = 1000
_CHANNEL = (0, 2, 3)


def _windows(data: Array, positions: Array, padding: float) -> Array:
    flat = data.reshape(*data.shape[:2], -1).astype(float)
    return np.concatenate([flat, np.full((*data.shape[:2], 1), padding)], 2)[:, :, positions]


def _scatter(target: Array, positions: Array, windows: Array) -> None:
    sums = np.zeros((*target.shape[:2], target[0, 0].size + 1))
    key: Any = np.s_[:, :, positions]
    np.add.at(sums, key, windows)
    target[...] = sums[..., :-1].reshape(target.shape)


def _convolve(direction: str, groups: int, positions: Array, *arrays: Array) -> None:
    x, w, y = (arrays[at] for at in _ORDERS[direction])
    filters = w.reshape(groups, -1, w.shape[1], positions.shape[2]).astype(float)
    heads = y.reshape(len(y), groups, -1, *y.shape[2:]).astype(float)
    windows = _windows(x, positions, 0).reshape(len(x), groups, -1, *positions.shape)
    if direction == "forward":
        y[...] = np.einsum("ngchwt,gfct->ngfhw", windows, filters).reshape(y.shape)
    elif direction == "backward_filter":
        w[...] = np.einsum("ngchwt,ngfhw->gfct", windows, heads).reshape(w.shape)
    else:
        spread = np.einsum("gfct,ngfhw->ngchwt", filters, heads)
        _scatter(x, positions, spread.reshape(*x.shape[:2], *positions.shape))
    arrays[3][:] = 255


class MockCudnn(MockRecurrent):
    refuses_convolutions = False

    def method(self, name: str) -> Any:
        for direction in _ORDERS:
            methods: dict[str, Any] = {
                f"get_convolution_{direction}_algorithm": self._suggest,
                f"get_convolution_{direction}_workspace_size": self._workspace_size,
                f"convolution_{direction}": self._convolution,
            }
            if name in methods:
                return partial(methods[name], direction)
        return super().method(name)

    def _positions(self, direction: str, convolution: Any, *descriptors: Any) -> Any:
        x, w, y = (self.object_at(descriptors[at]) for at in _ORDERS[direction])
        window = self.object_at(convolution)
        self.require_exact(x.dtype, window.computed_in, window.math_type)
        positions = window_positions(window, w.shape[2:], x.shape)
        require(x.shape[1] == window.groups * w.shape[1], "the filters do not fit the data")
        require(y.shape == (x.shape[0], w.shape[0], *positions.shape[:2]), "wrong output shape")
        return positions

    def _suggest(self, direction: str, _: Any, first: Any, second: Any, *rest: Any) -> int:
        convolution, result, most, count, found = rest
        if self.refuses_convolutions:
            return self.c.CUDNN_STATUS_NOT_SUPPORTED
        self._positions(direction, convolution, first, second, result)
        count[0] = min(most, len(_SUGGESTIONS[direction]))
        for at, (number, is_deterministic) in enumerate(_SUGGESTIONS[direction][:most]):
            found[at].algo, found[at].determinism = number, is_deterministic
        return 0

    def _workspace_size(self, direction: str, *arguments: Any) -> int:
        *_, algorithm, size = arguments
        (unsupported, _), (greedy, _) = _SUGGESTIONS[direction][-3:-1]
        size[0] = 1 << 40 if algorithm == greedy else _WORKSPACE
        return self.c.CUDNN_STATUS_NOT_SUPPORTED if algorithm == unsupported else 0

    def _convolution(self, direction: str, handle: Any, alpha: Any, *arguments: Any) -> None:
        convolution, algorithm, workspace, size, beta = arguments[4:9]
        pairs = arguments[:2], arguments[2:4], arguments[9:]
        require(algorithm == _SUGGESTIONS[direction][-1][0], f"algorithm {algorithm} will not do")
        require(size >= _WORKSPACE, "the workspace is too small")
        require(not any(self.address(pointer) % 16 for _, pointer in pairs), "misaligned address")
        regions = [self.region(*pair) for pair in pairs]
        self.require_overwriting(alpha, beta, regions[0].dtype)
        positions = self._positions(direction, convolution, *(pair[0] for pair in pairs))
        work = partial(_convolve, direction, self.object_at(convolution).groups, positions)
        self.enqueue(handle, work, *regions, Region(workspace, (size,), BYTE))

    def _pooled(self, pooling: Any, data: Shape, output: Shape) -> tuple[Array, Any]:
        """The positions of the windows, and their divisors unless it takes maxima."""
        window = self.object_at(pooling)
        positions = window_positions(window, window.kernel, data)
        require(output == (*data[:2], *positions.shape[:2]), "wrong output shape")
        if window.mode == self.c.CUDNN_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING:
            return positions, (positions >= 0).sum(2)
        return positions, None if window.mode == self.c.CUDNN_POOLING_MAX else positions.shape[2]

    def pooling_forward(self, handle: Any, pooling: Any, alpha: Any, *rest: Any) -> None:
        data, output = self.region(*rest[:2]), self.region(*rest[3:])
        self.require_overwriting(alpha, rest[2], data.dtype)
        positions, divisors = self._pooled(pooling, data.shape, output.shape)

        def pool(x: Array, y: Array) -> None:
            if divisors is None:
                y[...] = _windows(x, positions, -np.inf).max(4)
            else:
                y[...] = _windows(x, positions, 0).sum(4) / divisors

        self.enqueue(handle, pool, data, output)

    def pooling_backward(self, handle: Any, pooling: Any, alpha: Any, *rest: Any) -> None:
        output, head, data, result = (self.region(*rest[at : at + 2]) for at in (0, 2, 4, 7))
        self.require_overwriting(alpha, rest[6], data.dtype)
        positions, divisors = self._pooled(pooling, result.shape, head.shape)
        require(divisors is not None, "it is not defined which of equal maxima gets the gradient")

        def spread(dy: Array, dx: Array, *_: Array) -> None:
            _scatter(dx, positions, (dy.astype(float) / divisors)[..., None])

        self.enqueue(handle, spread, head, result, data, output)

    def _by_channel(self, data: Region, descriptor: Any, *pointers: Any) -> list[Region]:
        regions = [self.region(descriptor, pointer) for pointer in pointers]
        expected = (1, data.shape[1], 1, 1), np.promote_types(data.dtype, "f4")
        require(regions[0][1:] == expected, "the parameters do not fit the data")
        return regions

    def batch_normalization_forward_training(self, handle: Any, _: int, *rest: Any) -> None:
        data, output = self.region(*rest[2:4]), self.region(*rest[4:6])
        descriptor, scale, shift, _, moving_mean, moving_variance, eps, *saved = rest[6:]
        self.require_overwriting(rest[0], rest[1], data.dtype)
        require(not (moving_mean or moving_variance), "cuDNN averages the unbiased variance")
        require(eps >= 0, "eps is negative")

        def normalize(x: Array, y: Array, gamma: Array, beta: Array, *statistics: Array) -> None:
            mean = x.mean(_CHANNEL, float, keepdims=True)
            inverse = (x.var(_CHANNEL, float, keepdims=True) + eps) ** -0.5
            y[...] = (x - mean) * inverse * gamma + beta
            statistics[0][...], statistics[1][...] = mean, inverse

        parameters = self._by_channel(data, descriptor, scale, shift, *saved)
        self.enqueue(handle, normalize, data, output, *parameters)

    def batch_normalization_backward(self, handle: Any, _: int, *rest: Any) -> None:
        tensors = [self.region(*rest[at : at + 2]) for at in (4, 6, 8)]
        self.require_overwriting(rest[0], rest[1], tensors[0].dtype)
        self.require_overwriting(rest[2], rest[3], tensors[0].dtype)

        def differentiate(x: Array, dy: Array, dx: Array, gamma: Array, *others: Array) -> None:
            of_gamma, of_beta, mean, inverse = others
            normalized, count = (x.astype(float) - mean) * inverse, x.size // gamma.size
            of_gamma[...] = slope = (dy * normalized).sum(_CHANNEL, keepdims=True)
            of_beta[...] = total = dy.sum(_CHANNEL, float, keepdims=True)
            dx[...] = (dy - (total + normalized * slope) / count) * gamma * inverse

        parameters = self._by_channel(tensors[0], *rest[10:14], *rest[15:])
        self.enqueue(handle, differentiate, *tensors, *parameters)
