"""Carries gradients from recorded results back to their sources."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from functools import partial

import numpy as np

from mxloom_runtime.array import creation
from mxloom_runtime.array.autograd import second_order, tape
from mxloom_runtime.array.autograd.tape import Composite, Entry, Leaf, Step
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.backends.cpu.program import native
from mxloom_runtime.core import memory, profiling, scope
from mxloom_runtime.core.arrays import Array, Gradient, Value
from mxloom_runtime.core.backpropagation import backpropagate
from mxloom_runtime.core.errors import MXNetError, PreconditionError
from mxloom_runtime.operators.prepared import Prepared
from mxloom_runtime.operators.sparse import dispatch
from mxloom_runtime.operators.sparse.values import copied, total, zeros_like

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
    entries = [entry for entry, _ in seeds]
    steps = tape.history(entries)
    leaves, targets = _leaves(steps, entries)
    if not leaves:
        raise MXNetError("nothing in the recorded graph has a gradient attached")
    with scope.entered(scope.changed(recording=False, training=train_mode)):
        # Copies, since a given one may be a leaf's gradient array, which the pass overwrites.
        is_given = any(head_grads or ())
        values = [(e, copied(seed.value()) if is_given else seed.value()) for e, seed in seeds]
        wanted = {(leaf, 0) for leaf in leaves}
        found = backpropagate(steps, values, wanted, partial(_differentiate, targets), total)
    for leaf in leaves:
        gradient = found.get((leaf, 0))
        if gradient is None or gradient is not targets.get(leaf):
            leaf.gradient.receive(gradient, leaf.request)
        leaf.fresh = True
    if not retain_graph:
        _free(steps)


def grad(
    heads: Sequence[NDArray],
    variables: Sequence[NDArray],
    head_grads: HeadGradients,
    retain_graph: bool | None,
    create_graph: bool,
    train_mode: bool,
) -> list[NDArray]:
    seeds = _seeds(heads, head_grads)
    entries = [entry for entry, _ in seeds]
    steps = tape.history(entries)
    sources = [source for step in steps for source in step.sources if source]
    reached = {node for node, _ in (*entries, *sources)}
    wanted: list[Entry] = []
    for position, variable in enumerate(variables):
        if not variable.live_entry or variable.live_entry[0] not in reached:
            raise MXNetError(f"variable {position} is not part of the recorded graph")
        wanted.append(variable.live_entry)
    results = [creation.allocate(v.shape, v.dtype, v.context, v.stype) for v in variables]
    with scope.entered(scope.changed(recording=create_graph, training=train_mode)):
        if create_graph:
            recorded = second_order.gradients(steps, seeds, wanted)
            results = [
                recorded.get(e, zeros).copy() for e, zeros in zip(wanted, results, strict=True)
            ]
        else:
            values = [(entry, seed.value()) for entry, seed in seeds]
            found = backpropagate(steps, values, set(wanted), partial(_differentiate, {}), total)
            for entry, result in zip(wanted, results, strict=True):
                result.receive(found.get(entry), "write")
    if not (create_graph if retain_graph is None else retain_graph):
        _free(steps)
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
        if given:
            _require_same_shape("a head gradient", given, head)
            seed = given.astype(head.dtype.name, copy=False)
        elif head.stype != "default":
            # A view, since a dense array of this shape may not fit in memory.
            one = memory.ones((1,), head.dtype, head.context)
            seed = NDArray(np.broadcast_to(one, head.shape), head.context)
        else:
            seed = NDArray(memory.ones(head.shape, head.dtype, head.context), head.context)
        seeds.append((head.live_entry, seed))
    return seeds


def _leaves(
    steps: Sequence[Step], heads: Sequence[Entry]
) -> tuple[Collection[Leaf], dict[object, Array]]:
    """The leaves that want a gradient, and the memory of those that a step may fill directly.

    A composite or prepared step may, if nothing else in the graph adds to that gradient array.
    """
    leaves: dict[Leaf, None] = {}
    sole_uses: dict[NDArray, Leaf | None] = {}
    for leaf, _ in heads:
        if type(leaf) is Leaf and leaf.request != "null":
            leaves[leaf] = sole_uses[leaf.gradient] = None
    for step in steps:
        for source in step.sources:
            if source and type(leaf := source[0]) is Leaf and leaf.request != "null":
                fills = type(step.call.saved) is Prepared or isinstance(step.kernel, Composite)
                leaves[leaf], gradient = None, leaf.gradient
                sole_uses[gradient] = leaf if fills and gradient not in sole_uses else None
    targets: dict[object, Array] = {}
    for gradient, sole in sole_uses.items():
        if sole and sole.request == "write" and gradient.stype == "default":
            gradient.before_write()
            targets[sole] = gradient.dense()
    return leaves, targets


def _differentiate(
    targets: Mapping[object, Array], step: Step, sums: list[Value | None], needed: list[bool]
) -> Sequence[Gradient]:
    found: Sequence[Gradient] = native.differentiate_prepared(step, sums, needed, targets)
    if found is not NotImplemented:
        return found
    if isinstance(step.kernel, Composite):
        own = [source and targets.get(source[0]) for source in step.sources]
        return step.kernel.differentiate(step, sums, needed, own)
    inputs, outputs = step.operands()
    step.call.accumulating = [
        source is not None and isinstance(source[0], Leaf) and source[0].request == "add"
        for source in step.sources
    ]
    gradients = [
        zeros_like(output) if value is None else value
        for value, output in zip(sums, outputs, strict=True)
    ]
    if profiling.is_on:
        with profiling.timed(f"_backward_{step.name}", step.call.context):
            return dispatch.backward(step, gradients, inputs, outputs, needed, step.call)
    return dispatch.backward(step, gradients, inputs, outputs, needed, step.call)


def _free(steps: Sequence[Step]) -> None:
    for step in steps:
        step.free()
