"""Selection by a mask."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shapes
from mxloom_runtime.operators.inference import expect, require_rank, share_dtype
from mxloom_runtime.operators.pullback import Differentiable, Result


class BooleanMask(Differentiable):
    has_dynamic_shape = True

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        if self.settings["axis"]:
            raise MXNetError("axis must be 0")
        if (data := inputs[0]) is not None:
            require_rank(data, "data", 1, or_more=True)
            expect(inputs, 1, data[:1], "index")

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        share_dtype(inputs, outputs, (0,))

    def evaluate(self, inputs: Sequence[Array], call: Call) -> Result:
        data, kept = inputs[0], inputs[1] != 0

        def pullback(grad: Array) -> list[Array]:
            result = np.zeros_like(data)
            result[kept] = grad
            return [result]

        return [data[kept]], pullback
