"""Turns the steps of a forward pass into the tasks of a backward pass."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property

from mxloom_runtime.backends.numpy.summation import FEW_TERMS
from mxloom_runtime.backends.program import Program
from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core.backpropagation import backpropagate
from mxloom_runtime.graph.plan.buffers import Place, Slot, incoming_slot, new_slot
from mxloom_runtime.graph.plan.forward import ForwardPass, Observation
from mxloom_runtime.graph.plan.frame import Frame
from mxloom_runtime.graph.plan.step import Step
from mxloom_runtime.graph.plan.tasks import CompiledTask, Task, zeros
from mxloom_runtime.graph.plan.typed_graph import ValueType
from mxloom_runtime.graph.symbol.graph import Node, Output
from mxloom_runtime.operators import eager
from mxloom_runtime.operators.lowering import Operands
from mxloom_runtime.operators.sparse import dispatch
from mxloom_runtime.operators.sparse.values import densified, total, zeros_like


class _CompiledGradient(CompiledTask):
    def __init__(self, step: Step, heads: Sequence[Slot], results: Sequence[Slot | None]) -> None:
        self._step, self._heads, self._results, head = step, heads, results, heads[0]
        # The gradient of an input that was broadcast is a sum.
        is_summed = any(slot and slot.shape != head.shape for slot in results)
        self.is_elementwise = bool(step.lowering and step.lowering.is_elementwise) and not is_summed
        self.name = f"_backward_{step.operation.name}"
        self.reads, self.writes = [*heads, *step.saved], [slot for slot in results if slot]
        self._inputs = [slot if slot in self.reads else head for slot in step.inputs]
        self._output = step.outputs[0] if step.outputs[0] in self.reads else head

    @cached_property
    def has_fixed_operands(self) -> bool:
        # What the forward calls saved moves with their operands.
        slots = (*self.reads, *self.writes, *self._step.inputs, *self._step.outputs)
        return all(slot.buffer.place is not Place.PASSED for slot in slots)

    def emit(self, program: Program, frame: Frame) -> None:
        step = self._step
        assert step.lowering
        # The head gradient stands in for the operands that are not saved, and so are not read.
        operands = Operands([frame[s] for s in self._inputs], frame[self._output], step.training)
        operands.saved = frame.saved.get(step.node, frame.prepared.get(step.node))
        results = [slot and frame[slot] for slot in self._results]
        gradient, *operands.others = (frame[slot] for slot in self._heads)
        step.lowering.backward(program, operands, gradient, results)


class _ReferenceGradient(Task):
    def __init__(
        self, step: Step, heads: Sequence[Slot | None], results: Sequence[Slot | None]
    ) -> None:
        self.name = f"_backward_{step.operation.name}"
        self._step, self._heads, self._results = step, heads, results
        self.reads = [*filter(None, heads), *step.saved]
        self.writes = [slot for slot in results if slot]
        self._needed = [slot is not None for slot in results]

    def run(self, frame: Frame) -> None:
        step = self._step
        call = step.new_call(frame) if step.lowering else frame.saved[step.node]
        inputs, outputs = step.operands(step.inputs, frame), step.operands(step.outputs, frame)
        pairs = zip(self._heads, outputs, strict=True)
        heads = [frame[slot] if slot else zeros_like(output) for slot, output in pairs]
        call.accumulating = [source.node in frame.accumulating for source in step.node.inputs]
        kernel = step.operation.kernel
        with step.node.blamed():
            if frame.replaced and any(slot.buffer in frame.replaced for slot in step.saved):
                before, after = list(map(densified, inputs)), list(map(densified, outputs))
                eager.move_operands(kernel, before, after, call)
            found = dispatch.backward(step.operation, heads, inputs, outputs, self._needed, call)
        reusable = [frame[slot] for slot in self.reads if slot.buffer.place is not Place.PASSED]
        for slot, gradient, value in zip(self._results, found, inputs, strict=True):
            if slot:
                frame.store(slot, zeros_like(value) if gradient is None else gradient, reusable)


class _CompiledSum(CompiledTask):
    is_elementwise = True

    def __init__(self, terms: Sequence[Slot], result: Slot) -> None:
        self.reads, self.writes = terms, [result]

    def emit(self, program: Program, frame: Frame) -> None:
        program.add_sum(frame[self.writes[0]], [frame[term] for term in self.reads])


class _Sum(Task):
    def __init__(self, terms: Sequence[Slot], result: Slot) -> None:
        self.reads, self.writes = terms, [result]

    def run(self, frame: Frame) -> None:
        frame.store(self.writes[0], total([frame[term] for term in self.reads]))


class BackwardPass:
    def __init__(
        self,
        forward: ForwardPass,
        seeded: Sequence[bool],
        wanted: Collection[Node],
        starts_losses: bool,
    ) -> None:
        """`seeded` says which heads get a gradient. With `starts_losses`, a loss needs none."""
        graph = self._graph = forward.graph
        self.tasks: list[Task] = []
        heads = [head for head, is_seeded in zip(graph.heads, seeded, strict=True) if is_seeded]
        self.seeds = [incoming_slot(graph.types[head]) for head in heads]
        steps = list(forward.steps.values())
        losses = {s for s in steps if starts_losses and not s.operation.kernel.needs_head_gradient}
        found = backpropagate(
            steps,
            zip(map(forward.edge, heads), self.seeds, strict=True),
            dict.fromkeys((node, 0) for node in wanted),
            self._show_gradients if forward.is_observed else self._differentiate,
            self._add_up,
            losses,
        )
        self.gradients = [found.get((node, 0)) for node in graph.variables]

    def _add_up(self, terms: Sequence[Slot]) -> Slot:
        if len(terms) == 1:
            return terms[0]
        first = terms[0].buffer
        is_sparse = any(term.buffer.may_be_sparse for term in terms)
        stype = "row_sparse" if is_sparse else "default"
        type_ = ValueType(terms[0].shape, first.dtype, stype, first.context)
        is_compiled = first.dtype in back_end_of(first.context).dtypes and first.nbytes > 0
        if is_compiled and not is_sparse and len(terms) <= FEW_TERMS:
            self.tasks.append(_CompiledSum(terms, result := new_slot(type_)))
        else:
            self.tasks.append(_Sum(terms, result := incoming_slot(type_)))
        return result

    def _differentiate(
        self, step: Step, heads: list[Slot | None], needed: list[bool]
    ) -> Sequence[Slot | None]:
        types = [self._graph.types[source] for source in step.node.inputs]
        if step.passes_gradient_on:
            return [heads[0] and Slot(heads[0].buffer, each.shape) for each in types]
        if lowering := step.gradient_lowering:
            results = [
                new_slot(each) if needed[position] and lowering.has_gradient(position) else None
                for position, each in enumerate(types)
            ]
            if any(results):
                # A loss may be given none, and so may an output that is not used.
                pairs = zip(heads, step.node.outputs(), strict=False)
                given = [head or self._zeros(output) for head, output in pairs]
                self.tasks.append(_CompiledGradient(step, given, results))
            return results
        stypes = dispatch.gradient_storage_types(step.operation, [each.stype for each in types])
        results = [
            _gradient_slot(each, stype, source.node) if is_needed else None
            for each, stype, source, is_needed in zip(
                types, stypes, step.node.inputs, needed, strict=True
            )
        ]
        self.tasks.append(_ReferenceGradient(step, heads, results))
        return results

    def _show_gradients(
        self, step: Step, heads: list[Slot | None], needed: list[bool]
    ) -> Sequence[Slot | None]:
        """A monitor sees the gradient of each dense input of floats, needed or not."""
        sources = step.node.inputs[: step.operation.first_state]
        types = [self._graph.types[source] for source in sources]
        shown = [at for at, t in enumerate(types) if t.dtype.kind == "f" and t.stype == "default"]
        found = self._differentiate(step, heads, [n or at in shown for at, n in enumerate(needed)])
        name, numbered = f"{step.node.name}_backward_output", len(needed) > 1
        values = [
            (name + str(at) * numbered, found[at] or self._zeros(sources[at])) for at in shown
        ]
        self.tasks.append(Observation(step, values))
        return [slot if is_needed else None for slot, is_needed in zip(found, needed, strict=True)]

    def _zeros(self, like: Output) -> Slot:
        slot = new_slot(self._graph.types[like])
        self.tasks.append(zeros(slot))
        return slot


def _gradient_slot(type_: ValueType, gradient_stype: str, source: Node) -> Slot:
    """A sparse gradient stays so if it goes to a variable, or to a node with a sparse output."""
    stays_sparse = not source.operation and gradient_stype != "default"
    return incoming_slot(type_._replace(stype=gradient_stype) if stays_sparse else type_)
