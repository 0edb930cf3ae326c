"""Shape and dtype inference, which propagates through a graph in both directions."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from mxloom_runtime.abi import types
from mxloom_runtime.abi.wire import ELEMENT_TYPES
from mxloom_runtime.core import scope
from mxloom_runtime.core.arrays import DType, DTypes
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.limits import require_possible
from mxloom_runtime.core.shape_convention import from_caller, np_shape
from mxloom_runtime.core.shapes import Shape, Shapes, is_complete
from mxloom_runtime.core.traversal import sources_first
from mxloom_runtime.graph.symbol import partial_shapes
from mxloom_runtime.graph.symbol.graph import Graph, Node, Output
from mxloom_runtime.operators import table
from mxloom_runtime.operators.table import Operation
from mxloom_runtime.operators.text import from_text

T = TypeVar("T")
STORAGE_TYPES = ("default", "row_sparse", "csr")
_FORWARD_DTYPES: WeakKeyDictionary[Node, DTypes] = WeakKeyDictionary()


class _Solver(Generic[T]):
    """Applies each node's rule again whenever one of its values becomes better known."""

    def __init__(
        self, rule: Callable[[Operation, Any, Any], None], is_final: Callable[[T | None], bool]
    ) -> None:
        self.known: dict[Output, T] = {}
        self._rule, self._is_final = rule, is_final
        self._neighbours: dict[Output, list[Node]] = defaultdict(list)

    def solve(self, graph: Graph) -> None:
        """One sweep in order decides most nodes, which are then not looked at again."""
        stale = []
        for node, _ in graph.steps:
            values = [*node.inputs, *node.outputs()]
            learned = self._apply(node, values)
            # A value at two of its inputs may have been given two different answers.
            is_repeated = len(set(values)) < len(values) and not set(learned).isdisjoint(
                node.inputs
            )
            if is_repeated or not all(map(self._is_final, map(self.known.get, values))):
                for value in values:
                    self._neighbours[value].append(node)
                if is_repeated:
                    stale.append(node)
            stale += (n for v in learned for n in self._neighbours.get(v, ()) if n is not node)
        self.settle(dict.fromkeys(stale))

    def learn(self, variable: Node, fact: T) -> None:
        self.known[Output(variable, 0)] = fact
        self.settle(self._neighbours[Output(variable, 0)])

    def settle(self, nodes: Iterable[Node]) -> None:
        queue = deque(nodes)
        waiting = set(queue)
        while queue:
            node = queue.popleft()
            waiting.discard(node)
            for value in self._apply(node, [*node.inputs, *node.outputs()]):
                # Requeue the node itself only if it uses the value as more than one input.
                fresh = [
                    n
                    for n in self._neighbours[value]
                    if n not in waiting and (n is not node or node.inputs.count(value) > 1)
                ]
                waiting.update(fresh)
                queue.extend(dict.fromkeys(fresh))

    def _apply(self, node: Node, values: Sequence[Output]) -> list[Output]:
        assert node.operation
        before = list(map(self.known.get, values))
        inputs, outputs = before[: len(node.inputs)], before[len(node.inputs) :]
        try:
            self._rule(node.operation, inputs, outputs)
        except MXNetError:
            # Entering the context manager for every node would cost as much as the rule.
            with node.blamed():
                raise
        learned = {
            value: fact
            for value, old, fact in zip(values, before, inputs + outputs, strict=True)
            if fact is not None and (old is None or fact != old)
        }
        self.known.update(learned)
        return list(learned)


def _spread_shapes(
    as_reported: bool, operation: Operation, inputs: Shapes, outputs: Shapes
) -> None:
    if as_reported:
        partial_shapes.spread(operation, inputs, outputs)
    else:
        operation.kernel.infer_shapes(inputs, outputs)
    for shape in filter(None, {*inputs, *outputs}):
        require_possible(shape)


def _spread_dtypes(operation: Operation, inputs: DTypes, outputs: DTypes) -> None:
    operation.kernel.infer_dtypes(inputs, outputs)


def declared_shape(node: Node) -> Shape | None:
    try:
        shape: Shape = types.SHAPE.convert(from_text(node.attributes["__shape__"], types.SHAPE))
    except KeyError:
        return None
    except types.MismatchError as error:
        raise MXNetError(f"the __shape__ of '{node.name}': {error}") from None
    return from_caller(shape)


def _coded(node: Node, key: str, choices: tuple[T, ...]) -> T | None:
    code = node.attributes.get(key, "-1")
    if code not in map(str, range(-1, len(choices))):
        raise MXNetError(f"the {key} of '{node.name}' is '{code}', which is no known code")
    return None if code == "-1" else choices[int(code)]


def declared_dtype(node: Node) -> DType | None:
    return _coded(node, "__dtype__", ELEMENT_TYPES)


def declared_storage(node: Node) -> str:
    return _coded(node, "__storage_type__", STORAGE_TYPES) or "default"


def infer_shapes(
    graph: Graph, given: Mapping[Node, Shape | None], as_reported: bool = False
) -> dict[Output, Shape]:
    """A given shape takes precedence over a variable's own attribute."""
    solver = _Solver[Shape](partial(_spread_shapes, as_reported), is_complete)
    for node in graph.variables:
        shape = given.get(node)
        if (shape := declared_shape(node) if shape is None else shape) is not None:
            require_possible(shape)
            solver.known[Output(node, 0)] = shape
    solver.solve(graph)
    return solver.known


def infer_dtypes(
    graph: Graph, given: Mapping[Node, DType], assume_float32: bool
) -> dict[Output, DType]:
    solver = _Solver[DType](_spread_dtypes, lambda dtype: dtype is not None)
    for node in graph.variables:
        if (dtype := given[node] if node in given else declared_dtype(node)) is not None:
            solver.known[Output(node, 0)] = dtype
    solver.solve(graph)
    for node in graph.variables:
        if assume_float32 and Output(node, 0) not in solver.known:
            solver.learn(node, np.dtype("float32"))
    return solver.known


def forward_dtype(value: Output) -> DType | None:
    """The dtype inferred from its inputs alone. Cached, since it is queried as a graph grows."""

    def unseen_sources(node: Node) -> list[Node]:
        return [] if node in _FORWARD_DTYPES else [source.node for source in node.inputs]

    for node in sources_first([value.node], unseen_sources):
        if node in _FORWARD_DTYPES:
            continue
        outputs: DTypes = [None] * node.output_count
        if node.operation:
            inputs = [_FORWARD_DTYPES[source.node][source.position] for source in node.inputs]
            # Binding reports a conflict, since it may be given other dtypes than those declared.
            with suppress(MXNetError):
                node.operation.kernel.infer_dtypes(inputs, outputs)
        else:
            outputs = [declared_dtype(node)]
        _FORWARD_DTYPES[node] = outputs
    return _FORWARD_DTYPES[value.node][value.position]


def leaves_size_open(operation: Operation) -> bool:
    """Whether it is a constant with dimensions that are inferred from its consumer."""
    return not operation.inputs and operation.kernel.leaves_size_open()


def sized_steps(graph: Graph, shapes: Mapping[Output, Shape]) -> list[tuple[Node, Operation]]:
    def sized(node: Node, operation: Operation) -> Operation:
        if not leaves_size_open(operation) or Output(node, 0) not in shapes:
            return operation
        settings = {**operation.stated, **operation.kernel.sized(shapes[Output(node, 0)])}
        with scope.entered(np_shape(True)):
            return table.operation(operation.name, settings)

    return [(node, sized(node, operation)) for node, operation in graph.steps]
