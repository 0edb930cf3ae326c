"""One direction of one recurrent layer, over all time steps, in cuDNN."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.cuda.libraries.cudnn import Cudnn, is_aligned
from mxloom_runtime.backends.cuda.libraries.descriptors import Descriptors
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.memory import contiguous
from mxloom_runtime.core.shapes import Shape

_BYTE = np.dtype(np.uint8)


class _Layer:
    """The descriptors for one shape, and where cuDNN wants the weights."""

    def __init__(
        self, cudnn: Cudnn, make: Descriptors, mode: str, shape: Shape, units: int, gates: int
    ) -> None:
        (steps, samples, features), library = shape, cudnn.library
        self._dropout = make.new("Dropout")
        with cudnn.gpu.lock:
            library.call("SetDropoutDescriptor", self._dropout, cudnn.raw, 0, None, 0, 0)
        self.rnn = make.recurrence(mode, features, units, self._dropout)
        self.data, self.output = (make.sequences(steps, samples, n) for n in (features, units))
        self.state = make.tensor((1, samples, units))
        self.weight_bytes = library.result("size_t", cudnn.call, "GetRNNWeightSpaceSize", self.rnn)
        space = cudnn.gpu.empty((self.weight_bytes,), _BYTE)
        self.offsets: dict[str, list[int]] = {}
        """In bytes, for each gate of each part. cuDNN orders the gates as MXNet does."""
        for number in range(2 * gates):
            matrix, bias = library.ffi.new("void **"), library.ffi.new("void **")
            cudnn.call(
                "GetRNNWeightParams",
                *(self.rnn, 0, self.weight_bytes, space, number),
                *(make.new("Tensor"), matrix, make.new("Tensor"), bias),
            )
            part = "input" if number < gates else "hidden"
            for name, found in ((part, matrix), (f"{part}_bias", bias)):
                offset = int(library.ffi.cast("size_t", found[0])) - space.address
                self.offsets.setdefault(name, []).append(offset)

    def pieces(self, space: Any, weights: Mapping[str, Array]) -> list[tuple[Array, Array]]:
        """Pairs of flat views, in cuDNN's memory and in ours. Adjacent gates are one piece."""
        pieces = []
        for name, offsets in self.offsets.items():
            flat = weights[name].reshape(-1)
            if all(step == flat.nbytes // len(offsets) for step in np.diff(offsets)):
                offsets = offsets[:1]
            for offset, ours in zip(offsets, flat.reshape(len(offsets), -1), strict=True):
                pieces.append((space[offset : offset + ours.nbytes].view(ours.dtype), ours))
        return pieces


class Sweep:
    """It has `output` and `final`, the states after the last step."""

    def __init__(
        self,
        cudnn: Cudnn,
        mode: str,
        data: Array,
        weights: Mapping[str, Array],
        states: Sequence[Array],
        training: bool,
    ) -> None:
        rows, units = weights["hidden"].shape
        self._cudnn, self._c = cudnn, cudnn.library.constants
        self._layer = cudnn.prepared(_Layer, data.dtype, mode, data.shape, units, rows // units)
        self._data, self._initial = _aligned(data), list(map(_aligned, states))
        self._weights = cudnn.gpu.zeros((self._layer.weight_bytes,), _BYTE)
        for theirs, ours in self._layer.pieces(self._weights, weights):
            theirs[...] = ours
        self.output = cudnn.gpu.empty((*data.shape[:2], units), data.dtype)
        self.final = list(map(np.empty_like, self._initial))
        self._reserve = self._forward(training)

    def _call(self, function: str, *arguments: Any) -> None:
        self._cudnn.gpu.call(self._cudnn.call, function, self._layer.rnn, *arguments)

    def _spaces(self, mode: int) -> list[int]:
        """The sizes of the workspace, and of the reserve that backward reads."""
        sizes = [self._cudnn.library.ffi.new("size_t *") for _ in range(2)]
        self._call("GetRNNTempSpaceSizes", mode, self._layer.data, *sizes)
        return [size[0] for size in sizes]

    def _room(self, size: int) -> tuple[int, Any]:
        return size, self._cudnn.gpu.empty((size,), _BYTE) if size else None

    def _states(self, *lists: Sequence[Array]) -> list[Any]:
        """The hidden states and then the cells, which only an LSTM has."""
        hidden, cells = ([each[at] if at < len(each) else None for each in lists] for at in (0, 1))
        return [self._layer.state, *hidden, self._layer.state, *cells]

    def _forward(self, training: bool) -> tuple[int, Any] | None:
        layer, c = self._layer, self._c
        mode = c.CUDNN_FWD_MODE_TRAINING if training else c.CUDNN_FWD_MODE_INFERENCE
        workspace, reserve = map(self._room, self._spaces(mode))
        self._call(
            "RNNForward",
            *(mode, None, layer.data, self._data, layer.output, self.output),
            *self._states(self._initial, self.final),
            *(layer.weight_bytes, self._weights, *workspace, *reserve),
        )
        return reserve if training else None

    def back(
        self, grad: Array, state_grads: list[Array], totals: dict[str, Array], wants_data: bool
    ) -> tuple[Array, list[Array]]:
        """Adds the weights' gradients to `totals`. cuDNN computes the data's in any case."""
        # A backward pass uses up the reserve, and inference has left none.
        reserve, self._reserve = self._reserve or self._forward(training=True), None
        assert reserve
        layer, workspace = self._layer, self._room(self._spaces(self._c.CUDNN_FWD_MODE_TRAINING)[0])
        of_data, of_weights = np.empty_like(self._data), np.zeros_like(self._weights)
        of_states = list(map(np.empty_like, self._initial))
        self._call(
            "RNNBackwardData_v8",
            *(None, layer.output, self.output, _aligned(grad), layer.data, of_data),
            *self._states(self._initial, list(map(_aligned, state_grads)), of_states),
            *(layer.weight_bytes, self._weights, *workspace, *reserve),
        )
        self._call(
            "RNNBackwardWeights_v8",
            *(self._c.CUDNN_WGRAD_MODE_ADD, None, layer.data, self._data),
            *(layer.state, self._initial[0], layer.output, self.output),
            *(layer.weight_bytes, of_weights, *workspace, *reserve),
        )
        for theirs, ours in layer.pieces(of_weights, totals):
            ours += theirs
        return of_data, of_states


def _aligned(array: Any) -> Array:
    return contiguous(array) if is_aligned(array) else array.copy()
