"""Runs a graph forward and backward on fixed arrays."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

import numpy as np

from mxloom_runtime import random
from mxloom_runtime.context import Context
from mxloom_runtime.errors import BadTypeError, BadValueError, MXNetError
from mxloom_runtime.executor.placement import place
from mxloom_runtime.kernels.base import Array, Call, Shape
from mxloom_runtime.ndarray import creation
from mxloom_runtime.ndarray.array import NDArray
from mxloom_runtime.ndarray.rows import Value, densified, total
from mxloom_runtime.symbol import inference
from mxloom_runtime.symbol.graph import Node, Output, names
from mxloom_runtime.symbol.symbol import Symbol

T = TypeVar("T")


class Executor:
    def __init__(
        self,
        symbol: Symbol,
        context: Context,
        arrays: Mapping[Node, NDArray],
        gradients: Mapping[Node, NDArray],
        requests: Mapping[Node, str],
        group2ctx: Mapping[str, Context] | None,
    ) -> None:
        graph = self._graph = symbol.graph
        self.symbol, self.context, self.group2ctx = symbol, context, group2ctx
        self.arrays, self.gradients = arrays, gradients
        self.requests = {n: requests[n] for n in gradients if requests[n] != "null"}
        self.shared_buffer: dict[str, NDArray] = {}
        self.observer: Callable[[str, NDArray], None] | None = None
        self.arg_arrays = [arrays[node] for node in graph.arguments]
        self.aux_arrays = [arrays[node] for node in graph.auxiliary]
        self.grad_arrays = [gradients.get(node) for node in graph.arguments]

        contexts = place(graph, context, group2ctx)
        shapes = inference.infer_shapes(graph, {node: a.shape for node, a in arrays.items()})
        dtypes = inference.infer_dtypes(graph, {node: a.dtype for node, a in arrays.items()}, True)
        for value in (value for node in graph.nodes for value in node.outputs()):
            if not inference.is_complete(shapes.get(value)):
                raise MXNetError(f"the shape of {value.name} is empty or cannot be inferred")
        self.outputs = [
            arrays.get(head.node)
            or creation.zeros(shapes[head], contexts[head.node], dtypes[head].name)
            for head in graph.heads
        ]
        self._steps = inference.sized_steps(graph, shapes)
        self._calls = {n: Call(False, random.generator(), contexts[n]) for n, _ in graph.steps}
        self._values: dict[Output, Array] | None = None
        self._needs_gradient = set(self.requests)
        for node, operation in graph.steps:
            reached = any(source.node in self._needs_gradient for source in node.inputs)
            if reached and operation.name != "BlockGrad":
                self._needs_gradient.add(node)
        last_readers = {source: node for node, _ in graph.steps for source in node.inputs}
        self._last_readers = {v: n for v, n in last_readers.items() if v not in graph.heads}

    @cached_property
    def arg_dict(self) -> dict[str, NDArray]:
        return _by_name(names(self._graph.arguments), self.arg_arrays)

    @cached_property
    def grad_dict(self) -> dict[str, NDArray | None]:
        return _by_name(names(self._graph.arguments), self.grad_arrays)

    @cached_property
    def aux_dict(self) -> dict[str, NDArray]:
        return _by_name(names(self._graph.auxiliary), self.aux_arrays)

    @property
    def output_dict(self) -> dict[str, NDArray]:
        return _by_name(self.symbol.list_outputs(), self.outputs)

    def set_monitor_callback(self, callback: Callable[[str, NDArray], None]) -> None:
        self.observer = callback

    def forward(self, is_train: bool, inputs: Mapping[str, NDArray | Array]) -> list[NDArray]:
        for unknown in sorted(inputs.keys() - self.arg_dict.keys() if inputs else ()):
            raise BadTypeError(f"the graph has no argument '{unknown}'")
        _copy_all([(name, value, self.arg_dict[name]) for name, value in inputs.items()])
        self._values = None
        values = {Output(node, 0): array.dense() for node, array in self.arrays.items()}
        for node, operation in self._steps:
            call = self._calls[node]
            call.training = is_train
            with node.blamed():
                results = operation.kernel.forward([values[each] for each in node.inputs], call)
            values.update(zip(node.outputs(), results, strict=True))
            if self.observer:
                for output, result in zip(node.outputs(), results, strict=True):
                    self.observer(output.name, NDArray(result.copy(), call.context))
            if not self.requests:
                call.saved = None
                for source in node.inputs:
                    if self._last_readers.get(source) is node:
                        values.pop(source, None)
        for head, output_array in zip(self._graph.heads, self.outputs, strict=True):
            if head.node.operation:
                output_array.write(values[head])
        self._values = values if self.requests else {}
        return self.outputs

    def backward(self, out_grads: Sequence[NDArray] | None, is_train: bool = True) -> None:
        values = self._values
        if values is None:
            raise MXNetError("backward needs a forward pass first")
        terms = self._head_terms(out_grads or ())
        for node, operation in reversed(self._steps):
            outputs = node.outputs()
            receives = any(output in terms for output in outputs)
            is_loss = not operation.kernel.needs_head_gradient
            if node not in self._needs_gradient or not (receives or is_loss):
                continue
            heads = [
                densified(total(terms.pop(each))) if each in terms else np.zeros_like(values[each])
                for each in outputs
            ]
            needed = [source.node in self._needs_gradient for source in node.inputs]
            inputs, results = ([values[v] for v in group] for group in (node.inputs, outputs))
            with node.blamed():
                found = operation.kernel.backward(heads, inputs, results, needed, self._calls[node])
            for source, gradient, is_needed in zip(node.inputs, found, needed, strict=True):
                if is_needed and gradient is not None:
                    terms[source].append(gradient)
        for node, request in self.requests.items():
            parts = terms.get(Output(node, 0))
            self.gradients[node].receive(total(parts) if parts else None, request)

    def _head_terms(self, given: Sequence[NDArray]) -> dict[Output, list[Value]]:
        heads = self._graph.heads
        if len(given) > len(heads):
            raise MXNetError(f"{len(heads)} outputs were given {len(given)} head gradients")
        for head in heads[len(given) :]:
            operation = head.node.operation
            is_loss = operation and not operation.kernel.needs_head_gradient
            if head.node in self._needs_gradient and not is_loss:
                raise MXNetError(f"{head.name} is no loss, so backward needs its head gradient")
        terms: dict[Output, list[Value]] = defaultdict(list)
        for head, output, gradient in zip(heads, self.outputs, given, strict=False):
            if gradient.shape != output.shape:
                prefix = f"the head gradient of {head.name} has shape "
                raise MXNetError(prefix, gradient.shape, ", not ", output.shape)
            terms[head].append(gradient.dense().astype(output.dtype))
        return terms

    def copy_params_from(
        self,
        arg_params: Mapping[str, NDArray],
        aux_params: Mapping[str, NDArray] | None,
        allow_extra_params: bool,
    ) -> None:
        copies = []
        for given, own in ((arg_params, self.arg_dict), (aux_params or {}, self.aux_dict)):
            if not allow_extra_params and (extra := sorted(given.keys() - own.keys())):
                raise BadValueError(f"the graph has no place for '{extra[0]}'")
            copies += [(name, given[name], own[name]) for name in given if name in own]
        _copy_all(copies)

    def reshape(
        self, partial_shaping: bool, allow_up_sizing: bool, shapes: Mapping[str, Shape]
    ) -> Executor:
        from mxloom_runtime.executor.binding import reshape

        return reshape(self, partial_shaping, allow_up_sizing, shapes)


def _by_name(keys: Sequence[str], values: Sequence[T]) -> dict[str, T]:
    if len(set(keys)) < len(keys):
        repeated = next(key for key in keys if keys.count(key) > 1)
        raise BadValueError(f"several arrays are called '{repeated}', so use their positions")
    return dict(zip(keys, values, strict=True))


def _copy_all(copies: Sequence[tuple[str, NDArray | Array, NDArray]]) -> None:
    for name, source, target in copies:
        if source.shape != target.shape:
            raise BadValueError(
                f"'{name}' has shape ", target.shape, ", but was given ", source.shape
            )
    for _, source, target in copies:
        target.write(source.value() if isinstance(source, NDArray) else source)
