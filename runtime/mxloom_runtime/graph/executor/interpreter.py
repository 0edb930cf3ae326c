"""Runs a bound graph one operator at a time. It can run any graph."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array, Value
from mxloom_runtime.core.memory import placed
from mxloom_runtime.graph.executor.bound_graph import BoundGraph
from mxloom_runtime.graph.symbol.graph import Node, Output
from mxloom_runtime.operators import eager
from mxloom_runtime.operators.sparse.values import copy_into, densified, total

Observer = Callable[[str, NDArray], None]


class Interpreter:
    """One forward pass, which the backward pass may follow."""

    def __init__(self, graph: BoundGraph, training: bool, observer: Observer | None) -> None:
        self._graph, self._training, self._observer = graph, training, observer
        self._values: dict[Output, Array] = {}

    def forward(self) -> None:
        graph = self._graph
        values = {Output(node, 0): array.dense() for node, array in graph.arrays.items()}
        last_readers = {source: node for node, _ in graph.steps for source in node.inputs}
        kept = set(graph.heads)
        for node, operation in graph.steps:
            call = graph.calls[node]
            call.training = self._training
            inputs = self._inputs_of(node, values)
            with node.blamed():
                results = eager.forward(operation.kernel, inputs, call)
            for source, declared, used in zip(node.inputs, operation.inputs, inputs, strict=False):
                if declared.auxiliary and used is not values[source]:
                    copy_into(values[source], used)
            values.update(zip(node.outputs(), results, strict=True))
            if self._observer:
                for output, result in zip(node.outputs(), results, strict=True):
                    self._observer(output.name, NDArray(result.copy(), call.context))
            if not graph.requests:
                call.saved = None
                for source in node.inputs:
                    if last_readers[source] is node and source not in kept:
                        values.pop(source, None)
        for head, output_array in zip(graph.heads, graph.outputs, strict=True):
            if head.node.operation:
                output_array.write(values[head])
        self._values = values if graph.requests else {}

    def _inputs_of(self, node: Node, values: dict[Output, Array]) -> list[Array]:
        """Those that group2ctx puts on another device are copied."""
        return [placed(values[source], self._graph.calls[node].context) for source in node.inputs]

    def backward(self, head_gradients: Sequence[Array]) -> None:
        graph, values = self._graph, self._values
        terms: dict[Output, list[Value]] = defaultdict(list)
        for head, output, given in zip(graph.heads, graph.outputs, head_gradients, strict=False):
            terms[head].append(given.astype(output.dtype))
        for node, operation in reversed(graph.steps):
            outputs = node.outputs()
            if not graph.passes_gradient(node, operation, any(each in terms for each in outputs)):
                continue
            heads = [
                densified(total(terms.pop(each))) if each in terms else np.zeros_like(values[each])
                for each in outputs
            ]
            needed = [source.node in graph.needs_gradient for source in node.inputs]
            inputs, results = self._inputs_of(node, values), [values[each] for each in outputs]
            call = graph.calls[node]
            call.accumulating = [graph.requests.get(each.node) == "add" for each in node.inputs]
            with node.blamed():
                found = eager.backward(operation.kernel, heads, inputs, results, needed, call)
            for source, gradient, is_needed in zip(node.inputs, found, needed, strict=True):
                if is_needed and gradient is not None:
                    terms[source].append(gradient)
        for node, request in graph.requests.items():
            parts = terms.get(Output(node, 0))
            graph.gradients[node].receive(total(parts) if parts else None, request)
