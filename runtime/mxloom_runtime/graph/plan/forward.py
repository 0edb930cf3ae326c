"""Turns a typed graph into the tasks of its forward pass."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal

from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core.arrays import Value
from mxloom_runtime.core.backpropagation import Edge
from mxloom_runtime.graph.plan import concatenation, fusion, separable
from mxloom_runtime.graph.plan.buffers import Slot, incoming_slot, new_slot
from mxloom_runtime.graph.plan.chain_task import ChainTask
from mxloom_runtime.graph.plan.frame import Frame
from mxloom_runtime.graph.plan.step import Step
from mxloom_runtime.graph.plan.tasks import Task, can_compile_zeros, zeros
from mxloom_runtime.graph.plan.typed_graph import TypedGraph
from mxloom_runtime.graph.symbol.graph import Node, Output
from mxloom_runtime.operators import eager
from mxloom_runtime.operators.lowering import choose
from mxloom_runtime.operators.sparse import dispatch
from mxloom_runtime.operators.sparse.values import copied, copy_into
from mxloom_runtime.operators.table import Operation

Observed = Literal["outputs", "all"] | None
"""Which values of each node a monitor sees."""
_VIEWS: tuple[str, ...] = ("Reshape", "Flatten", "expand_dims", "squeeze", "_copy", "BlockGrad")
_VIEWS += ("_np_reshape", "_npx_reshape", "_np_squeeze")


class _Reference(Task):
    """Any operator, on any storage and from any device, as an eager call would run it."""

    def __init__(self, step: Step, has_backward: bool) -> None:
        self._step, self.reads, self.writes = step, step.inputs, step.outputs
        self._has_backward, self.name = has_backward, step.operation.name

    def run(self, frame: Frame) -> None:
        step, operation = self._step, self._step.operation
        call, inputs = step.new_call(frame), step.operands(step.inputs, frame)
        if operation.kernel.keeps_operands:
            call.saved = frame.operator_states.get(step.node)
        with step.node.blamed():
            if step.is_dense_and_local:
                results: Sequence[Value] = eager.forward(operation.kernel, inputs, call)
            else:
                results = dispatch.forward(operation, inputs, call)
        for position in range(operation.first_state, len(inputs)):
            if not step.is_dense_and_local and not step.inputs[position].buffer.may_be_sparse:
                # It has written to a copy, if group2ctx put the state on another device.
                copy_into(frame[step.inputs[position]], inputs[position])
        for slot, result in zip(step.outputs, results, strict=True):
            frame.store(slot, result, avoiding=inputs)
        if operation.kernel.keeps_operands:
            frame.operator_states[step.node] = call.saved
        if self._has_backward:
            frame.saved[step.node] = call


class Observation(Task):
    name = "monitor"

    def __init__(self, step: Step, shown: Sequence[tuple[str, Slot]]) -> None:
        self._shown, self._context = shown, step.context
        self.reads, self.writes = [slot for _, slot in shown], ()

    def run(self, frame: Frame) -> None:
        assert frame.observer
        for name, slot in self._shown:
            frame.observer(name, copied(frame[slot]), self._context)


def _named_values(step: Step, with_inputs: bool) -> list[tuple[str, Slot]]:
    node, inputs = step.node, []
    for at, (source, slot) in enumerate(zip(node.inputs, step.inputs, strict=True)):
        role = f"arg{at}" if step.operation.variadic else step.operation.inputs[at].name
        inputs += [(source.name, slot)] * (not source.node.operation)
        inputs.append((f"{node.name}_{role}", slot))
    outputs = zip((value.name for value in node.outputs()), step.outputs, strict=True)
    return [*inputs * with_inputs, *outputs]


class ForwardPass:
    def __init__(
        self,
        graph: TypedGraph,
        variables: Sequence[Slot],
        training: bool,
        has_backward: bool,
        observed: Observed,
    ) -> None:
        """An observed pass shows every node's outputs, so it fuses nothing."""
        self.graph = graph = graph if observed else fusion.pooling_first(graph)
        self.slots = {
            Output(n, 0): slot for n, slot in zip(graph.variables, variables, strict=True)
        }
        self.steps = {node: _step(graph, node, op, training) for node, op in graph.steps}
        self.tasks: list[Task] = []
        self.is_observed = bool(observed)
        lowerings = {node: step.lowering for node, step in self.steps.items() if step.lowering}
        folds = not (training or has_backward)
        for chain in fusion.chains(graph, {} if observed else lowerings, folds):
            self._add(chain, has_backward)
            if observed:
                step = self.steps[chain.first]
                self.tasks.append(Observation(step, _named_values(step, observed == "all")))
        if folds and not observed:
            results = [self.slots[head] for head in graph.heads]
            self.tasks = concatenation.in_place(separable.fused(self.tasks, results), results)

    def edge(self, value: Output) -> Edge:
        """The value as `backpropagate` names it."""
        return self.steps.get(value.node, value.node), value.position

    def _add(self, chain: fusion.Chain, has_backward: bool) -> None:
        first = self.steps[chain.first]
        types = [self.graph.types[value] for value in chain.nodes[-1].outputs()]
        if first.is_view:
            outputs = [Slot(self.slots[chain.first.inputs[0]].buffer, types[0].shape)]
        else:
            outputs = list(map(new_slot if first.lowering else incoming_slot, types))
        for node in chain.nodes:
            step = self.steps[node]
            step.inputs, step.outputs = [self.slots[source] for source in node.inputs], outputs
            blocks = step.operation.name == "BlockGrad"
            step.sources = [None if blocks else self.edge(source) for source in node.inputs]
            self.slots.update(zip(node.outputs(), outputs, strict=True))
        if first.is_view:
            return
        if first.lowering:
            if size := first.lowering.kept_size:
                first.kept = [new_slot(types[0]._replace(shape=(size,)))]
            self.tasks.append(ChainTask(chain, self.steps, [self.slots[s] for s in chain.sources]))
        elif _is_zeros(first):
            self.tasks.append(zeros(outputs[0]))
        else:
            self.tasks.append(_Reference(first, has_backward))


def _is_zeros(step: Step) -> bool:
    """As the first state of a recurrent layer is."""
    is_dense = step.operation.name == "_zeros" and step.is_dense_and_local
    return is_dense and can_compile_zeros(step.outputs[0].buffer)


def _step(graph: TypedGraph, node: Node, operation: Operation, training: bool) -> Step:
    context, is_plain = graph.context_of(node), graph.is_dense_and_local(node)
    is_view = is_plain and _is_view(graph, node, operation, training)
    lowering = None
    if is_plain and node.inputs and not is_view:
        signature = tuple(graph.types[source][:2] for source in node.inputs)
        choice = choose(operation.kernel, back_end_of(context), signature)
        lowering = choice[0] if choice and (choice[0].trains or not training) else None
    return Step(node, operation, context, training, is_plain, is_view, lowering)


def _is_view(graph: TypedGraph, node: Node, operation: Operation, training: bool) -> bool:
    """Whether its output has its input's elements, in their order."""
    if operation.name == "Dropout":
        return not training and operation.kernel.settings["mode"] != "always"
    if operation.name in ("mean", "sum"):
        before, after = graph.types[node.inputs[0]], graph.types[Output(node, 0)]
        return math.prod(before.shape) == math.prod(after.shape) and before.dtype == after.dtype
    return operation.name in _VIEWS
