"""What running an operator needs to know of a kind of device. This one is the CPU's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from mxloom_runtime.backends.cpu.program import FLOAT32, Commands, Program, aligned, is_plain
from mxloom_runtime.core.arrays import Array, DType, DTypes, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.shapes import Shape, Shapes
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import Lowering
from mxloom_runtime.operators.lowerings import elementwise, products, spatial

if TYPE_CHECKING:
    from mxloom_runtime.operators.sequence.recurrent_cells import Cell

Choice = tuple[Lowering, Shape, DType]
"""With the shape and the dtype of the output."""
Layouts = tuple[tuple[Shape, DType], ...]

_MOST_REMEMBERED = 64


class BackEnd:
    dtypes: tuple[DType, ...] = (FLOAT32,)
    """Those that the compiled kernels take."""
    by_kernel_name: ClassVar[dict[str, type[Lowering]]] = {
        each.__name__: each
        for each in (
            elementwise.Activation,
            elementwise.AddN,
            elementwise.Softmax,
            elementwise.SoftmaxOutput,
            products.Dot,
            products.FullyConnected,
            spatial.BatchNorm,
            spatial.Convolution,
            spatial.Pooling,
        )
    }

    def program(self) -> Commands:
        return Program()

    def empty(self, shape: Shape, dtype: DType) -> Array:
        return np.empty(shape, dtype)

    def block(self, shape: Shape, dtype: DType) -> Array:
        """Like `empty`, for memory that is used again and again."""
        return aligned(shape, dtype)

    def is_plain(self, array: Array) -> bool:
        """Whether a lowering that accepts its dtype can use it as it is."""
        return is_plain(array)

    def kind_of(self, kernel: Kernel) -> type[Lowering] | None:
        if getattr(kernel, "compiled_name", ""):
            return elementwise.Formula
        return self.by_kernel_name.get(type(kernel).__name__)

    def choose(self, kernel: Kernel, inputs: Layouts) -> Choice | None:
        """The lowering for inputs of these valid shapes and dtypes."""
        choice: Choice | None
        try:
            choice = kernel.lowerings[self, inputs]
        except KeyError:
            if len(kernel.lowerings) >= _MOST_REMEMBERED:
                kernel.lowerings.clear()
            choice = kernel.lowerings[self, inputs] = self._choose(kernel, inputs)
        return choice

    def _choose(self, kernel: Kernel, inputs: Layouts) -> Choice | None:
        kind = self.kind_of(kernel)
        if not kind or len(kernel.output_names()) > 1:
            return None
        dtype, *others = {dtype for _, dtype in inputs[kind.typed_inputs]}
        if others or dtype not in self.dtypes:
            return None
        shapes = [shape for shape, _ in inputs]
        outputs: Shapes = [None]
        dtypes: DTypes = [None]
        kernel.infer_shapes(list(shapes), outputs)
        kernel.infer_dtypes([dtype for _, dtype in inputs], dtypes)
        lowering, shape = kind(kernel), outputs[0]
        usable = shape and dtypes[0] == dtype and lowering.accepts(shapes, shape)
        return (lowering, shape, dtype) if shape and usable else None

    def forward(self, kernel: Kernel, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        """By the NumPy kernel."""
        return kernel.forward(inputs, call)

    def backward(
        self,
        kernel: Kernel,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        return kernel.backward(gradients, inputs, outputs, needed, call)

    def recurrent_cell(self, mode: str, settings: Mapping[str, Any]) -> Cell | None:
        """One that is faster than NumPy's."""
        return None

    def uniform(self, random: np.random.Generator, shape: Shape, dtype: DType) -> Array:
        return random.random(shape, dtype)


CPU = BackEnd()


@cache
def back_end_of(context: Context) -> BackEnd:
    if not context.is_gpu:
        return CPU
    from mxloom_runtime.backends.cuda.back_end import GpuBackEnd

    return GpuBackEnd(context.gpu())
