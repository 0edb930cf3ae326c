"""A graph that is called like an operator, on any arrays. It caches a plan for each signature."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np

from mxloom_runtime.array import imperative, lazy_updates
from mxloom_runtime.array.autograd import tape
from mxloom_runtime.array.autograd.tape import Composite, Leaf, Step
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import wrap
from mxloom_runtime.core import profiling, random, scope
from mxloom_runtime.core.arrays import Array, Value
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.context import Context, current_context
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.graph.plan.plan import Plan, Run
from mxloom_runtime.graph.plan.typed_graph import infer_types, type_of
from mxloom_runtime.graph.stepwise import run_dynamic, run_steps
from mxloom_runtime.graph.symbol.graph import Graph, Node, Output, names
from mxloom_runtime.graph.symbol.symbol import Symbol

_FEWEST_PLANS, _MOST_PLANS, _MOST_CACHED_NODES = 8, 512, 20_000
"""A small graph may keep a plan for every length of a sequence."""


class Bound(NamedTuple):
    """The parameters' arrays, at their places among the variables. A large network has hundreds."""

    arrays: list[Any]
    dense: list[Array]
    """The memory of those that are dense."""
    types: Hashable


class CachedGraph:
    def __init__(self, heads: Sequence[Output], parameters: Collection[Node]) -> None:
        """`parameters` are the variables whose arrays rarely change from one call to the next."""
        self.graph, self._parameters = Graph(list(dict.fromkeys(heads))), set(parameters)
        self._positions = {node: at for at, node in enumerate(self.graph.variables)}
        self.fed = [at for node, at in self._positions.items() if node not in self._parameters]
        """The positions of the other variables."""
        self._plans: dict[Hashable, Plan] = {}

    def bind(self, arrays: Sequence[NDArray | None]) -> Bound:
        """If the arrays are dense, it can serve many calls."""
        own = [
            a if n in self._parameters else None
            for n, a in zip(self._positions, arrays, strict=True)
        ]
        # A frozenset keeps its hash.
        types = frozenset((at, type_of(array)) for at, array in enumerate(own) if array)
        return Bound(own, [a.dense() for a in own if a and a.stype == "default"], types)

    def __call__(self, arrays: Sequence[NDArray], context: Context) -> list[NDArray]:
        """From an array for each of the graph's variables to one for each of its heads."""
        return self.run(self.bind(arrays), [arrays[at] for at in self.fed], context)

    def arrays(self, bound: Bound, inputs: Sequence[NDArray]) -> list[NDArray]:
        arrays = bound.arrays.copy()
        for at, array in zip(self.fed, inputs, strict=True):
            arrays[at] = array
        return arrays

    def run(self, bound: Bound, inputs: Sequence[NDArray], context: Context) -> list[NDArray]:
        arrays = self.arrays(bound, inputs)
        if self.graph.has_dynamic_shapes:
            return run_dynamic(self.graph, arrays, context)
        current = scope.current()
        needed = [a.live_entry is not None for a in arrays] if current.recording else []
        is_recorded = any(needed)
        key: tuple[Hashable, ...] = (
            context,
            current.training,
            profiling.is_on,
            bound.types,
            *map(type_of, inputs),
        )
        key = (*key, *needed) if is_recorded else key
        # Inserting it again makes it the last to be evicted.
        plan = self._plans.pop(key, None) or self._plan(arrays, needed, context)
        self._plans[key] = plan

        for node in plan.written_states:
            lazy_updates.writable(arrays[self._positions[node]])
        generator = random.generator()
        draws = generator.bit_generator.state if is_recorded and plan.may_draw else None
        run, values = plan.forward(bound.dense, [arrays[at].value() for at in plan.fed], generator)
        computed = [wrap(value, context) for value in values if value is not None]
        if is_recorded and computed:
            call = Call(current.training, generator, context, _Saved(run, draws))
            tape.record("a hybridized block", _PLAN_CALL, call, arrays, computed)
        if len(computed) == len(values):
            return computed
        remaining = iter(computed)
        return [
            next(remaining) if head.node.operation else arrays[self._positions[head.node]]
            for head in self.graph.heads
        ]

    def _plan(self, arrays: Sequence[NDArray], needed: Sequence[bool], context: Context) -> Plan:
        variables = self.graph.variables
        for node, array in zip(variables, arrays, strict=True):
            subject = f"the graph, at '{node.name}',"
            imperative.require_same_memory(subject, context, array.context)
        contexts = dict.fromkeys(self.graph.nodes, context)
        plan = Plan(
            infer_types(self.graph, list(map(type_of, arrays)), contexts),
            training=scope.current().training,
            bound=self._parameters,
            differentiated=list(compress(variables, needed)),
        )
        capacity = min(max(_MOST_CACHED_NODES // len(contexts), _FEWEST_PLANS), _MOST_PLANS)
        if len(self._plans) >= capacity:
            del self._plans[next(iter(self._plans))]
        return plan


class CompiledGraph:
    """A symbol as a function of arrays."""

    def __init__(self, symbol: Symbol, parameters: Collection[Node] = ()) -> None:
        self._heads, self._cached = symbol.heads, CachedGraph(symbol.heads, parameters)

    def run(self, inputs: Sequence[NDArray]) -> list[NDArray]:
        graph = self._cached.graph
        if len(inputs) != len(graph.variables):
            expected = ", ".join(names(graph.variables))
            raise MXNetError(f"the graph takes {expected}, but was given {len(inputs)} arrays")
        outputs = self._cached(inputs, inputs[0].context if inputs else current_context())
        by_head = dict(zip(graph.heads, outputs, strict=True))
        return [by_head[head] for head in self._heads]


class _Saved(NamedTuple):
    run: Run
    random_state: Any
    """The generator's state before the pass, if the pass may have drawn from it."""


class _PlanCall(Composite):
    """To the tape, a whole graph is one operator. Its outputs are the heads that it computes."""

    def differentiate(
        self,
        step: Step,
        gradients: Sequence[Value | None],
        needed: Sequence[bool],
        targets: Sequence[Array | None],
    ) -> Sequence[Value | None]:
        run: Run = step.call.saved.run
        graph = run.plan.graph
        overwritten: list[Value | None] = []
        if any(version.is_copy for version in (*step.inputs, *step.outputs)):
            before, after = (
                [version.values if version.is_copy else None for version in versions]
                for versions in (step.inputs, step.outputs)
            )
            overwritten = [*before, *_by_head(graph.heads, after)]
        if len(gradients) < len(graph.heads):
            gradients = _by_head(graph.heads, gradients)
        accumulating = [
            node
            for node, source in zip(graph.variables, step.sources, strict=True)
            if source and type(source[0]) is Leaf and source[0].request == "add"
        ]
        return run.plan.backward(run, gradients, needed, targets, accumulating, overwritten)

    def replay(self, inputs: Sequence[NDArray], call: Call) -> Sequence[NDArray]:
        graph, generator = call.saved.run.plan.graph, np.random.default_rng()
        if call.saved.random_state:
            generator.bit_generator.state = call.saved.random_state
        variables = dict(zip(graph.variables, inputs, strict=True))
        computed = [head for head in graph.heads if head.node.operation]
        mode = scope.changed(training=call.training, context=call.context)
        with scope.entered(mode), random.drawing_from(generator):
            return run_steps(graph.steps, variables, computed)


def _by_head(heads: Sequence[Output], values: Sequence[Value | None]) -> list[Value | None]:
    """Puts None in for the heads that are variables."""
    remaining = iter(values)
    return [next(remaining) if head.node.operation else None for head in heads]


_PLAN_CALL = _PlanCall({})
