"""The back end without compiled kernels, against which the others are tested."""

from __future__ import annotations

import numpy as np

from mxloom_runtime.backends.back_end import BackEnd
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.shapes import Shape


class NumPyBackEnd(BackEnd):
    def empty(self, shape: Shape, dtype: DType) -> Array:
        return np.empty(shape, dtype)

    def uniform(self, random: np.random.Generator, shape: Shape, dtype: DType) -> Array:
        return random.random(shape, dtype)
