"""Sums and copies among the GPUs of one process."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mxloom_runtime.backends.cuda.array import DeviceArray
from mxloom_runtime.backends.cuda.libraries.interface import Library

if TYPE_CHECKING:
    from mxloom_runtime.backends.cuda.gpu import Gpu

Transfer = tuple[Any, Sequence[Any]]
"""An array on the root GPU, and one array on each GPU."""

_lock = threading.Lock()
"""The GPUs would deadlock if two threads queued their collective calls in different orders."""


def can_transfer(root: Any, arrays: Sequence[Any]) -> bool:
    """Whether these are alike arrays of floats, one on each of several GPUs, the root's too."""
    is_plain = all(
        type(each) is DeviceArray and each.flags.c_contiguous and each.dtype == root.dtype
        for each in (root, *arrays)
    )
    if not (is_plain and root.size and root.dtype.kind == "f"):
        return False
    gpus = {each.gpu for each in arrays}
    return 1 < len(gpus) == len(arrays) and root.gpu in gpus


class Nccl:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._communicators: dict[tuple[Gpu, ...], Any] = {}

    def reduce(self, transfers: Sequence[Transfer]) -> None:
        """Each root gets the sum of its arrays."""
        self._run(transfers, reduces=True)

    def broadcast(self, transfers: Sequence[Transfer]) -> None:
        self._run(transfers, reduces=False)

    def _communicators_of(self, gpus: tuple[Gpu, ...]) -> Any:
        if gpus not in self._communicators:
            made = self._library.ffi.new("ncclComm_t[]", len(gpus))
            numbers = [gpu.context.device_id for gpu in gpus]
            self._library.call("CommInitAll", made, len(gpus), numbers)
            self._communicators[gpus] = made
        return self._communicators[gpus]

    def _run(self, transfers: Sequence[Transfer], reduces: bool) -> None:
        by_gpus: dict[tuple[Gpu, ...], list[Transfer]] = {}
        for root, arrays in transfers:
            ordered = sorted(arrays, key=lambda each: each.gpu.context.device_id)
            by_gpus.setdefault(tuple(each.gpu for each in ordered), []).append((root, ordered))
        for gpus, some in by_gpus.items():
            with _lock:
                gpus[0].call(self._run_group, gpus, some, reduces)

    def _run_group(
        self, gpus: tuple[Gpu, ...], transfers: Sequence[Transfer], reduces: bool
    ) -> None:
        """One thread may call for several GPUs only within a group, which NCCL launches as one."""
        library, communicators = self._library, self._communicators_of(gpus)
        streams = [library.stream(gpu.call(gpu.stream)) for gpu in gpus]
        library.call("GroupStart")
        try:
            for root, arrays in transfers:
                elements = root.size, getattr(library.constants, f"nccl{root.dtype.name.title()}")
                for array, *own in zip(arrays, communicators, streams, strict=True):
                    # NCCL ignores the root's array on the other GPUs.
                    local = root if array.gpu is root.gpu else array
                    route = gpus.index(root.gpu), *own
                    if reduces:
                        operation = library.constants.ncclSum
                        library.call("Reduce", array, local, *elements, operation, *route)
                    else:
                        library.call("Broadcast", local, array, *elements, *route)
        finally:
            library.call("GroupEnd")
