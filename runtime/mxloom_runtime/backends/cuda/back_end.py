"""Runs operators on a GPU: by our kernels, by their NumPy code over CuPy, or through the host."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.backends.back_end import BackEnd
from mxloom_runtime.backends.cuda import sources
from mxloom_runtime.backends.cuda.array import DeviceArray
from mxloom_runtime.backends.cuda.gpu import Gpu
from mxloom_runtime.backends.cuda.program import GpuProgram
from mxloom_runtime.core.arrays import Array, DType, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.memory import as_array, on_host, placed
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.lowering import Lowering
from mxloom_runtime.operators.lowerings import gpu as lowerings
from mxloom_runtime.operators.sequence import gpu_cells as cells
from mxloom_runtime.operators.sequence.recurrent_cells import Cell

_announced: set[str] = set()


class GpuBackEnd(BackEnd):
    dtypes = sources.DTYPES
    by_kernel_name: ClassVar = BackEnd.by_kernel_name | {
        each.__name__: each
        for each in (
            lowerings.BatchNorm,
            lowerings.Embedding,
            lowerings.LogSoftmax,
            lowerings.Pooling,
            lowerings.Softmax,
        )
    }

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu

    def program(self) -> GpuProgram:
        return GpuProgram(self._gpu)

    def empty(self, shape: Shape, dtype: DType) -> Any:
        return self._gpu.empty(shape, dtype)

    block = empty

    def is_plain(self, array: Any) -> bool:
        is_own = type(array) is DeviceArray and array.gpu is self._gpu
        return is_own and array.size > 0 and array.flags.c_contiguous

    def kind_of(self, kernel: Kernel) -> type[Lowering] | None:
        if getattr(kernel, "cuda_name", ""):
            return lowerings.Formula
        return self.by_kernel_name.get(type(kernel).__name__)

    def forward(self, kernel: Kernel, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        if name := kernel.through_host_as:
            if name not in _announced:
                _announced.add(name)
                log.warn(f"{name} has no GPU kernel, so it runs on the host and its data is copied")
            inputs = list(map(on_host, inputs))
        with self._gpu.checks.within(call.blamed):
            # What depends on settings and shapes alone is made on the host.
            return [placed(each, self._gpu.context) for each in kernel.forward(inputs, call)]

    def backward(
        self,
        kernel: Kernel,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        if kernel.through_host_as:
            gradients, inputs, outputs = (
                list(map(on_host, arrays)) for arrays in (gradients, inputs, outputs)
            )
        with self._gpu.checks.within(call.blamed):
            found = kernel.backward(gradients, inputs, outputs, needed, call)
        return [self._gpu.fetch(each) if isinstance(each, np.ndarray) else each for each in found]

    def recurrent_cell(self, mode: str, settings: Mapping[str, Any]) -> Cell | None:
        if settings["lstm_state_clip_min"] is not None or mode not in cells.FUSED:
            return None
        return cells.FUSED[mode]

    def uniform(self, random: np.random.Generator, shape: Shape, dtype: DType) -> Array:
        program, draws = self.program(), self.empty(shape, dtype)
        program.add("draw_uniform", (draws,), (draws.size, int(random.integers(2**63))))
        program.run()
        return as_array(draws)
