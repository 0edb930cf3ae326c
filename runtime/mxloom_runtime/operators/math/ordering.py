"""Sorting along an axis, or in the flattened data. Equal elements keep their order."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import fix_dtype, replaced, resolve_axis, share_dtype
from mxloom_runtime.operators.pullback import Differentiable, Result, no_gradient


class TopK(Differentiable):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__(settings)
        self.wanted = settings["ret_typ"]
        self.hidden_outputs = int(self.wanted == "value")

    def output_names(self) -> Sequence[str]:
        names = {"both": ("output0", "output1"), "value": ("output0",)}
        return names.get(self.wanted, ("output",))

    def _lines(self, shape: Shape) -> tuple[Shape, int, int]:
        """The shape that is sorted, its axis, and how many elements are taken."""
        axis = self.settings["axis"]
        shape = (math.prod(shape),) if axis is None else shape
        axis = resolve_axis(axis or 0, len(shape))
        count = self.settings["k"] if self.settings["k"] > 0 else shape[axis]
        if count > shape[axis]:
            raise MXNetError(f"k is {count}, but there are only {shape[axis]} elements")
        return shape, axis, count

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        taken = replaced(*self._lines(shapes[0]))
        return shapes if self.wanted == "mask" else [taken, taken]

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        if self.wanted in ("indices", "both"):
            fix_dtype(outputs, -1, np.dtype(self.settings["dtype"]))
        if self.wanted != "indices":
            share_dtype(inputs, outputs, (0,))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        shape, axis, count = self._lines(inputs[0].shape)
        data = inputs[0].reshape(shape)
        # The complement reverses the order of integers, and cannot overflow.
        keys = data if self.settings["is_ascend"] else -data if data.dtype.kind == "f" else ~data
        order = np.argsort(keys, axis, kind="stable").take(np.arange(count), axis)

        def scattered(values: Any, *_: Array) -> list[Array]:
            result = np.zeros_like(data)
            np.put_along_axis(result, order, values, axis)
            return [result.reshape(inputs[0].shape)]

        if self.wanted == "mask":
            return scattered(1), no_gradient
        if self.wanted == "indices":
            return [order], no_gradient
        return [np.take_along_axis(data, order, axis), order], scattered


class Sort(TopK):
    always_stated = ("axis",)

    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__({**settings, "k": 0, "ret_typ": "value"})


class ArgSort(TopK):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        super().__init__({**settings, "k": 0, "ret_typ": "indices"})
