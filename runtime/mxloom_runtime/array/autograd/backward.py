"""Carries gradients from recorded results back to their sources."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.array import creation
from mxloom_runtime.array.autograd import second_order
from mxloom_runtime.array.autograd.tape import Entry, Leaf, Step
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.arrays import Gradient, Sparse, Value
from mxloom_runtime.core.errors import MXNetError, PreconditionError
from mxloom_runtime.core.memory import is_on_gpu
from mxloom_runtime.core.traversal import sources_first
from mxloom_runtime.operators import eager
from mxloom_runtime.operators.sparse.values import densified, total

HeadGradients = Sequence[NDArray | None] | None


def mark_variables(
    variables: Sequence[NDArray], gradients: Sequence[NDArray], grad_reqs: Sequence[str]
) -> None:
    requests = list(grad_reqs) * len(variables) if len(grad_reqs) == 1 else grad_reqs
    if not len(variables) == len(gradients) == len(requests):
        raise PreconditionError("give one gradient, and one request, for each variable")
    for variable, gradient in zip(variables, gradients, strict=True):
        _require_same_shape("a gradient", gradient, variable)
    for variable, gradient, request in zip(variables, gradients, requests, strict=True):
        variable.entry = (Leaf(gradient, request), 0)


def backward(
    heads: Sequence[NDArray], head_grads: HeadGradients, retain_graph: bool, train_mode: bool
) -> None:
    seeds = _seeds(heads, head_grads)
    order = _graph(seeds)
    leaves = [node for node in order if isinstance(node, Leaf) and node.request != "null"]
    if not leaves:
        raise MXNetError("nothing in the recorded graph has a gradient attached")
    with scope.entered(scope.changed(recording=False, training=train_mode)):
        values = [(entry, seed.value()) for entry, seed in seeds]
        found = _propagate(order, values, {(leaf, 0) for leaf in leaves}, _differentiate, total)
    _detach_from_buffers(found, leaves)
    for leaf in leaves:
        leaf.gradient.receive(found.get((leaf, 0)), leaf.request)
        leaf.fresh = True
    if not retain_graph:
        _free(order)


def grad(
    heads: Sequence[NDArray],
    variables: Sequence[NDArray],
    head_grads: HeadGradients,
    retain_graph: bool | None,
    create_graph: bool,
    train_mode: bool,
) -> list[NDArray]:
    seeds = _seeds(heads, head_grads)
    order = _graph(seeds)
    reached = set(order)
    wanted: list[Entry] = []
    for position, variable in enumerate(variables):
        if not variable.live_entry or variable.live_entry[0] not in reached:
            raise MXNetError(f"variable {position} is not part of the recorded graph")
        wanted.append(variable.live_entry)
    results = [creation.zeros(each.shape, each.context, each.dtype.name) for each in variables]
    with scope.entered(scope.changed(recording=create_graph, training=train_mode)):
        if create_graph:
            found = _propagate(order, seeds, wanted, second_order.differentiate, second_order.total)
            results = [found.get(e, zeros).copy() for e, zeros in zip(wanted, results, strict=True)]
        else:
            values = [(entry, seed.value()) for entry, seed in seeds]
            found = _propagate(order, values, wanted, _differentiate, total)
            for entry, result in zip(wanted, results, strict=True):
                result.receive(found.get(entry), "write")
    if not (create_graph if retain_graph is None else retain_graph):
        _free(order)
    return results


def _require_same_shape(what: str, gradient: NDArray, array: NDArray) -> None:
    if gradient.shape != array.shape:
        raise MXNetError(f"{what} has shape ", gradient.shape, ", but its array ", array.shape)


def _seeds(heads: Sequence[NDArray], head_grads: HeadGradients) -> list[tuple[Entry, NDArray]]:
    if head_grads is not None and len(head_grads) != len(heads):
        raise PreconditionError(f"{len(heads)} heads were given {len(head_grads)} gradients")
    seeds = []
    for head, given in zip(heads, head_grads or [None] * len(heads), strict=True):
        if not head.live_entry:
            raise MXNetError(
                "this array is not in a recorded graph: compute it from arrays with attached "
                "gradients inside autograd's record, and use retain_graph to go backward twice"
            )
        seed = given or creation.ones(head.shape, head.context, head.dtype.name)
        _require_same_shape("a head gradient", seed, head)
        seeds.append((head.live_entry, seed.astype(head.dtype.name, copy=False)))
    return seeds


def _graph(seeds: Sequence[tuple[Entry, NDArray]]) -> list[Leaf | Step]:
    def sources(node: Leaf | Step) -> list[Leaf | Step]:
        if isinstance(node, Leaf):
            return []
        if node.freed:
            raise MXNetError("an earlier backward freed part of this graph; give it retain_graph")
        return [source[0] for source in node.sources if source]

    return sources_first([entry[0] for entry, _ in seeds], sources)


def _propagate(
    order: Sequence[Leaf | Step],
    seeds: Sequence[tuple[Entry, Any]],
    wanted: Collection[Entry],
    differentiate: Callable[[Step, list[Any], list[bool]], Sequence[Any]],
    add_up: Callable[[Any], Any],
) -> dict[Entry, Any]:
    useful = {node for node, _ in wanted}
    for node in order:
        if isinstance(node, Step) and any(s and s[0] in useful for s in node.sources):
            useful.add(node)
    terms: dict[Entry, list[Any]] = defaultdict(list)
    for entry, seed in seeds:
        terms[entry].append(seed)
    found: dict[Entry, Any] = {}
    for node in reversed(order):
        entries = [(node, i) for i in range(len(node.outputs) if isinstance(node, Step) else 1)]
        sums = [add_up(terms.pop(entry)) if entry in terms else None for entry in entries]
        known = {entry: s for entry, s in zip(entries, sums, strict=True) if s is not None}
        found |= {entry: known[entry] for entry in known if entry in wanted}
        if not known or isinstance(node, Leaf):
            continue
        needed = [source is not None and source[0] in useful for source in node.sources]
        if any(needed):
            gradients = differentiate(node, sums, needed)
            for source, gradient, is_needed in zip(node.sources, gradients, needed, strict=True):
                if source and is_needed and gradient is not None:
                    terms[source].append(gradient)
    return found


def _differentiate(step: Step, sums: list[Value | None], needed: list[bool]) -> Sequence[Gradient]:
    inputs, outputs = step.operands()
    step.call.accumulating = [
        source is not None and isinstance(source[0], Leaf) and source[0].request == "add"
        for source in step.sources
    ]
    gradients = [
        np.zeros_like(output) if value is None else densified(value)
        for value, output in zip(sums, outputs, strict=True)
    ]
    return eager.backward(step.kernel, gradients, inputs, outputs, needed, step.call)


def _detach_from_buffers(found: dict[Entry, Any], leaves: Sequence[Leaf]) -> None:
    """A head gradient may be a leaf's own gradient array, which is about to be overwritten."""
    gradients: list[Any] = [leaf.gradient.value() for leaf in leaves]
    buffers = {id(each.base if is_on_gpu(each) else each) for each in gradients}
    for entry, value in found.items():
        if not isinstance(value, Sparse) and (id(value) in buffers or id(value.base) in buffers):
            found[entry] = value.copy()


def _free(order: Sequence[Leaf | Step]) -> None:
    for node in order:
        if isinstance(node, Step):
            node.free()
