"""What the operators that contain graphs share."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np

from mxloom_runtime.abi import types
from mxloom_runtime.array.autograd import backward
from mxloom_runtime.array.autograd.tape import Leaf
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import random, scope
from mxloom_runtime.core.arrays import Array, DType, DTypes, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape, Shapes, unify
from mxloom_runtime.graph.cached_graph import CachedGraph
from mxloom_runtime.graph.symbol import inference
from mxloom_runtime.graph.symbol.graph import Graph, Output
from mxloom_runtime.operators.inference import fix_dtype
from mxloom_runtime.operators.kernel import Kernel, NumberedOutputs

T = TypeVar("T")
POSITIONS = types.List(types.INT)


class Subgraph:
    """A graph, with the position of each of its variables among its operator's inputs."""

    def __init__(self, graph: Graph, positions: Sequence[int], input_count: int) -> None:
        if len(positions) != len(graph.variables):
            cause = f"a subgraph has {len(graph.variables)} inputs, but is given {len(positions)}"
            raise MXNetError(cause)
        for position in positions:
            if not 0 <= position < input_count:
                raise MXNetError(f"a subgraph reads input {position} of {input_count}")
        self.graph, self.positions = graph, positions

    def _paired(self, inputs: Sequence[T]) -> dict[Any, T]:
        return dict(zip(self.graph.variables, (inputs[at] for at in self.positions), strict=True))

    @property
    def states(self) -> set[int]:
        places = dict(zip(self.graph.variables, self.positions, strict=True))
        return {places[node] for node in self.graph.auxiliary}

    def shapes(self, inputs: Shapes) -> list[Shape | None]:
        """Fills in the inputs, and returns what is known of the outputs."""
        known = inference.infer_shapes(self.graph, self._paired(inputs))
        for node, position in zip(self.graph.variables, self.positions, strict=True):
            unify(inputs, position, known.get(Output(node, 0)))
        return list(map(known.get, self.graph.heads))

    def dtypes(self, inputs: DTypes) -> list[DType | None]:
        given = {node: dtype for node, dtype in self._paired(inputs).items() if dtype is not None}
        known = inference.infer_dtypes(self.graph, given, False)
        for node, position in zip(self.graph.variables, self.positions, strict=True):
            learn_dtype(inputs, position, known.get(Output(node, 0)))
        return list(map(known.get, self.graph.heads))

    @cached_property
    def _cached(self) -> CachedGraph:
        return CachedGraph(self.graph.heads, ())

    def __call__(self, inputs: Sequence[NDArray], context: Context) -> list[NDArray]:
        outputs = self._cached([inputs[at] for at in self.positions], context)
        by_head = dict(zip(self._cached.graph.heads, outputs, strict=True))
        return [by_head[head] for head in self.graph.heads]

    def is_true(self, inputs: Sequence[NDArray], context: Context) -> bool:
        with scope.entered(scope.changed(recording=False)):
            outputs = self(inputs, context)
        if len(outputs) != 1 or outputs[0].dense().size != 1:
            raise MXNetError("a condition must be one array with one element")
        return bool(outputs[0].dense().any())


def learn_dtype(dtypes: DTypes, position: int, dtype: DType | None) -> None:
    if dtype is not None:
        fix_dtype(dtypes, position, dtype)


class Operand(NamedTuple):
    """An input, and the array that collects its gradient if the pass is recorded."""

    values: Array
    gradient: Array | None
    context: Context

    def array(self, part: Any = ...) -> NDArray:
        array = NDArray(self.values[part], self.context)
        if self.gradient is not None:
            array.entry = (Leaf(NDArray(self.gradient[part], self.context), "add"), 0)
        return array


class Piece(NamedTuple):
    """An array that a subgraph computed, and the part of the operator's output that it is."""

    array: NDArray
    output: int
    part: Any = ...


Outcome = tuple[Sequence[Array], Sequence[Piece]]
Pullback = Callable[[Sequence[Array]], Sequence[Gradient]]


class Container(Kernel):
    """It records its subgraphs on a tape of their own, from which its gradient is computed."""

    keeps_operands = True
    setting_types: ClassVar[Mapping[str, types.Type]]
    graph_count = 1

    def __init__(self, settings: Mapping[str, Any], graphs: Sequence[Graph], inputs: int) -> None:
        super().__init__(settings)
        self.subgraphs, self.input_count = graphs, inputs
        self.has_dynamic_shape = any(graph.has_dynamic_shapes for graph in graphs)
        self.parts = self.connect(*graphs)
        self.states = {position for part in self.parts for position in part.states}

    def connect(self, *graphs: Graph) -> Sequence[Subgraph]:
        """Checks the settings against the graphs."""
        raise NotImplementedError

    def run(self, operands: Sequence[Operand], context: Context) -> Outcome:
        raise NotImplementedError

    def output_names(self) -> Sequence[str]:
        count = len(self.subgraphs[-1].heads)
        return NumberedOutputs(count) if count > 1 else ["output"]

    def _pass(self, inputs: Sequence[Array], call: Call, records: bool) -> tuple[Any, Pullback]:
        operands = []
        for position, array in enumerate(inputs):
            is_leaf = records and position not in self.states
            # The tape outlives this call, and the caller may overwrite its arrays meanwhile.
            copies = is_leaf or not (array.flags.c_contiguous and array.flags.writeable)
            values = array.copy() if copies else array
            gradient = np.zeros_like(values) if is_leaf and array.dtype.kind == "f" else None
            operands.append(Operand(values, gradient, call.context))
        mode = scope.changed(recording=records, training=call.training, context=call.context)
        with scope.entered(mode), random.drawing_from(call.random):
            outputs, pieces = self.run(operands, call.context)
        recorded = [piece for piece in pieces if piece.array.live_entry]

        def pullback(gradients: Sequence[Array]) -> Sequence[Gradient]:
            for operand in operands:
                if operand.gradient is not None:
                    operand.gradient[...] = 0
            seeds = [NDArray(gradients[p.output][p.part].copy(), call.context) for p in recorded]
            if seeds:
                backward.backward([piece.array for piece in recorded], seeds, True, call.training)
            return [None if each.gradient is None else each.gradient.copy() for each in operands]

        return outputs, pullback

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        """Outside training a gradient is rarely wanted, so backward then repeats the pass."""
        draws = call.random.bit_generator.state
        outputs, pullback = self._pass(inputs, call, records=call.training)
        call.saved = pullback if call.training else draws
        return list(outputs)

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        pullback: Pullback = call.saved
        if not callable(call.saved):
            again = Call(False, np.random.default_rng(), call.context)
            again.random.bit_generator.state = call.saved
            _, pullback = self._pass(inputs, again, records=True)
        return pullback(gradients)


def whole(arrays: Sequence[NDArray], first: int = 0) -> Outcome:
    """These arrays as the operator's outputs, from position `first` on."""
    pieces = [Piece(array, position) for position, array in enumerate(arrays, first)]
    return [array.dense().copy() for array in arrays], pieces
