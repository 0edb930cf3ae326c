"""Spreads what is known of shapes and dtypes through a graph, in both directions."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

import numpy as np

from mxloom_runtime.abi import types
from mxloom_runtime.abi.wire import ELEMENT_TYPES
from mxloom_runtime.core.arrays import DType, DTypes
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.limits import require_possible
from mxloom_runtime.core.shapes import Shape, Shapes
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
    def __init__(self, graph: Graph, rule: Callable[[Operation, Any, Any], None]) -> None:
        self.known: dict[Output, T] = {}
        self._rule = rule
        self._neighbours: dict[Output, list[Node]] = defaultdict(list)
        for node, _ in graph.steps:
            for value in (*node.inputs, *node.outputs()):
                self._neighbours[value].append(node)

    def learn(self, variable: Node, fact: T) -> None:
        self.known[Output(variable, 0)] = fact
        self.settle(self._neighbours[Output(variable, 0)])

    def settle(self, nodes: Iterable[Node]) -> None:
        queue = deque(nodes)
        waiting = set(queue)
        while queue:
            node = queue.popleft()
            waiting.discard(node)
            for value in self._apply(node):
                # Not the node itself, unless it has the value at two of its inputs.
                fresh = [
                    n
                    for n in self._neighbours[value]
                    if n not in waiting and (n is not node or node.inputs.count(value) > 1)
                ]
                waiting.update(fresh)
                queue.extend(dict.fromkeys(fresh))

    def _apply(self, node: Node) -> list[Output]:
        assert node.operation
        values = [*node.inputs, *node.outputs()]
        before = [self.known.get(value) for value in values]
        inputs, outputs = before[: len(node.inputs)], before[len(node.inputs) :]
        with node.blamed():
            self._rule(node.operation, inputs, outputs)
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


def _declared_shape(node: Node) -> Shape | None:
    try:
        shape: Shape = types.SHAPE.convert(from_text(node.attributes["__shape__"], types.SHAPE))
    except KeyError:
        return None
    except types.MismatchError as error:
        raise MXNetError(f"the __shape__ of '{node.name}': {error}") from None
    return shape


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
    graph: Graph, given: Mapping[Node, Shape], as_reported: bool = False
) -> dict[Output, Shape]:
    """What is given wins over a variable's own attribute."""
    solver = _Solver[Shape](graph, partial(_spread_shapes, as_reported))
    for node in graph.variables:
        if shape := given.get(node) or _declared_shape(node):
            require_possible(shape)
            solver.known[Output(node, 0)] = tuple(max(length, 0) for length in shape)
    solver.settle(node for node, _ in graph.steps)
    return solver.known


def infer_dtypes(
    graph: Graph, given: Mapping[Node, DType], assume_float32: bool
) -> dict[Output, DType]:
    solver = _Solver[DType](graph, _spread_dtypes)
    for node in graph.variables:
        if (dtype := given[node] if node in given else declared_dtype(node)) is not None:
            solver.known[Output(node, 0)] = dtype
    solver.settle(node for node, _ in graph.steps)
    for node in graph.variables:
        if assume_float32 and Output(node, 0) not in solver.known:
            solver.learn(node, np.dtype("float32"))
    return solver.known


def forward_dtype(value: Output) -> DType | None:
    """What its sources alone decide. It is remembered, since it is asked as a graph grows."""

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


def is_complete(shape: Shape | None) -> bool:
    return bool(shape) and 0 not in (shape or ())


def leaves_size_open(operation: Operation) -> bool:
    """A constant may leave dimensions for its consumer to decide."""
    return not operation.inputs and operation.kernel.leaves_size_open()


def sized_steps(graph: Graph, shapes: Mapping[Output, Shape]) -> list[tuple[Node, Operation]]:
    def sized(node: Node, operation: Operation) -> Operation:
        if not leaves_size_open(operation) or Output(node, 0) not in shapes:
            return operation
        settings = {**operation.stated, **operation.kernel.sized(shapes[Output(node, 0)])}
        return table.operation(operation.name, settings)

    return [(node, sized(node, operation)) for node, operation in graph.steps]
