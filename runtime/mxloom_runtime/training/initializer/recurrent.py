"""The initializer of the RNN operator's one vector of parameters."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array import creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.training.initializer.base import Initializer
from mxloom_runtime.training.initializer.builtin import Uniform
from mxloom_runtime.training.initializer.registry import InitializerLike, resolve

_GATES = {"lstm": ("_i", "_f", "_c", "_o"), "gru": ("_r", "_z", "_o")}


class FusedRNN(Initializer):
    def __init__(self, init: InitializerLike | None, **settings: Any) -> None:
        self._inner = None if init is None else resolve(init)
        super().__init__(init=self._inner and self._inner.dumps(), **settings)

    def init_weight(self, name: str, array: NDArray) -> None:
        self._fill_parts(Uniform(scale=0.07), name, array)

    def fill_instead_of(self, default: Initializer, name: str, array: NDArray) -> None:
        if overrides(self, "init_weight") or overrides(self, "fill"):
            self.fill_as_weight(name, array)
        else:
            self._fill_parts(default, name, array)

    def _fill_parts(self, default: Initializer, name: str, array: NDArray) -> None:
        parts = []
        for part, shape in self._parts(name, array.size):
            values = creation.allocate(shape, array.dtype, HOST)
            if part.endswith("_f_bias"):
                values.assign(self.settings["forget_bias"])
            else:
                (self._inner or default).fill(part, values)
            parts.append(values.to_array().ravel())
        array.assign(np.concatenate(parts).reshape(array.shape))

    def _parts(self, name: str, size: int) -> list[tuple[str, tuple[int, ...]]]:
        """Each gate's matrices and then its biases, in the order of the vector."""
        hidden, layers = self.settings["num_hidden"], self.settings["num_layers"]
        gates = _GATES.get(self.settings["mode"], ("",))
        directions = "lr" if self.settings["bidirectional"] else "l"
        width, rest = divmod(size, len(directions) * len(gates) * hidden)
        later_inputs = len(directions) * hidden
        first_inputs = width - layers * (hidden + 2) - (layers - 1) * later_inputs
        if rest or first_inputs < 1:
            raise BadValueError(f"'{name}' has {size} values, which no such recurrent layers have")
        rows = [
            (f"{direction}{layer}_{source}{gate}", inputs)
            for layer in range(layers)
            for direction in directions
            for source, inputs in (
                ("i2h", later_inputs if layer else first_inputs),
                ("h2h", hidden),
            )
            for gate in gates
        ]
        weights = [(f"{stem}_weight", (hidden, inputs)) for stem, inputs in rows]
        return [*weights, *((f"{stem}_bias", (hidden,)) for stem, _ in rows)]
