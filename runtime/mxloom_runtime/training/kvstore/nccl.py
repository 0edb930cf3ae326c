"""How the kvstore `nccl` sums and distributes values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.training.optimizer.base import Key
from mxloom_runtime.training.optimizer.repeater import Repeater

Groups = Mapping[Key, Sequence[NDArray]]


class Collectives:
    """NCCL takes dense floats that are on several GPUs, one on each."""

    def __init__(self) -> None:
        self._totals: dict[Key, NDArray] = {}
        self.repeater = Repeater()
        self._nccl: Any = None

    def total_like(self, key: Key, value: NDArray) -> NDArray:
        """The sums of a step stay in place, so that `repeater` can batch its updates."""
        total = self._totals.get(key)
        if not total or (total.shape, total.dtype) != (value.shape, value.dtype):
            total = self._totals[key] = value.duplicate()
        return total

    def can_transfer(self, root: NDArray, arrays: Sequence[NDArray]) -> bool:
        if not all(each.stype == "default" and each.context.is_gpu for each in (root, *arrays)):
            return False
        from mxloom_runtime.backends.cuda.libraries.nccl import can_transfer

        values, copies = _transfer(root, arrays)
        if not can_transfer(values, copies):
            return False
        self._nccl = self._nccl or values.gpu.nccl
        return bool(self._nccl)

    def reduce(self, roots: Mapping[Key, NDArray], groups: Groups) -> None:
        """Overwrites each root with the sum of its group."""
        if groups:
            self._nccl.reduce([_transfer(roots[key], groups[key]) for key in groups])

    def broadcast(self, roots: Mapping[Key, NDArray], groups: Groups) -> None:
        for group in groups.values():
            for array in group:
                array.before_write()
        if groups:
            self._nccl.broadcast([_transfer(roots[key], groups[key]) for key in groups])


def _transfer(root: NDArray, arrays: Sequence[NDArray]) -> tuple[Any, list[Any]]:
    return root.dense(), [array.dense() for array in arrays]
