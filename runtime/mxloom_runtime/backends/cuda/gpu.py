"""One GPU. Every call of CuPy goes through it, and all work is queued on its default stream."""

from __future__ import annotations

import importlib
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import numpy as np

from mxloom_runtime.backends.cuda.array import DeviceArray
from mxloom_runtime.backends.cuda.checks import Checks
from mxloom_runtime.backends.cuda.discovery import survey
from mxloom_runtime.backends.cuda.libraries.cublas import Cublas
from mxloom_runtime.backends.cuda.libraries.cudnn import Cudnn
from mxloom_runtime.backends.cuda.libraries.interface import optional
from mxloom_runtime.backends.cuda.libraries.nccl import Nccl
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape

MOST_STAGED = 1 << 28
"""The most bytes of pending uploads. Above this, the host synchronizes."""

_in_use: dict[Context, Gpu] = {}


def gpu_of(context: Context) -> Gpu:
    if context not in _in_use:
        if not 0 <= context.device_id < survey().count:
            raise MXNetError(f"{context} is not available: {survey().obstacle}")
        _in_use.setdefault(context, Gpu(context))
    return _in_use[context]


def wait_for_all() -> None:
    for gpu in list(_in_use.values()):
        gpu.wait()


class Gpu:
    def __init__(self, context: Context) -> None:
        self.context, self.cupy, self.checks = context, survey().cupy, Checks(self)
        self._number, self._runtime = context.device_id, self.cupy.cuda.runtime
        # CuPy loads NVRTC and cuBLAS at their first use.
        self._faults = (RuntimeError, ImportError, self.cupy.cuda.compiler.CompileException)
        self._staged_bytes = 0
        self._peers: set[int] = set()
        self.lock = threading.RLock()
        """Handles are not thread-safe, and a capture fails if any thread waits for the device."""

    @cached_property
    def cublas(self) -> Cublas:
        handle: Cublas = self.call(Cublas, self)
        return handle

    @cached_property
    def cudnn(self) -> Cudnn | None:
        start = partial(self.call, Cudnn, self)
        return optional("cudnn", start, f"{self.context} is slower without cuDNN")

    @cached_property
    def nccl(self) -> Nccl | None:
        return optional("nccl", Nccl, "without NCCL, the kvstore 'nccl' works as 'device' does")

    @cached_property
    def capture_stream(self) -> Any:
        """The default stream cannot be captured. Other threads may use it beside this one."""
        return self.call(self.cupy.cuda.Stream, non_blocking=True)

    def stream(self) -> int:
        """The address of the stream that CuPy queues on, while this GPU is current."""
        return int(self.cupy.cuda.get_current_stream().ptr)

    @cached_property
    def special(self) -> Any:
        if survey().emulated:
            return self.cupy.special
        return importlib.import_module("cupyx.scipy.special")

    def call(self, function: Callable[..., Any], *arguments: Any, **named: Any) -> Any:
        """Calls on this device, then restores the previous one, since the host may use CUDA too."""
        try:
            previous = self._runtime.getDevice()
            if previous == self._number:
                return function(*arguments, **named)
            self._runtime.setDevice(self._number)
            try:
                return function(*arguments, **named)
            finally:
                self._runtime.setDevice(previous)
        except MemoryError as error:
            raise MemoryError(f"{self.context} has too little memory left: {error}") from None
        except self._faults as error:
            raise MXNetError(f"{self.context} failed: {error}") from None

    def empty_cache(self) -> None:
        if not survey().emulated:
            self.call(self.cupy.get_default_memory_pool().free_all_blocks)

    def memory_info(self) -> tuple[int, int]:
        free, total = self.call(self._real_runtime().memGetInfo)
        return free, total

    def compute_capability(self) -> int:
        properties = self.call(self._real_runtime().getDeviceProperties, self._number)
        return int(10 * properties["major"] + properties["minor"])

    def _real_runtime(self) -> Any:
        if survey().emulated:
            raise MXNetError(f"{self.context} is emulated, and has no hardware to describe")
        return self._runtime

    def empty(self, shape: Shape, dtype: DType) -> Any:
        return DeviceArray(self.call(self.cupy.empty, shape, dtype), self)

    def zeros(self, shape: Shape, dtype: DType) -> Any:
        return DeviceArray(self.call(self.cupy.zeros, shape, dtype), self)

    def fetch(self, values: Any) -> Any:
        """A contiguous copy from the host or from another GPU. The host does not wait."""
        if not isinstance(values, DeviceArray):
            return self._upload(np.asarray(values, order="C"))
        result = self.empty(values.shape, values.dtype)
        self.copy_across(result, values if values.flags.c_contiguous else values.copy())
        return result

    def _upload(self, values: Array) -> Any:
        """CuPy stages the bytes in pinned memory, so the host may change its array at once.

        That memory cannot be swapped out, and CuPy's pool of it grows while the GPU is behind.
        """
        if values.nbytes > MOST_STAGED // 4:
            result = self.empty(values.shape, values.dtype)
            self.call(result.raw.set, values)
            return result
        self._staged_bytes += values.nbytes
        if self._staged_bytes > MOST_STAGED:
            self._synchronize()
        return DeviceArray(self.call(self.cupy.asarray, values), self)

    def _synchronize(self) -> None:
        with self.lock:
            self.call(self._runtime.deviceSynchronize)
        self._staged_bytes = 0

    def _reach(self, peer: int) -> None:
        """Enables peer access, without which CUDA copies between GPUs through the host."""
        self._peers.add(peer)
        if peer != self._number and self.call(
            self._runtime.deviceCanAccessPeer, self._number, peer
        ):
            # The host may have enabled it, or have used up the links. The copy works either way.
            with suppress(MXNetError):
                self.call(self._runtime.deviceEnablePeerAccess, peer)

    def copy_across(self, target: Any, source: Any) -> None:
        """Both arrays are contiguous, with one shape and dtype. CUDA orders this on both GPUs."""
        if target.size:
            if (peer := source.gpu.context.device_id) not in self._peers:
                self._reach(peer)
            ends = (target.address, self._number, source.address, peer)
            self.call(self._runtime.memcpyPeer, *ends, target.nbytes)

    def download(self, values: Any) -> Array:
        self.checks.settle()
        result: Array = self.call(values.raw.get)
        self._staged_bytes = 0
        return result

    def wait(self) -> None:
        self._synchronize()
        self.checks.settle()

    def refuse(self, values: Any, is_bad: Any, error: Callable[[Any], Exception]) -> None:
        self.checks.refuse(values, is_bad, error)
