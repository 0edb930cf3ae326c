"""Finds or allocates the arrays of an executor."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.abi.failure import Part
from mxloom_runtime.array import creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import DType
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.devices import require_present
from mxloom_runtime.core.errors import BadValueError, MXNetError, StateError
from mxloom_runtime.core.shape_convention import from_caller
from mxloom_runtime.core.shapes import Shape, is_complete
from mxloom_runtime.graph.executor.dynamic import DynamicExecutor
from mxloom_runtime.graph.executor.executor import Executor
from mxloom_runtime.graph.executor.gradient_storage import gradient_stypes
from mxloom_runtime.graph.executor.placement import place
from mxloom_runtime.graph.symbol import inference
from mxloom_runtime.graph.symbol.graph import Graph, Node, Output
from mxloom_runtime.graph.symbol.symbol import Symbol

Given = Sequence[NDArray | None] | Mapping[str, NDArray]
Requests = str | Sequence[str] | Mapping[str, str]
Groups = Mapping[str, Context] | None


@dataclass(frozen=True)
class _Slot:
    """What a variable's array has to be like."""

    shape: Shape
    dtype: DType
    context: Context

    def allocate(self, stype: str) -> NDArray:
        return creation.allocate(self.shape, self.dtype, self.context, stype)

    def view_of(self, array: NDArray) -> NDArray | None:
        alike = (array.dtype, array.context, array.stype) == (self.dtype, self.context, "default")
        if not alike or array.size < math.prod(self.shape):
            return None
        return array if array.shape == self.shape else array.detach().front_view(self.shape)

    def require(self, name: str, shared: NDArray) -> NDArray:
        if (shared.shape, shared.dtype) != (self.shape, self.dtype):
            have = f"the shared '{name}' is {shared.dtype} of shape "
            raise MXNetError(
                have, shared.shape, f", but this graph needs {self.dtype} of ", self.shape
            )
        return shared


def _executor(symbol: Symbol, *arguments: Any) -> Executor:
    return (DynamicExecutor if symbol.graph.has_dynamic_shapes else Executor)(symbol, *arguments)


def requests_by_node(graph: Graph, grad_req: Requests) -> dict[Node, str]:
    if isinstance(grad_req, str):
        return dict.fromkeys(graph.arguments, grad_req)
    if isinstance(grad_req, Mapping):
        return {node: grad_req.get(node.name, "null") for node in graph.arguments}
    if len(grad_req) != len(graph.arguments):
        raise BadValueError(f"{len(graph.arguments)} arguments have {len(grad_req)} requests")
    return dict(zip(graph.arguments, grad_req, strict=True))


def _match(what: str, nodes: Sequence[Node], given: Given, all_needed: bool) -> dict[Node, NDArray]:
    if not isinstance(given, Mapping) and len(given) != len(nodes):
        raise BadValueError(f"{what} has {len(given)} arrays, but the graph needs {len(nodes)}")
    arrays = [given.get(node.name) for node in nodes] if isinstance(given, Mapping) else given
    if all_needed and None in arrays:
        raise BadValueError(f"{what} lacks '{nodes[arrays.index(None)].name}'")
    return {node: array for node, array in zip(nodes, arrays, strict=True) if array}


def bind(
    symbol: Symbol,
    ctx: Context,
    args: Given,
    args_grad: Given | None = None,
    grad_req: Requests = "write",
    aux_states: Given | None = None,
    group2ctx: Groups = None,
    shared_exec: Executor | None = None,
) -> Executor:
    graph = symbol.graph
    require_present(ctx)
    arrays = _match("args", graph.arguments, args, all_needed=True)
    arrays |= _match("aux_states", graph.auxiliary, aux_states or {}, all_needed=True)
    gradients = _match("args_grad", graph.arguments, args_grad or {}, all_needed=False)
    for node, gradient in gradients.items():
        if gradient.shape != arrays[node].shape:
            prefix = f"the gradient of '{node.name}' has shape "
            raise MXNetError(prefix, gradient.shape, ", not ", arrays[node].shape)
    for node, array in [*arrays.items(), *gradients.items()]:
        if array.context is not ctx and not group2ctx:
            raise MXNetError(f"'{node.name}' is on {array.context}, but is being bound on {ctx}")
    return _executor(symbol, ctx, arrays, gradients, requests_by_node(graph, grad_req), group2ctx)


def simple_bind(
    symbol: Symbol,
    ctx: Context,
    grad_req: Requests,
    shapes: Mapping[str, Shape],
    type_dict: Mapping[str, str] | None = None,
    stype_dict: Mapping[str, str] | None = None,
    group2ctx: Groups = None,
    shared_arg_names: Collection[str] | None = None,
    shared_exec: Executor | None = None,
    shared_buffer: Mapping[str, NDArray] | None = None,
    spare: Mapping[str, NDArray] | None = None,
) -> Executor:
    """An argument takes over the `spare` array of its name, if that is just what it needs."""
    try:
        slots = plan(symbol.graph, ctx, group2ctx, shapes, type_dict or {})
        buffer = None if shared_buffer is None else dict(shared_buffer)
        executor = allocate(
            symbol,
            ctx,
            group2ctx,
            slots,
            grad_req,
            stype_dict or {},
            shared_exec,
            shared_arg_names or (),
            buffer,
            spare or {},
        )
    except MXNetError as error:
        given: list[Part] = [p for name, s in shapes.items() for p in (f"\n{name}: ", s)]
        raise StateError(
            "simple_bind failed for these arguments:", *given, "\n", *error.parts
        ) from None
    executor.shared_buffer = buffer or {}
    return executor


