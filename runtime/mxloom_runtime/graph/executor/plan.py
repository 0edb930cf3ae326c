"""A bound graph as prepared commands on fixed buffers, so that a pass costs almost no Python."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import partial

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.backends.back_end import BackEnd
from mxloom_runtime.backends.numpy.summation import FEW_TERMS, sum_of_arrays
from mxloom_runtime.backends.program import Program
from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core import memory
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.graph.executor import fusion
from mxloom_runtime.graph.executor.bound_graph import BoundGraph
from mxloom_runtime.graph.executor.buffers import Buffers
from mxloom_runtime.graph.symbol.graph import Node, Output
from mxloom_runtime.operators.lowering import Lowering, Operands, choose
from mxloom_runtime.operators.nn.activation import ActivationLowering
from mxloom_runtime.operators.nn.convolution import ConvolutionLowering
from mxloom_runtime.operators.nn.normalization import BatchNormLowering
from mxloom_runtime.operators.sparse.values import copy_into, densified
from mxloom_runtime.operators.table import Operation

_VIEWS = ("Reshape", "Flatten", "expand_dims", "squeeze", "_copy", "BlockGrad")


def suits(graph: BoundGraph) -> bool:
    """Sparse values have no fixed memory, and a host's operator may keep what it is given."""
    arrays = [*graph.arrays.values(), *graph.gradients.values(), *graph.outputs]
    is_uniform = len(graph.memories) == 1 and all(each.stype == "default" for each in arrays)
    return is_uniform and not any(
        operation.name == "Custom" or operation.kernel.sparse_gradients()
        for _, operation in graph.steps
    )


class _Stages:
    """Runs of compiled commands, and the Python functions between them."""

    def __init__(self, back_end: BackEnd) -> None:
        self._back_end = back_end
        self._stages: list[Callable[[], object]] = []
        self._open: Program | None = None

    @property
    def program(self) -> Program:
        if not self._open:
            self._open = self._back_end.program()
            self._stages.append(self._open.run)
        return self._open

    def then(self, function: Callable[[], object]) -> None:
        self._stages.append(function)
        self._open = None

    def run(self) -> None:
        for stage in self._stages:
            stage()


