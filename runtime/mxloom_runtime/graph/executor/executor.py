"""Runs a graph forward and backward on fixed arrays."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property, partial
from itertools import zip_longest
from typing import Any, TypeVar

from mxloom_runtime.array import creation, lazy_updates
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import wrap
from mxloom_runtime.core import profiling, random, scope
from mxloom_runtime.core.arrays import Array, Value
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import BadTypeError, BadValueError, MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.graph.executor.placement import place
from mxloom_runtime.graph.plan.forward import Observed
from mxloom_runtime.graph.plan.plan import Plan, Run
from mxloom_runtime.graph.plan.typed_graph import ValueType, infer_types, type_of
from mxloom_runtime.graph.symbol.graph import Node, names
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.operators.sparse.values import copied

T = TypeVar("T")
_NO_SCOPE = nullcontext()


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

        self._variables = [arrays[node] for node in graph.variables]
        self._observed: Observed = None
        self._prepare(earlier_outputs)

    def _prepare(self, earlier_outputs: Sequence[NDArray]) -> None:
        graph, arrays, gradients = self._graph, self.arrays, self.gradients
        self._dense_values = [each.dense() for each in self._variables if each.stype == "default"]
        contexts = place(graph, self.context, self.group2ctx)
        self._typed = infer_types(graph, list(map(type_of, self._variables)), contexts)
        self.outputs = [
            arrays.get(head.node) or _output(self._typed.types[head], old)
            for head, old in zip_longest(graph.heads, earlier_outputs)
        ]
        self._states = [arrays[node] for node in self._typed.states()]
        self._plans: dict[tuple[bool, Observed, bool], Plan] = {}
        self._operator_states: dict[Node, Any] = {}
        self._last_plan: Plan | None = None
        self._last_run: Run | None = None

        self._wanted = [node in self.requests for node in graph.variables]
        self._accumulating = {node for node, request in self.requests.items() if request == "add"}
        self._receivers = [
            (position, gradients[node], self.requests[node])
            for position, node in enumerate(graph.variables)
            if node in self.requests
        ]
        self._targets = [
            _target(gradients[node]) if self.requests.get(node) == "write" else None
            for node in graph.variables
        ]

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

    def bound_symbol(self) -> Symbol:
        return self.symbol

    def bound_context(self) -> Context:
        return self.context

    def planned_bytes(self) -> int:
        return self._plan(bool(self.requests)).arena_bytes

    def set_monitor_callback(
        self, callback: Callable[[str, NDArray], None], monitor_all: bool = False
    ) -> None:
        self.observer, self._observed = callback, "all" if monitor_all else "outputs"

    def _feed(self, inputs: Mapping[str, NDArray | Array]) -> None:
        for unknown in sorted(inputs.keys() - self.arg_dict.keys()):
            raise BadTypeError(f"the graph has no argument '{unknown}'")
        _copy_all([(name, value, self.arg_dict[name]) for name, value in inputs.items()])

    def forward(self, is_train: bool, inputs: Mapping[str, NDArray | Array]) -> list[NDArray]:
        if inputs:
            self._feed(inputs)
        self._last_plan = self._last_run = None
        plan = self._plan(is_train)
        for array in self.outputs:
            array.before_write()
        for array in self._states:
            lazy_updates.writable(array)
        run, results = plan.forward(
            self._dense_values,
            [self._variables[at].value() for at in plan.fed],
            random.shared_generator(),
            self._operator_states,
            self.observer and partial(_observe, self.observer),
        )
        # A run holds its arena, which other plans can use if no backward pass needs it.
        self._last_plan, self._last_run = plan, run if self.requests else None
        for output, result in zip(self.outputs, results, strict=True):
            if result is not None and result is not _target(output):
                output.write(result)
        return self.outputs

    def _plan(self, training: bool) -> Plan:
        key = (training, self.observer and (self._observed or "outputs"), profiling.is_on)
        if key not in self._plans:
            self._plans[key] = Plan(
                self._typed,
                training=training,
                bound=set(self._graph.variables),
                differentiated=self.requests,
                outputs=list(map(_target, self.outputs)),
                starts_losses=True,
                observed=key[1],
            )
        return self._plans[key]

    def backward(self, out_grads: Sequence[NDArray] | None, is_train: bool = True) -> None:
        if not self._last_plan:
            self.forward(is_train, {})
        heads = self._head_gradients(out_grads or ())
        if not (run := self._last_run):
            return
        for _, gradient, _ in self._receivers:
            gradient.before_write()
        # Only a custom operator can see the mode.
        with (
            scope.entered(scope.changed(training=is_train)) if self._operator_states else _NO_SCOPE
        ):
            found = run.plan.backward(run, heads, self._wanted, self._targets, self._accumulating)
        for position, gradient, request in self._receivers:
            if found[position] is None or found[position] is not self._targets[position]:
                gradient.receive(found[position], request)

    def _head_gradients(self, given: Sequence[NDArray]) -> list[Value | None]:
        """As in MXNet, it ignores those that no output reads."""
        assert self._last_plan
        found: list[Value | None] = [None] * len(self.outputs)
        for position, head in enumerate(self._graph.heads):
            kernel = head.node.operation and head.node.operation.kernel
            if kernel and not kernel.has_gradient:
                continue
            if position < len(given):
                shape, wanted = given[position].shape, self.outputs[position].shape
                if shape != wanted:
                    prefix = f"the head gradient of {head.name} has shape "
                    raise MXNetError(prefix, shape, ", not ", wanted)
                # A copy, since it may be a gradient array that the pass overwrites.
                found[position] = copied(given[position].value())
            elif not (kernel and not kernel.needs_head_gradient) and self._last_plan.needs_gradient(
                head.node
            ):
                raise MXNetError(f"{head.name} is no loss, so backward needs its head gradient")
        return found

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


def _output(type_: ValueType, earlier: NDArray | None) -> NDArray:
    if earlier and type_.stype == "default" and earlier.size >= math.prod(type_.shape):
        return earlier.detach().front_view(type_.shape)
    return creation.allocate(type_.shape, type_.dtype, type_.context, type_.stype)


def _target(array: NDArray) -> Array | None:
    """The memory that a plan can write a result to."""
    return array.dense() if array.stype == "default" else None


def _observe(
    callback: Callable[[str, NDArray], None], name: str, value: Value, context: Context
) -> None:
    callback(name, wrap(value, context))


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
