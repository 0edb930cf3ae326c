"""What runs the arithmetic: NumPy, compiled C on the CPU, and CUDA, behind one interface."""

from mxloom_runtime.core import devices
from mxloom_runtime.core.context import Context


def _open_gpu(context: Context) -> devices.Device:
    from mxloom_runtime.backends.cuda.gpu import gpu_of

    return gpu_of(context)


devices.set_opener(_open_gpu)
