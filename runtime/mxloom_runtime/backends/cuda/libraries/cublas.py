"""Matrix multiplication."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from mxloom_runtime.backends.cuda.libraries.handle import Handle
from mxloom_runtime.backends.cuda.libraries.interface import Library

if TYPE_CHECKING:
    from mxloom_runtime.backends.cuda.gpu import Gpu

LONGEST_AXIS = 2**31 - 1
_WORKSPACE_BYTES = 32 << 20
"""What NVIDIA recommends for an H100. Without one, cuBLAS would allocate inside a graph."""


class Cublas(Handle):
    def __init__(self, gpu: Gpu) -> None:
        super().__init__(gpu, Library("cublas"), "Create_v2")
        self._workspace = gpu.empty((_WORKSPACE_BYTES,), np.dtype(np.uint8))

    def _use(self, stream: Any) -> None:
        self.library.call("SetStream_v2", self.raw, stream)
        # Setting the stream has unset it.
        self.library.call("SetWorkspace_v2", self.raw, self._workspace, _WORKSPACE_BYTES)

    def multiplication(self, product: Any, left: Any, right: Any) -> Callable[[], None]:
        """Each operand is contiguous, or is so once its last two axes are swapped.

        cuBLAS is column-major, so it computes the transposed product, from right to left.
        """
        c, bits = self.library.constants, 8 * product.dtype.itemsize
        one, zero = self.library.one_and_zero(product.dtype)

        def operation(array: Any) -> int:
            return c.CUBLAS_OP_N if array.flags.c_contiguous else c.CUBLAS_OP_T

        def matrix(array: Any) -> tuple[Any, ...]:
            leading = array.shape[-1 if array.flags.c_contiguous else -2]
            return array, getattr(c, f"CUDA_R_{bits}F"), leading, math.prod(array.shape[-2:])

        *batch, rows, columns = product.shape
        return self.bound(
            "GemmStridedBatchedEx",
            *(operation(right), operation(left), columns, rows, left.shape[-1]),
            *(one, *matrix(right), *matrix(left), zero, *matrix(product), math.prod(batch)),
            c.CUBLAS_COMPUTE_64F if bits == 64 else c.CUBLAS_COMPUTE_32F,
            c.CUBLAS_GEMM_DEFAULT,
        )
