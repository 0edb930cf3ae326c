"""Operators that count or compare elements, and have no gradient."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import common_shape, fix_dtype, share_dtype
from mxloom_runtime.operators.pullback import Differentiable, Result, no_gradient


class AllClose(Differentiable):
    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        common_shape(shapes)
        return [()]

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        share_dtype(inputs, [None], (0, 1))
        fix_dtype(outputs, 0, np.dtype(np.uint8))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        return [np.isclose(inputs[0], inputs[1], **self.settings).all()], no_gradient


class Histogram(Differentiable):
    def output_names(self) -> Sequence[str]:
        return ("output0", "output1")

    def output_shapes(self, *shapes: Shape) -> Sequence[Shape]:
        count, limits = self.settings["bin_cnt"], self.settings["range"]
        if count is None:
            if len(shapes[1]) != 1 or shapes[1][0] < 2:
                raise MXNetError("bins needs at least two edges, but has shape ", shapes[1])
            count = shapes[1][0] - 1
        elif len(limits or ()) != 2 or not -np.inf < limits[0] <= limits[1] < np.inf:
            raise MXNetError("bin_cnt needs a range of two finite numbers, the lower one first")
        return [(count,), (count + 1,)]

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        edges = outputs[1:]
        share_dtype(inputs, edges, range(len(inputs)))
        outputs[1:] = edges
        fix_dtype(outputs, 0, np.dtype(np.int64))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        if len(inputs) == 2 and not (inputs[1][1:] >= inputs[1][:-1]).all():
            raise MXNetError("the edges in bins must not decrease")
        bins = inputs[1] if len(inputs) == 2 else self.settings["bin_cnt"]
        return np.histogram(inputs[0], bins, self.settings["range"]), no_gradient