class Plan:
    def __init__(self, graph: BoundGraph, training: bool, blocks: list[Array]) -> None:
        graph = fusion.pooling_first(graph)
        (self._context,) = graph.memories
        self._graph, self._training, self._back_end = graph, training, back_end_of(self._context)
        self._buffers = Buffers(self._back_end, blocks)
        self._operations = dict(graph.steps)
        self._reads = Counter([*graph.heads, *(v for node, _ in graph.steps for v in node.inputs)])
        self._values = {Output(node, 0): array.dense() for node, array in graph.arrays.items()}
        self._destinations = dict(zip(graph.heads, graph.outputs, strict=True))
        self._lowerings: dict[Node, Lowering] = {}
        for node, operation in graph.steps:
            layouts = tuple((graph.shapes[source], graph.dtypes[source]) for source in node.inputs)
            if choice := choose(operation.kernel, self._back_end, layouts):
                self._lowerings[node] = choice[0]
        self._sites: dict[Node, Operands] = {}
        self._forward = _Stages(self._back_end)
        self._backward: dict[int, tuple[list[Array], _Stages]] = {}
        for chain in fusion.chains(graph, self._lowerings, training):
            self._plan_chain(chain)
        for head, output in zip(graph.heads, graph.outputs, strict=True):
            if head.node.operation and self._values[head] is not output.dense():
                self._forward.then(partial(output.write, self._values[head]))
        self.forward = self._forward.run

    # The forward pass

    def _is_view(self, operation: Operation) -> bool:
        idles = operation.name == "Dropout" and operation.kernel.settings["mode"] != "always"
        return operation.name in _VIEWS or (idles and not self._training)

    def _room_for(self, value: Output) -> Array:
        if value in self._destinations:
            return self._destinations[value].dense()
        return self._buffers.take(self._graph.shapes[value], self._graph.dtypes[value])

    def _plan_chain(self, chain: fusion.Chain) -> None:
        node, results = chain.first, chain.nodes[-1].outputs()
        inputs = [self._values[source] for source in node.inputs]
        if self._is_view(self._operations[node]):
            outputs = [inputs[0].reshape(self._graph.shapes[results[0]])]
            self._buffers.hold(outputs[0])
        else:
            outputs = list(map(self._room_for, results))
            if node in self._lowerings:
                self._lower(chain, Operands(inputs, outputs[0], self._training))
            else:
                self._forward.then(
                    partial(
                        _forward,
                        self._graph,
                        node,
                        self._operations[node],
                        self._training,
                        inputs,
                        outputs,
                    )
                )
        for each in chain.nodes:
            self._values.update(zip(each.outputs(), outputs, strict=True))
        if not self._graph.requests:
            for result, output in zip(results, outputs, strict=True):
                self._buffers.hold(output, self._reads[result] - 1)
            self._buffers.release(*(self._values[source] for source in chain.sources))

    def _lower(self, chain: fusion.Chain, site: Operands) -> None:
        program, lowering = self._forward.program, self._lowerings[chain.first]
        self._sites[chain.first] = site
        if chain.activation:
            activation = self._lowerings[chain.activation]
            assert isinstance(activation, ActivationLowering)
            site.activation = activation.code
            self._sites[chain.activation] = Operands([site.output], site.output, self._training)
        if not isinstance(lowering, ConvolutionLowering):
            lowering.forward(program, site)
            return
        folded = None
        if chain.norm:
            norm = self._lowerings[chain.norm]
            assert isinstance(norm, BatchNormLowering)
            parameters = [self._values[source] for source in chain.norm.inputs[1:]]
            folded = norm.fold(program, parameters, *site.inputs[2:])[:2]
        lowering.forward(
            program, site, folded, self._values[chain.sources[-1]] if chain.addition else None
        )

    # The backward pass

    def backward(self, head_gradients: Sequence[Array]) -> None:
        count = len(head_gradients)
        if count not in self._backward:
            self._backward[count] = self._plan_backward(count)
        targets, stages = self._backward[count]
        for target, given in zip(targets, head_gradients, strict=True):
            copy_into(target, given)
        stages.run()

    def _plan_backward(self, count: int) -> tuple[list[Array], _Stages]:
        graph, stages = self._graph, _Stages(self._back_end)
        terms: dict[Output, list[Array]] = defaultdict(list)
        given = list(map(self._gradient_room, graph.heads[:count]))
        for head, gradient in zip(graph.heads, given, strict=False):
            terms[head].append(gradient)
        for node, operation in reversed(graph.steps):
            outputs = node.outputs()
            if graph.passes_gradient(node, operation, any(each in terms for each in outputs)):
                heads = [self._summed(stages, each, terms.pop(each, [])) for each in outputs]
                results = self._differentiate(stages, node, operation, heads)
                for source, result in zip(node.inputs, results, strict=True):
                    if result is not None:
                        terms[source].append(result)
                self._buffers.release(*heads)
        for node, request in graph.requests.items():
            value, target = Output(node, 0), graph.gradients[node]
            total = self._summed(stages, value, terms[value]) if terms[value] else None
            if total is not target.dense():
                stages.then(partial(target.receive, total, request))
        return given, stages

    def _gradient_room(self, value: Output) -> Array:
        """A variable's own gradient array, if only one term will ever go there."""
        graph = self._graph
        target: NDArray | None = graph.gradients.get(value.node)
        is_sole = self._reads[value] == 1 and graph.requests.get(value.node) == "write"
        if target and is_sole and target.dtype == graph.dtypes[value]:
            return target.dense()
        return self._buffers.take(graph.shapes[value], graph.dtypes[value])

    def _summed(self, stages: _Stages, value: Output, terms: list[Array]) -> Array:
        if len(terms) == 1:
            return terms[0]
        shape, dtype = self._graph.shapes[value], self._graph.dtypes[value]
        if not terms:
            return memory.zeros(shape, dtype, self._context)
        total = self._buffers.take(shape, dtype)
        if dtype in self._back_end.dtypes and len(terms) <= FEW_TERMS:
            stages.program.add_sum(total, terms)
        else:
            stages.then(lambda: copy_into(total, sum_of_arrays(terms)))
        self._buffers.release(*terms)
        return total

    def _differentiate(
        self, stages: _Stages, node: Node, operation: Operation, heads: list[Array]
    ) -> list[Array | None]:
        graph, lowering = self._graph, self._lowerings.get(node)
        needed = [source.node in graph.needs_gradient for source in node.inputs]
        if self._is_view(operation) or operation.name in ("elemwise_add", "add_n"):
            self._buffers.hold(heads[0], sum(needed))
            passed = heads[0].reshape(graph.shapes[node.inputs[0]])
            return [passed if wanted else None for wanted in needed]
        compiled = lowering if lowering and lowering.differentiates else None
        results = [
            self._gradient_room(source)
            if needed[position] and (not compiled or compiled.has_gradient(position))
            else None
            for position, source in enumerate(node.inputs)
        ]
        if not compiled:
            inputs, outputs = (
                [self._values[v] for v in each] for each in (node.inputs, node.outputs())
            )
            stages.then(partial(_backward, graph, node, operation, heads, inputs, outputs, results))
        elif any(result is not None for result in results):
            compiled.backward(stages.program, self._sites[node], heads[0], results)
        return results


def _forward(
    graph: BoundGraph,
    node: Node,
    operation: Operation,
    training: bool,
    inputs: list[Array],
    outputs: list[Array],
) -> None:
    call = graph.calls[node]
    call.training = training
    with node.blamed():
        results = back_end_of(call.context).forward(operation.kernel, inputs, call)
    for output, result in zip(outputs, results, strict=True):
        output[...] = result
    if not graph.requests:
        call.saved = None


def _backward(
    graph: BoundGraph,
    node: Node,
    operation: Operation,
    heads: list[Array],
    inputs: list[Array],
    outputs: list[Array],
    results: list[Array | None],
) -> None:
    needed, call = [result is not None for result in results], graph.calls[node]
    with node.blamed():
        back_end = back_end_of(call.context)
        found = back_end.backward(operation.kernel, heads, inputs, outputs, needed, call)
    for result, gradient in zip(results, found, strict=True):
        if result is not None:
            result[...] = 0 if gradient is None else densified(gradient)
