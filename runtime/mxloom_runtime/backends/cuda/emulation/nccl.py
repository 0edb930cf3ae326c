"""A mock of NCCL, for the GPUs of one thread."""

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_runtime.backends.cuda.emulation.foreign import MockLibrary, Region, require


class MockNccl(MockLibrary):
    name = "nccl"
    _group: dict[int, list[tuple[Any, ...]]] | None = None
    """The calls of each communicator, since the group began."""

    def comm_init_all(self, communicators: Any, count: int, numbers: Any) -> None:
        devices = list(numbers[0:count])
        require(len(set(devices)) == count, "a device has two ranks")
        for rank in range(count):
            self.new_object(communicators + rank, rank=rank, devices=devices)

    def group_start(self) -> None:
        require(self._group is None, "another group is open")
        self._group = {}

    def _add(self, communicator: Any, stream: Any, *call: Any) -> None:
        require(self._group is not None, "outside a group, this call would wait for ever")
        require(not stream, "the call is not ordered with the other work on its device")
        assert self._group is not None
        self._group.setdefault(self.address(communicator), []).append(call)

    def reduce(self, sent: Any, received: Any, count: int, code: int, *rest: Any) -> None:
        _, root, communicator, stream = rest
        self._add(communicator, stream, sent, received, True, count, code, root)

    def broadcast(self, sent: Any, received: Any, count: int, code: int, *rest: Any) -> None:
        root, communicator, stream = rest
        self._add(communicator, stream, sent, received, False, count, code, root)

    def group_end(self) -> None:
        group, self._group = self._group or {}, None
        by_rank = {self.objects[address].rank: calls for address, calls in group.items()}
        (devices,) = {tuple(self.objects[address].devices) for address in group}
        require(len(by_rank) == len(devices), "a rank is missing, so the others would wait")
        for calls in zip(*(by_rank[rank] for rank in range(len(devices))), strict=True):
            require(len({call[2:] for call in calls}) == 1, "the ranks make different calls")
            reduces, count, code, root = calls[0][2:]
            dtype = np.dtype(self.ffi.typeof("ncclDataType_t").elements[code][4:].lower())
            every = range(len(devices))
            sent, received = (
                [self.view(Region(calls[at][side], (count,), dtype), devices[at]) for at in ranks]
                for side, ranks in enumerate((every, [root]) if reduces else ([root], every))
            )
            total = np.sum(sent, 0)
            for array in received:
                array[:] = total
