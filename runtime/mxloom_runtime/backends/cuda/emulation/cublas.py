"""A mock of cuBLAS."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_runtime.backends.cuda.emulation.foreign import BYTE, MockLibrary, Region, require
from mxloom_runtime.core.arrays import Array


class MockCublas(MockLibrary):
    name = "cublas"

    def set_stream(self, handle: Any, stream: Any) -> None:
        super().set_stream(handle, stream)
        self.object_at(handle).workspace = None

    def set_workspace(self, handle: Any, memory: Any, size: int) -> None:
        self.object_at(handle).workspace = Region(memory, (size,), BYTE)

    def gemm_strided_batched_ex(self, handle: Any, *arguments: Any) -> None:
        turns_a, turns_b, m, n, k, alpha = arguments[:6]
        a, b, beta, c = arguments[6:10], arguments[10:14], arguments[14], arguments[15:19]
        batch, computed_in, _ = arguments[19:]
        (dtype,) = {np.dtype(("f4", "f8", "f2")[each[1]]) for each in (a, b, c)}
        is_wide = computed_in == self.c.CUBLAS_COMPUTE_64F
        require(is_wide == (dtype == np.float64), f"{dtype} has another compute type")
        self.require_overwriting(alpha, beta, dtype)
        if not (workspace := self.object_at(handle).workspace):
            self.devices.forbid_in_capture("cuBLAS's own allocation")

        def by_column(matrix: tuple[Any, ...], rows: int, columns: int) -> Region:
            pointer, _, leading, stride = matrix
            require((leading, stride) == (rows, rows * columns), "a matrix is not packed")
            return Region(pointer, (batch, columns, rows), dtype)

        def multiply(left: Array, right: Array, product: Array, _: Array) -> None:
            left, right = (
                (each if turns else each.swapaxes(1, 2)).astype(np.promote_types(dtype, "f4"))
                for each, turns in ((left, turns_a), (right, turns_b))
            )
            product.swapaxes(1, 2)[...] = left @ right

        left = by_column(a, *((k, m) if turns_a else (m, k)))
        right = by_column(b, *((n, k) if turns_b else (k, n)))
        self.enqueue(handle, multiply, left, right, by_column(c, m, n), workspace)
