"""A graph that is compiled for one set of input types, so that a pass costs almost no Python."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mxloom_runtime.core import readiness
from mxloom_runtime.core.arrays import Array, Value
from mxloom_runtime.core.backpropagation import depending_on
from mxloom_runtime.core.memory import context_of
from mxloom_runtime.graph.plan.backward import BackwardPass
from mxloom_runtime.graph.plan.buffers import Buffer, Place, Slot, incoming_slot
from mxloom_runtime.graph.plan.forward import ForwardPass, Observed
from mxloom_runtime.graph.plan.frame import Frame, Observer
from mxloom_runtime.graph.plan.schedule import Instance, Schedule, Target
from mxloom_runtime.graph.plan.tasks import CompiledTask
from mxloom_runtime.graph.plan.typed_graph import TypedGraph
from mxloom_runtime.graph.symbol.graph import Node

_MOST_INSTANCES, _MOST_SPARE_BYTES = 128, 1 << 28
"""Of those that are kept for passes that overlap, as a recurrent cell's do while recording."""
_MOST_BACKWARD_PASSES = 8


@dataclass(eq=False, slots=True)
class Run:
    """A forward pass. It holds the values that a backward pass needs for as long as it lives."""

    plan: Plan
    instance: Instance
    frame: Frame


class Plan:
    def __init__(
        self,
        graph: TypedGraph,
        *,
        training: bool,
        bound: Collection[Node],
        differentiated: Collection[Node],
        outputs: Sequence[Array | None] | None = None,
        starts_losses: bool = False,
        observed: Observed = None,
    ) -> None:
        """`bound` variables have the same arrays in most passes, and so are used in place.

        `outputs` has the array that each head is to be written to in every pass, where it can be.
        With `starts_losses`, a loss gives gradients even if no head gradient reaches it.
        """
        self.graph, self._starts_losses = graph, starts_losses
        self._states, self.written_states = graph.states(), graph.states(training)
        self._variables = [self._slot_of(node, node in bound) for node in graph.variables]
        self._pass = ForwardPass(graph, self._variables, training, bool(differentiated), observed)
        steps = list(self._pass.steps.values())
        self._useful = depending_on(steps, differentiated)
        self._saved = {s.buffer for step in steps if step in self._useful for s in step.saved}
        self.may_draw = not all(isinstance(task, CompiledTask) for task in self._pass.tasks)
        """Whether a pass may draw random numbers."""

        places = [slot.buffer.place for slot in self._variables]
        self._bound = [at for at, place in enumerate(places) if place is Place.BOUND]
        self.fed = [at for at, place in enumerate(places) if place is not Place.BOUND]
        """The positions of the variables that are not bound, or are sparse."""
        self._outputs = outputs or [None] * len(graph.heads)
        self._schedule = Schedule(
            self._pass.tasks,
            [self._variables[at] for at in self.fed],
            [self._pass.slots[head] if head.node.operation else None for head in graph.heads],
            _targets(self._outputs),
            kept=self._saved,
        )
        self._instances: list[Instance] = []
        self._backward: dict[Hashable, Schedule] = {}

    def _slot_of(self, variable: Node, is_bound: bool) -> Slot:
        slot = incoming_slot(self.graph.types[variable.outputs()[0]])
        if is_bound and not slot.buffer.may_be_sparse:
            slot.buffer.place = Place.BOUND
        elif variable in self._states:
            slot.buffer.place = Place.PASSED
        return slot

    @property
    def arena_bytes(self) -> int:
        return sum(self._schedule.sizes.values())

    def needs_gradient(self, node: Node) -> bool:
        """Whether a gradient passes from this node to a differentiated variable."""
        return self._pass.steps.get(node, node) in self._useful

    def forward(
        self,
        bound: Sequence[Array],
        fed: Sequence[Value],
        random: np.random.Generator,
        operator_states: dict[Node, Any] | None = None,
        observer: Observer | None = None,
    ) -> tuple[Run, list[Any]]:
        """`bound` has the dense arrays of the bound variables, and `fed` the values of the others.

        Custom operators live on in `operator_states`. A head that is a variable has no output.
        """
        frame = Frame(random, {} if operator_states is None else operator_states)
        frame.observer = observer
        instance = self._instance_for(bound, frame)
        for slot, value in zip(self._schedule.inputs, fed, strict=True):
            frame.store(slot, value)
        instance.run(frame)
        return Run(self, instance, frame), self._schedule.collect(frame, self._outputs)

    def _instance_for(self, arrays: Sequence[Array], frame: Frame) -> Instance:
        for position, instance in enumerate(self._instances):
            if not instance.user():
                if instance.reuse(arrays, frame):
                    return instance
                del self._instances[position], instance
                break
        count, size = len(self._instances), self.arena_bytes
        is_kept = count < 2 or (count < _MOST_INSTANCES and count * size <= _MOST_SPARE_BYTES)
        bound = {self._variables[at].buffer: a for at, a in zip(self._bound, arrays, strict=True)}
        frame.prepared = {}
        bound |= _bound_results(self._schedule, self._outputs)
        instance = Instance(self._schedule, arrays, bound, frame, shares_arenas=is_kept)
        if is_kept:
            self._instances.append(instance)
        return instance

    def backward(
        self,
        run: Run,
        heads: Sequence[Value | None],
        wanted: Sequence[bool],
        targets: Sequence[Array | None],
        accumulating: Collection[Node] = (),
        overwritten: Sequence[Value | None] = (),
    ) -> list[Value | None]:
        """The gradient of each variable: its target, if it could be written there.

        `overwritten` has an item for each variable and then each output: what its array held, if
        that has been written to since the forward pass.
        """
        frame = Frame(run.frame.random, run.frame.operator_states)
        frame.passed, frame.saved = dict(run.frame.passed), run.frame.saved
        frame.accumulating, frame.observer = accumulating, run.frame.observer
        seeded = tuple([head is not None for head in heads])
        key = (seeded, readiness.generation, *wanted)
        replaced = self._replace(overwritten, frame) if overwritten else None
        instance = None if replaced else run.instance.backward.get(key)
        if not (instance and instance.reuse(targets, frame)):
            cached = run.instance.backward
            cached.pop(key, None)
            schedule = self._backward_schedule(seeded, wanted, _targets(targets))
            bound = run.instance.fixed | (replaced or {}) | _bound_results(schedule, targets)
            frame.prepared = run.instance.prepared
            instance = Instance(schedule, targets, bound, frame, shares_arenas=True)
            if not replaced:
                _add(cached, key, instance)
        given = [head for head in heads if head is not None]
        for slot, head in zip(instance.schedule.inputs, given, strict=True):
            frame.store(slot, head)
        instance.run(frame)
        return instance.schedule.collect(frame, targets)

    def _backward_schedule(
        self, seeded: Sequence[bool], wanted: Sequence[bool], targets: Sequence[Target | None]
    ) -> Schedule:
        key = (seeded, *wanted, *targets)
        if not (schedule := self._backward.get(key)):
            variables = [n for n, w in zip(self.graph.variables, wanted, strict=True) if w]
            built = BackwardPass(self._pass, seeded, variables, self._starts_losses)
            schedule = Schedule(built.tasks, built.seeds, built.gradients, targets)
            _add(self._backward, key, schedule)
        return schedule

    def _replace(self, overwritten: Sequence[Value | None], frame: Frame) -> dict[Buffer, Any]:
        """Makes the pass read these copies. Returns those that take the place of bound arrays."""
        slots = [*self._variables, *self._schedule.handed_over]
        copies = {
            slot.buffer: value
            for slot, value in zip(slots, overwritten, strict=True)
            if slot and value is not None
            if slot.buffer in self._saved and slot.buffer.place is not Place.ARENA
        }
        frame.replaced = copies.keys()
        frame.passed |= {b: value for b, value in copies.items() if b.place is Place.PASSED}
        return {b: value for b, value in copies.items() if b.place is Place.BOUND}


def _add(cache: dict[Hashable, Any], key: Hashable, value: object) -> None:
    if len(cache) >= _MOST_BACKWARD_PASSES:
        cache.clear()
    cache[key] = value


def _targets(arrays: Sequence[Array | None]) -> list[Target | None]:
    return [None if array is None else (array.dtype, context_of(array)) for array in arrays]


def _bound_results(schedule: Schedule, arrays: Sequence[Any]) -> dict[Buffer, Array]:
    return {buffer: array for buffer, array in zip(schedule.bound, arrays, strict=True) if buffer}
