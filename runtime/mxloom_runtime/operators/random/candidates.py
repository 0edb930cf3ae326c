"""Draws classes for a sampled softmax."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape, Shapes, unify
from mxloom_runtime.operators.inference import require_rank
from mxloom_runtime.operators.kernel import Kernel


class UniqueZipfian(Kernel):
    def output_names(self) -> Sequence[str]:
        return ("output0", "output1")

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        shape: Shape = self.settings["shape"] or ()
        require_rank(shape, "the result", 2)
        if shape[1] > self.settings["range_max"]:
            raise MXNetError(
                f"cannot draw {shape[1]} distinct classes of {self.settings['range_max']}"
            )
        unify(outputs, 0, shape)
        unify(outputs, 1, shape[:1])

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        outputs[:] = [np.dtype(np.int64)] * 2

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        rows, count = self.settings["shape"]
        classes, trials = np.zeros((rows, count), np.int64), np.zeros(rows, np.int64)
        for row in range(rows if count else 0):
            draws = firsts = np.zeros(0, np.int64)
            while len(firsts) < count:
                more = self.settings["range_max"] ** call.random.random(max(len(draws), count))
                draws = np.append(draws, np.rint(more).astype(np.int64) - 1)
                firsts = np.sort(np.unique(draws, return_index=True)[1])[:count]
            classes[row], trials[row] = draws[firsts], firsts[-1] + 1
        return [classes, trials]
