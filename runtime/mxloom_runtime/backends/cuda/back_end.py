"""Runs operators on a GPU: with custom kernels, with their NumPy code on CuPy, or on the host."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.backends.arguments import Formula, UpdateOperands
from mxloom_runtime.backends.back_end import BackEnd, Reference
from mxloom_runtime.backends.cuda import sources, updates
from mxloom_runtime.backends.cuda.array import DeviceArray
from mxloom_runtime.backends.cuda.gpu import Gpu
from mxloom_runtime.backends.cuda.libraries.cudnn import Cudnn
from mxloom_runtime.backends.cuda.program import GpuProgram
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, DType, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.memory import as_array, on_host, placed
from mxloom_runtime.core.shapes import Shape

_announced: set[str] = set()


class GpuBackEnd(BackEnd):
    dtypes = sources.DTYPES
    is_gpu = True

    def __init__(self, gpu: Gpu) -> None:
        self._gpu = gpu

    @property
    def cudnn(self) -> Cudnn | None:
        return self._gpu.cudnn

    def program(self, scratch: dict[str, Array] | None = None) -> GpuProgram:
        return GpuProgram(self._gpu, scratch)

    def empty(self, shape: Shape, dtype: DType) -> Any:
        return self._gpu.empty(shape, dtype)

    def is_plain(self, array: Any) -> bool:
        is_own = type(array) is DeviceArray and array.gpu is self._gpu
        return is_own and array.size > 0 and array.flags.c_contiguous

    def offers(self, primitive: str) -> bool:
        is_composed = getattr(GpuProgram, primitive) is not getattr(Program, primitive)
        return is_composed or primitive in sources.kernels()

    def offers_formula(self, formula: Formula, inputs: int) -> bool:
        # A backward kernel has three more arrays: its result, the output's gradient and the output.
        return inputs + 3 <= sources.MOST_ARRAYS and len(formula.settings) <= sources.MOST_SETTINGS

    def batched_updates(
        self, formula: Formula, weights: Sequence[UpdateOperands], settings: Array
    ) -> Callable[[], None] | None:
        arrays = [array for operands in weights for group in operands for array in group]
        if not updates.can_batch(formula, arrays):
            return None
        return updates.BatchedUpdates(formula, weights, settings).run

    def forward(self, kernel: Reference, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        if name := kernel.through_host_as:
            if name not in _announced:
                _announced.add(name)
                log.warn(f"{name} has no GPU kernel, so it runs on the host and its data is copied")
            inputs = list(map(on_host, inputs))
        with self._gpu.checks.within(call.blamed):
            # Outputs that depend only on settings and shapes are computed on the host.
            return [placed(each, self._gpu.context) for each in kernel.forward(inputs, call)]

    def backward(
        self,
        kernel: Reference,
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

    def uniform(self, random: np.random.Generator, shape: Shape, dtype: DType) -> Array:
        program, draws = self.program(), self.empty(shape, dtype)
        program.draw_uniform(output=draws, count=draws.size, seed=int(random.integers(2**63)))
        program.run()
        return as_array(draws)
