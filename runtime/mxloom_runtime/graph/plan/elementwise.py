"""Fuses runs of elementwise tasks, so that their values stay in the processor's cache."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby

from mxloom_runtime.backends.program import Program
from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core.context import Context
from mxloom_runtime.graph.plan.buffers import Buffer, Place
from mxloom_runtime.graph.plan.frame import Frame
from mxloom_runtime.graph.plan.tasks import CompiledTask, Task

_FEWEST_ELEMENTS = 1 << 13
"""Smaller arrays stay in the cache anyway."""
_LONGEST_RUN = 16


class _Run(CompiledTask):
    def __init__(self, tasks: Sequence[CompiledTask], readers: Counter[Buffer]) -> None:
        """`readers` counts every use of each buffer, also those after the schedule."""
        self._tasks, self.name = tasks, "+".join(task.name for task in tasks)
        reads = [slot for task in tasks for slot in task.reads]
        writes = [slot for task in tasks for slot in task.writes]
        inside, written = Counter(slot.buffer for slot in reads), {s.buffer for s in writes}
        self._temporaries = [b for b, _ in writes if 0 < inside[b] == readers[b]]
        for buffer in self._temporaries:
            buffer.place = Place.FUSED
        self.reads = [slot for slot in reads if slot.buffer not in written]
        self.writes = [slot for slot in writes if slot.buffer.place is not Place.FUSED]

    def emit(self, program: Program, frame: Frame) -> None:
        with program.fused(math.prod(self.writes[0].shape)) as fused:
            frame.fixed.update({b: fused.temporary(b.shape) for b in self._temporaries})
            for task in self._tasks:
                task.emit(fused, frame)


def _extent(task: Task) -> tuple[int, Context] | None:
    if not (isinstance(task, CompiledTask) and task.is_elementwise):
        return None
    buffer, shape = task.writes[0]
    can_fuse = back_end_of(buffer.context).offers("gather_view")
    return (
        (size, buffer.context)
        if (size := math.prod(shape)) >= _FEWEST_ELEMENTS and can_fuse
        else None
    )


def fused(tasks: Sequence[Task], lasting: Collection[Buffer]) -> Iterator[Task]:
    """`lasting` buffers are read after the last task."""
    readers = Counter([*lasting, *(slot.buffer for task in tasks for slot in task.reads)])
    for extent, group in groupby(tasks, _extent):
        if not extent:
            yield from group
            continue
        members = [task for task in group if isinstance(task, CompiledTask)]
        for start in range(0, len(members), _LONGEST_RUN):
            run = members[start : start + _LONGEST_RUN]
            yield _Run(run, readers) if len(run) > 1 else run[0]
