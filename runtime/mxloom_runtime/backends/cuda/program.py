"""The primitives that need several kernel launches on a GPU, or a cuBLAS call."""

from __future__ import annotations

from typing import Any

from mxloom_runtime.backends.arguments import Activation
from mxloom_runtime.backends.cuda.channels import ChannelSums
from mxloom_runtime.backends.cuda.convolution import Convolutions
from mxloom_runtime.backends.numpy.arithmetic import promoted_dtype
from mxloom_runtime.backends.numpy.summation import SEQUENTIAL_TERMS, accumulator
from mxloom_runtime.core.arrays import Array


class GpuProgram(ChannelSums, Convolutions):
    def multiply_matrices(
        self,
        *,
        product: Array,
        left: Array,
        right: Array,
        bias: Array | None = None,
        rows: int,
        columns: int,
        activation: Activation,
        **_known_to_the_arrays: int,
    ) -> None:
        self.multiply(product.reshape(rows, columns), left, right)
        if bias is not None or activation:
            self.finish_product(
                product=product, bias=bias, rows=rows, columns=columns, activation=activation
            )

    def spread_embedded(self, *, result: Array, ids: Array, **shared: Any) -> None:
        in_double = ids.size > SEQUENTIAL_TERMS
        dtype = (accumulator if in_double else promoted_dtype)(result.dtype)
        sums = result if dtype == result.dtype else self.scratch("sums", result.shape, dtype)
        self.then(sums.fill, 0)
        self.embed_backward(ids=ids, sums=sums, in_double=in_double, **shared)
        if sums is not result:
            self.then(result.__setitem__, ..., sums)
