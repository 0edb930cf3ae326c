"""The back end of each context. CUDA's modules are imported only once a GPU is asked for."""

from __future__ import annotations

from functools import cache

from mxloom_runtime.backends.back_end import BackEnd
from mxloom_runtime.backends.cpu.back_end import CPU
from mxloom_runtime.core.context import Context


@cache
def back_end_of(context: Context) -> BackEnd:
    if not context.is_gpu:
        return CPU
    from mxloom_runtime.backends.cuda.back_end import GpuBackEnd
    from mxloom_runtime.backends.cuda.gpu import gpu_of

    return GpuBackEnd(gpu_of(context))
