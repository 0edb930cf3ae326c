"""The units of work of a schedule."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from mxloom_runtime.backends.program import Program
from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.graph.plan.buffers import Buffer, Place, Slot
from mxloom_runtime.graph.plan.frame import Frame


class Task:
    """One that runs Python code in each pass."""

    reads: Sequence[Slot]
    writes: Sequence[Slot]
    name = "add_n"
    """The operator that the profiler lists it under."""

    def run(self, frame: Frame) -> None:
        raise NotImplementedError


class CompiledTask(Task):
    """Kernel calls on one device. If all their addresses are fixed, they are prepared only once."""

    is_elementwise = False
    """All its calls are elementwise, over the elements of any slot that it writes."""

    @cached_property
    def has_fixed_operands(self) -> bool:
        """Known once the schedule has placed its results."""
        return all(slot.buffer.place is not Place.PASSED for slot in (*self.reads, *self.writes))

    def emit(self, program: Program, frame: Frame) -> None:
        raise NotImplementedError

    def run(self, frame: Frame) -> None:
        back_end = back_end_of(self.writes[0].buffer.context)
        for buffer, shape in self.writes:
            if buffer.place is Place.PASSED:
                frame.passed[buffer] = back_end.empty(shape, buffer.dtype)
        program = back_end.program()
        self.emit(program, frame)
        program.run()


class _Zeros(Task):
    name = "_zeros"

    def __init__(self, result: Slot) -> None:
        self.reads, self.writes = (), [result]

    def run(self, frame: Frame) -> None:
        frame[self.writes[0]].fill(0)


class _CompiledZeros(CompiledTask, _Zeros):
    def emit(self, program: Program, frame: Frame) -> None:
        program.add_zeros(frame[self.writes[0]])


def can_compile_zeros(buffer: Buffer) -> bool:
    back_end = back_end_of(buffer.context)
    return back_end.offers("gather_view") and buffer.dtype in back_end.dtypes and buffer.nbytes > 0


def zeros(result: Slot) -> Task:
    """Clears a slot of the arena."""
    return _CompiledZeros(result) if can_compile_zeros(result.buffer) else _Zeros(result)
