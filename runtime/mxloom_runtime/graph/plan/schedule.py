"""A list of tasks with its memory plan, and that list prepared on actual memory."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import partial
from operator import is_
from weakref import ref

from mxloom_runtime.backends.program import Program
from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core import profiling, readiness
from mxloom_runtime.core.arrays import Array, DType, Value
from mxloom_runtime.core.context import Context
from mxloom_runtime.graph.plan import arenas, elementwise
from mxloom_runtime.graph.plan.buffers import Buffer, Place, Slot, assign_offsets
from mxloom_runtime.graph.plan.frame import Frame
from mxloom_runtime.graph.plan.tasks import CompiledTask, Task
from mxloom_runtime.operators.sparse.values import copied

Target = tuple[DType, Context]
"""The dtype and the memory of a dense array that the caller wants a result in."""


class Schedule:
    """The forward or the backward pass of a plan."""

    def __init__(
        self,
        tasks: Sequence[Task],
        inputs: Sequence[Slot],
        results: Sequence[Slot | None],
        targets: Sequence[Target | None],
        kept: Collection[Buffer] = (),
    ) -> None:
        """`inputs` are stored before the first task. `kept` buffers must outlast the last one."""
        lasting = {*kept, *_buffers([slot for slot in results if slot])}
        tasks = tasks if profiling.is_on else list(elementwise.fused(tasks, lasting))
        self.tasks, self.inputs, self.results = tasks, inputs, results
        self.bound: list[Buffer | None] = []
        """For each result, its buffer if that is the target itself."""
        self.handed_over: list[Slot | None] = []
        """The slot of each result that reaches the caller without a copy."""
        unclaimed = {slot.buffer for task in tasks for slot in task.writes}
        for slot, target in zip(results, targets, strict=True):
            is_own = slot is not None and slot.buffer in unclaimed
            self.bound.append(_place_result(slot.buffer, target) if slot and is_own else None)
            is_outside = slot is not None and slot.buffer.place is not Place.ARENA
            self.handed_over.append(slot if is_own and is_outside else None)
            unclaimed.discard(slot.buffer if slot else None)
        self._unbound = [at for at, buffer in enumerate(self.bound) if not buffer]

        started = [_buffers(inputs), *(_buffers(task.writes) for task in tasks)]
        last_use = {buffer: at for at, buffers in enumerate(started) for buffer in buffers}
        for at, task in enumerate(tasks, 1):
            for buffer, _ in task.reads:
                if buffer in last_use:
                    last_use[buffer] = at
        ended: list[list[Buffer]] = [[] for _ in started]
        for buffer, at in last_use.items():
            if buffer not in lasting:
                ended[at].append(buffer)
        self.released = [_placed(buffers, Place.PASSED) for buffers in ended[1:]]
        self.offsets, self.sizes = assign_offsets(
            [
                (_placed(first, Place.ARENA), _placed(last, Place.ARENA))
                for first, last in zip(started, ended, strict=True)
            ]
        )

    def collect(self, frame: Frame, targets: Sequence[Array | None]) -> list[Value | None]:
        """Each result is its target, or else a value that shares memory with nothing."""
        results: list[Value | None] = list(targets)
        for position in self._unbound:
            slot, own = self.results[position], self.handed_over[position]
            results[position] = slot and (frame[slot] if own else copied(frame[slot]))
        return results


def _buffers(slots: Sequence[Slot]) -> list[Buffer]:
    return list({slot.buffer: None for slot in slots})


def _placed(buffers: Sequence[Buffer], place: Place) -> list[Buffer]:
    return [buffer for buffer in buffers if buffer.place is place]


def _place_result(buffer: Buffer, target: Target | None) -> Buffer | None:
    """Spares a result the copy out of the arena, if it has a target or is large."""
    if target == (buffer.dtype, buffer.context) and not buffer.may_be_sparse:
        buffer.place = Place.BOUND
        return buffer
    if not buffer.is_cheap_to_copy:
        buffer.place = Place.PASSED
    return None


class Instance:
    """A schedule with its kernel calls prepared. It serves one pass at a time."""

    def __init__(
        self,
        schedule: Schedule,
        arrays: Sequence[object],
        bound: Mapping[Buffer, Array],
        frame: Frame,
        shares_arenas: bool,
    ) -> None:
        """`arrays` are the caller's, which it is valid for. The frame becomes its first user."""
        self.schedule, self._arrays, self.user = schedule, arrays, ref(frame)
        by_context = {
            context: arenas.acquire(context, size, frame, shares_arenas)
            for context, size in schedule.sizes.items()
        }
        self._arenas = list(by_context.values())
        self.fixed = frame.fixed = dict(bound)
        for buffer, start in schedule.offsets.items():
            part = by_context[buffer.context].block[start : start + buffer.nbytes]
            self.fixed[buffer] = part.view(buffer.dtype).reshape(buffer.shape)
        self.prepared = frame.prepared
        self.backward: dict[Hashable, Instance] = {}
        """The instances that follow this one, whose calls point into its memory."""
        self._stages = _stages(schedule, frame, by_context)

    def reuse(self, arrays: Sequence[object], frame: Frame) -> bool:
        """Makes the frame its user, unless other arrays are bound or its memory is taken."""
        are_bound = arrays is self._arrays or all(map(is_, arrays, self._arrays))
        if not are_bound or not arenas.reacquire(self._arenas, frame):
            return False
        self._arrays = arrays
        self.user, frame.fixed, frame.prepared = ref(frame), self.fixed, self.prepared
        return True

    def run(self, frame: Frame) -> None:
        for stage, takes_frame in self._stages:
            if takes_frame:
                stage(frame)
            else:
                stage()


def _stages(
    schedule: Schedule, frame: Frame, by_context: Mapping[Context, arenas.Arena]
) -> list[tuple[Callable[..., None], bool]]:
    """Runs of prepared kernel calls, and the Python functions between them."""
    stages: list[tuple[Callable[..., None], bool]] = []
    open_programs: dict[Context, Program] = {}
    for task, released in zip(schedule.tasks, schedule.released, strict=True):
        if isinstance(task, CompiledTask) and task.has_fixed_operands:
            context = task.writes[0].buffer.context
            if context not in open_programs:
                scratch = by_context[context].scratch if context in by_context else None
                open_programs = {context: back_end_of(context).program(scratch)}
                stages.append((open_programs[context].run, False))
            task.emit(open_programs[context], frame)
        else:
            open_programs = {}
            stages.append((task.run, True))
        if profiling.is_on:
            # Each task is then a stage of its own, which can be timed.
            open_programs = {}
            stages[-1] = (partial(_timed, task, stages[-1][0]), stages[-1][1])
        if released and not (isinstance(task, CompiledTask) and task.has_fixed_operands):
            stages.append((partial(_release, released), True))
        for buffer, _ in task.writes if readiness.generation else ():
            if readiness.is_watched(frame.fixed.get(buffer)):
                open_programs = {}
                stages.append((partial(readiness.announce, frame.fixed[buffer]), False))
    return stages


def _timed(task: Task, stage: Callable[..., None], *arguments: Frame) -> None:
    with profiling.timed(task.name, (task.writes or task.reads)[0].buffer.context):
        stage(*arguments)


def _release(buffers: Sequence[Buffer], frame: Frame) -> None:
    for buffer in buffers:
        del frame.passed[buffer]
