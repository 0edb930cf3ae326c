"""The primitives that need several kernel launches on a GPU, or a cuBLAS call."""

from __future__ import annotations

from mxloom_runtime.backends.arguments import Activation
from mxloom_runtime.backends.cuda.channels import ChannelSums
from mxloom_runtime.backends.cuda.convolution import Convolutions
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