def plan(
    graph: Graph,
    ctx: Context,
    group2ctx: Groups,
    shapes: Mapping[str, Shape],
    dtypes: Mapping[str, str],
) -> dict[Node, _Slot]:
    contexts = place(graph, ctx, group2ctx)
    variables = graph.variables
    known = inference.infer_shapes(graph, {n: from_caller(shapes.get(n.name)) for n in variables})
    if unknown := [n.name for n in variables if not is_complete(known.get(Output(n, 0)))]:
        raise MXNetError(f"cannot infer the shape of {', '.join(unknown[:10])}")
    stated = {node: np.dtype(dtypes[node.name]) for node in variables if node.name in dtypes}
    types = inference.infer_dtypes(graph, stated, assume_float32=True)
    return {n: _Slot(known[Output(n, 0)], types[Output(n, 0)], contexts[n]) for n in variables}


def allocate(
    symbol: Symbol,
    ctx: Context,
    group2ctx: Groups,
    slots: Mapping[Node, _Slot],
    grad_req: Requests,
    stypes: Mapping[str, str],
    shared: Executor | None,
    shared_names: Collection[str],
    buffer: dict[str, NDArray] | None,
    spare: Mapping[str, NDArray],
) -> Executor:
    graph = symbol.graph
    requests = requests_by_node(graph, grad_req)
    arrays: dict[Node, NDArray] = {}
    gradients: dict[Node, NDArray] = {}
    declared = {n: stypes.get(n.name) or inference.declared_storage(n) for n in graph.variables}
    of_gradient = gradient_stypes(graph, declared) if set(requests.values()) - {"null"} else {}
    for node in graph.auxiliary:
        state = shared and shared.aux_dict.get(node.name)
        arrays[node] = (
            slots[node].require(node.name, state) if state else slots[node].allocate("default")
        )
    for node in graph.arguments:
        slot, name, gradient = slots[node], node.name, None
        if shared and name in shared_names:
            if name not in shared.arg_dict:
                raise MXNetError(f"'{name}' is to be shared, but the other graph does not have it")
            arrays[node], gradient = (
                slot.require(name, shared.arg_dict[name]),
                shared.grad_dict[name],
            )
        else:
            if declared[node] != "default":
                arrays[node] = slot.allocate(declared[node])
            elif name in spare and slot.view_of(spare[name]) is spare[name]:
                arrays[node] = spare[name]
            else:
                arrays[node] = _from_buffer(buffer, name, slot)
        if requests[node] != "null":
            if not gradient and of_gradient[node] != "default":
                is_possible = of_gradient[node] != "csr" or len(slot.shape) == 2
                gradient = slot.allocate(of_gradient[node]) if is_possible else None
            gradients[node] = gradient or _from_buffer(buffer, f"grad of {name}", slot, warns=False)
    return _executor(symbol, ctx, arrays, gradients, requests, group2ctx)


def _from_buffer(
    buffer: dict[str, NDArray] | None, name: str, slot: _Slot, warns: bool = True
) -> NDArray:
    if buffer is None:
        return slot.allocate("default")
    old = buffer.get(name)
    if old and (view := slot.view_of(old)):
        return view
    if old and warns:
        log.warn(
            f"the shared buffer of '{name}' has room for {old.size} {old.dtype} on {old.context}, "
            f"and is replaced by one for {math.prod(slot.shape)} {slot.dtype} on {slot.context}; "
            "bind the largest shapes first to avoid this"
        )
    buffer[name] = slot.allocate("default")
    return buffer[name]


def reshape(
    old: Executor, partial_shaping: bool, allow_up_sizing: bool, shapes: Mapping[str, Shape]
) -> Executor:
    old.symbol.by_variable((), shapes)
    dtypes = {node.name: array.dtype.name for node, array in old.arrays.items()}
    slots = plan(old.symbol.graph, old.context, old.group2ctx, shapes, dtypes)

    def resized(node: Node, array: NDArray) -> NDArray:
        slot = _Slot(slots[node].shape, array.dtype, array.context)
        if slot.shape == array.shape:
            return array
        change: tuple[Part, ...] = (
            f"'{node.name}' would go from shape ",
            array.shape,
            " to ",
            slot.shape,
        )
        if not partial_shaping and node.name not in shapes:
            raise MXNetError(*change, "; name it, or set partial_shaping")
        if view := slot.view_of(array):
            return view
        if not allow_up_sizing:
            raise MXNetError(*change, "; set allow_up_sizing to allocate it anew")
        return slot.allocate(array.stype)

    arrays, gradients = (
        {node: resized(node, array) for node, array in group.items()}
        for group in (old.arrays, old.gradients)
    )
    requests = defaultdict(lambda: "null", old.requests)
    return _executor(
        old.symbol, old.context, arrays, gradients, requests, old.group2ctx, old.outputs
    )
