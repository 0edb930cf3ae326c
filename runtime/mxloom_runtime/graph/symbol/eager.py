"""Eager mode for symbols: each node is computed as soon as it is made.

A hybrid block in a statically typed language has one operand type, `Symbol`. Until the block is
hybridized it runs in this mode, so its symbols carry arrays.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from mxloom_runtime.array import imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.errors import BadValueError, StateError
from mxloom_runtime.core.shapes import Shape, is_complete
from mxloom_runtime.core.traversal import sources_first
from mxloom_runtime.graph.symbol import inference
from mxloom_runtime.graph.symbol.graph import Graph, Node, Output
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.operators.table import Operation

Lookup = Callable[[str, Shape | None], NDArray | None]
"""A variable's array, by its name and any inferred shape. None if it has none so far."""


class EagerRun:
    """The arrays of one forward pass."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup = lookup
        self._values: dict[Output, NDArray] = {}

    @contextmanager
    def entered(self) -> Iterator[None]:
        try:
            with scope.entered(scope.changed(eager_run=self)):
                yield
        finally:
            # The host may hold this scope for a long time, since its collector cannot see the
            # arrays.
            self._values.clear()
            self._lookup = lambda name, shape: None

    def variable(self, array: NDArray) -> Symbol:
        (output,) = Node("data").outputs()
        self._values[output] = array
        return Symbol([output])

    def value(self, output: Output) -> NDArray | None:
        if output not in self._values:
            self.compute(output.node)
        return self._values.get(output)

    def arrays(self, symbol: Symbol) -> NDArray | list[NDArray]:
        """Raises `BadValueError`, naming the node at fault, if one cannot be computed."""
        for head in symbol.heads:
            if self.value(head) is None:
                culprit = self._pending(head.node)[0]
                raise BadValueError(
                    f"'{culprit.name}' is neither an input nor a parameter of the block, "
                    "or its shape does not follow from the inputs"
                )
        arrays = [self._values[head] for head in symbol.heads]
        return arrays[0] if len(arrays) == 1 else arrays

    def compute(self, node: Node) -> None:
        """A node of unknown shape is deferred until a later node's inputs determine it."""
        if node.operation and node.inputs and all(each in self._values for each in node.inputs):
            self._apply(node, node.operation)
        elif not self._run(node, {}):
            graph = Graph(node.outputs())
            known = ((each, self._values.get(Output(each, 0))) for each in graph.variables)
            given = {each: array.shape for each, array in known if array is not None}
            self._run(node, inference.infer_shapes(graph, given))

    def _pending(self, node: Node) -> list[Node]:
        return sources_first(
            [node], lambda each: [s.node for s in each.inputs if s not in self._values]
        )

    def _run(self, last: Node, shapes: dict[Output, Shape]) -> bool:
        for node in self._pending(last):
            shape = shapes.get(Output(node, 0))
            if not node.operation:
                if (array := self._lookup(node.name, shape)) is not None:
                    self._values[Output(node, 0)] = array
            elif all(source in self._values for source in node.inputs):
                operation = node.operation
                if inference.leaves_size_open(operation):
                    if not is_complete(shape):
                        continue
                    ((_, operation),) = inference.sized_steps(Graph(node.outputs()), shapes)
                self._apply(node, operation)
        return Output(last, 0) in self._values

    def _apply(self, node: Node, operation: Operation) -> None:
        with node.blamed():
            outputs = imperative.run(operation, [self._values[each] for each in node.inputs])
        self._values.update(zip(node.outputs(), outputs, strict=True))


def from_array(array: NDArray) -> Symbol:
    run: EagerRun | None = scope.current().eager_run
    if not run:
        raise StateError("an array can be a symbol only inside a block that is not hybridized")
    return run.variable(array)
