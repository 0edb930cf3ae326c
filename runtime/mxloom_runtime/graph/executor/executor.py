"""Runs a graph forward and backward on fixed arrays."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import zip_longest
from typing import TypeVar

from mxloom_runtime.array import creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import random, scope
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import BadTypeError, BadValueError, MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.graph.executor import plan
from mxloom_runtime.graph.executor.bound_graph import BoundGraph
from mxloom_runtime.graph.executor.interpreter import Interpreter
from mxloom_runtime.graph.executor.placement import place
from mxloom_runtime.graph.executor.plan import Plan
from mxloom_runtime.graph.symbol import inference
from mxloom_runtime.graph.symbol.graph import Node, names
from mxloom_runtime.graph.symbol.symbol import Symbol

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
        earlier_outputs: Sequence[NDArray] = (),
    ) -> None:
        """Each output uses the memory of the earlier one at its position, if it fits there."""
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
            arrays.get(head.node) or _output(shapes[head], contexts[head.node], dtypes[head], old)
            for head, old in zip_longest(graph.heads, earlier_outputs)
        ]
        self._bound = BoundGraph(
            steps=inference.sized_steps(graph, shapes),
            heads=graph.heads,
            shapes=shapes,
            dtypes=dtypes,
            calls={
                node: Call(False, random.shared_generator(), contexts[node], blamed=node.blamed)
                for node, _ in graph.steps
            },
            arrays=arrays,
            outputs=self.outputs,
            gradients=gradients,
            requests=self.requests,
        )
        self._can_plan = plan.suits(self._bound)
        self._plans: dict[bool, Plan] = {}
        self._blocks: list[Array] = []
        self._last_pass: Plan | Interpreter | None = None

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
        if inputs:
            for unknown in sorted(inputs.keys() - self.arg_dict.keys()):
                raise BadTypeError(f"the graph has no argument '{unknown}'")
            _copy_all([(name, value, self.arg_dict[name]) for name, value in inputs.items()])
        self._last_pass = None
        runner = self._runner(is_train)
        for array in (*self.outputs, *self.aux_arrays):
            array.before_write()
        runner.forward()
        self._last_pass = runner
        return self.outputs

    def _runner(self, training: bool) -> Plan | Interpreter:
        if self.observer or not self._can_plan:
            return Interpreter(self._bound, training, self.observer)
        if training not in self._plans:
            self._plans[training] = Plan(self._bound, training, self._blocks)
        return self._plans[training]

    def backward(self, out_grads: Sequence[NDArray] | None, is_train: bool = True) -> None:
        if self._last_pass is None:
            raise MXNetError("backward needs a forward pass first")
        self._check_head_gradients(out_grads or ())
        for node in self.requests:
            self.gradients[node].before_write()
        if self.requests:
            with scope.entered(scope.changed(training=is_train)):
                self._last_pass.backward([gradient.dense() for gradient in out_grads or ()])

    def _check_head_gradients(self, given: Sequence[NDArray]) -> None:
        heads = self._graph.heads
        if len(given) > len(heads):
            raise MXNetError(f"{len(heads)} outputs were given {len(given)} head gradients")
        for head in heads[len(given) :]:
            operation = head.node.operation
            is_loss = operation and not operation.kernel.needs_head_gradient
            if head.node in self._bound.needs_gradient and not is_loss:
                raise MXNetError(f"{head.name} is no loss, so backward needs its head gradient")
        for head, output, gradient in zip(heads, self.outputs, given, strict=False):
            if gradient.shape != output.shape:
                prefix = f"the head gradient of {head.name} has shape "
                raise MXNetError(prefix, gradient.shape, ", not ", output.shape)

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
        from mxloom_runtime.graph.executor.binding import reshape

        return reshape(self, partial_shaping, allow_up_sizing, shapes)


def _output(shape: Shape, context: Context, dtype: DType, earlier: NDArray | None) -> NDArray:
    if earlier and earlier.size >= math.prod(shape):
        return earlier.detach().front_view(shape)
    return creation.zeros(shape, context, dtype.name)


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
