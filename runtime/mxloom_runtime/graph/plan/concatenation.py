"""Has the tasks that compute the parts of a concatenation write them in place, for inference."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

from mxloom_runtime.backends.program import Program
from mxloom_runtime.graph.plan.buffers import Buffer, Place, Slot
from mxloom_runtime.graph.plan.chain_task import ChainTask
from mxloom_runtime.graph.plan.frame import Frame
from mxloom_runtime.graph.plan.tasks import CompiledTask, Task


class _Concatenation(CompiledTask):
    """Its parts are adjacent runs of the output. It copies those that cannot lie there."""

    def __init__(self, task: ChainTask, movable: set[Buffer]) -> None:
        self.name, self.reads, self.writes = task.name, task.reads, task.writes
        self._copied: list[tuple[Slot, int]] = []
        start = 0
        for part in self.reads:
            if part.buffer in movable:
                movable.remove(part.buffer)
                part.buffer.within = self.writes[0].buffer, start * part.buffer.dtype.itemsize
            else:
                self._copied.append((part, start))
            start += math.prod(part.shape)

    def emit(self, program: Program, frame: Frame) -> None:
        output = frame[self.writes[0]].reshape(-1)
        for part, start in self._copied:
            program.add_copies(frame[part], [output[start : start + math.prod(part.shape)]])


def _has_adjacent_parts(task: ChainTask) -> bool:
    operation, shape = task.first.operation, task.writes[0].shape
    return operation.name == "Concat" and math.prod(shape[: operation.kernel.settings["dim"]]) == 1


def in_place(tasks: Sequence[Task], results: Collection[Slot]) -> list[Task]:
    """A result may be placed outside the arena, so it is neither a part nor a whole."""
    written = {slot.buffer for task in tasks for slot in task.writes}
    inner = {each for each in written if each.place is Place.ARENA} - {s.buffer for s in results}
    movable = set(inner)
    return [
        _Concatenation(task, movable)
        if isinstance(task, ChainTask)
        and task.writes[0].buffer in inner
        and _has_adjacent_parts(task)
        else task
        for task in tasks
    ]
