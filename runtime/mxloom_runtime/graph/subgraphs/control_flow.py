"""`_foreach`, `_while_loop` and `_cond`."""

from __future__ import annotations

from collections.abc import Sequence
from types import MappingProxyType

from mxloom_runtime.abi.types import INT
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import memory
from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import UNKNOWN, Shapes, is_complete, unify
from mxloom_runtime.graph.subgraphs.kernel import (
    POSITIONS,
    Container,
    Operand,
    Outcome,
    Piece,
    Subgraph,
    learn_dtype,
    whole,
)
from mxloom_runtime.graph.symbol.graph import Graph
from mxloom_runtime.operators.inference import common_shape, require_rank


class _Loop(Container):
    """The body gives the outputs of one step, and then the new values of the carried inputs."""

    carried: Sequence[int]

    def _require_outputs(self, body: Graph) -> None:
        stacked = self.settings["num_out_data"]
        if stacked < 0 or len(body.heads) != stacked + len(self.carried):
            raise MXNetError(
                f"the body has {len(body.heads)} outputs, but must give {stacked} "
                f"for each step and {len(self.carried)} states"
            )

    def _step_shapes(self, inputs: Shapes, outputs: Shapes, steps: int) -> None:
        stacked = self.settings["num_out_data"]
        while True:
            before = list(inputs)
            shapes = [part.shapes(inputs) for part in self.parts][-1]
            for output, position in enumerate(self.carried, stacked):
                if not self.has_dynamic_shape:
                    shape = common_shape([inputs[position], shapes[output], outputs[output]])
                    inputs[position] = outputs[output] = shape
            if inputs == before:
                break
        for output, shape in enumerate(shapes[:stacked]):
            unify(outputs, output, None if shape is None else (steps, *shape))

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        stacked = self.settings["num_out_data"]
        while True:
            before = [dtype is None for dtype in inputs]
            for output, dtype in enumerate([part.dtypes(inputs) for part in self.parts][-1]):
                learn_dtype(outputs, output, dtype)
            for output, position in enumerate(self.carried, stacked):
                learn_dtype(outputs, output, inputs[position])
                learn_dtype(inputs, position, outputs[output])
            if before == [dtype is None for dtype in inputs]:
                return

    def _step(self, arrays: list[NDArray], context: Context) -> list[NDArray]:
        results, stacked = self.parts[-1](arrays, context), self.settings["num_out_data"]
        for position, state in zip(self.carried, results[stacked:], strict=True):
            arrays[position] = state
        return results[:stacked]

    def _outcome(
        self,
        operands: Sequence[Operand],
        steps: Sequence[Sequence[NDArray]],
        arrays: Sequence[NDArray],
        length: int,
    ) -> Outcome:
        stacks = self._zeros(operands, steps, length)
        pieces = []
        for number, results in enumerate(steps):
            for output, (stack, array) in enumerate(zip(stacks, results, strict=True)):
                common_shape([stack.shape[1:], array.shape])
                stack[number] = array.dense()
                pieces.append(Piece(array, output, (number, ...)))
        states, last = whole([arrays[position] for position in self.carried], len(stacks))
        return [*stacks, *states], [*pieces, *last]

    def _zeros(
        self, operands: Sequence[Operand], steps: Sequence[Sequence[NDArray]], length: int
    ) -> list[Array]:
        context = operands[0].context
        if steps:
            return [memory.zeros((length, *each.shape), each.dtype, context) for each in steps[0]]
        shapes: Shapes = [None] * len(self.output_names())
        dtypes: DTypes = [None] * len(shapes)
        self.infer_shapes([each.values.shape for each in operands], shapes)
        self.infer_dtypes([each.values.dtype for each in operands], dtypes)
        stacks = []
        for shape, dtype in list(zip(shapes, dtypes, strict=True))[: self.settings["num_out_data"]]:
            if not is_complete(shape) or dtype is None:
                raise MXNetError("the loop took no step, so the shapes of its outputs are unknown")
            stacks.append(memory.zeros(shape, dtype, context))
        return stacks


class Foreach(_Loop):
    """The inputs are the sequences, the states, and whatever else the body reads."""

    setting_types = MappingProxyType(
        dict.fromkeys(("num_args", "num_outputs", "num_out_data"), INT)
        | dict.fromkeys(("in_data_locs", "in_state_locs", "remain_locs"), POSITIONS)
    )

    def connect(self, *graphs: Graph) -> Sequence[Subgraph]:
        sequences, states = self.settings["in_data_locs"], self.settings["in_state_locs"]
        variables = [*sequences, *states, *self.settings["remain_locs"]]
        if not sequences or sorted(variables) != list(range(self.input_count)):
            raise MXNetError("the locs must list each input once, and at least one sequence")
        self._sequences = range(len(sequences))
        self.carried = range(len(sequences), len(sequences) + len(states))
        self._require_outputs(graphs[0])
        positions = sorted(range(self.input_count), key=variables.__getitem__)
        return [Subgraph(graphs[0], positions, self.input_count)]

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        stacks = [*inputs[: len(self._sequences)], *outputs[: self.settings["num_out_data"]]]
        (steps,) = common_shape(shape[:1] for shape in stacks if shape) or (UNKNOWN,)
        inner = list(inputs)
        for position in self._sequences:
            if (shape := inputs[position]) is not None:
                require_rank(shape, "a sequence", 1, or_more=True)
                inner[position] = shape[1:] or (1,)
        self._step_shapes(inner, outputs, steps)
        for position, shape in enumerate(inner):
            if position not in self._sequences:
                inputs[position] = shape
            elif shape is not None and len(inputs[position] or ()) != 1:
                unify(inputs, position, (steps, *shape))

    def run(self, operands: Sequence[Operand], context: Context) -> Outcome:
        arrays, steps = [operand.array() for operand in operands], []
        for step in range(len(operands[0].values)):
            for position in self._sequences:
                is_vector = operands[position].values.ndim == 1
                arrays[position] = operands[position].array(
                    slice(step, step + 1) if is_vector else step
                )
            steps.append(self._step(arrays, context))
        return self._outcome(operands, steps, arrays, len(steps))


class WhileLoop(_Loop):
    """The stacked outputs have `max_iterations` rows. Those of the steps not taken are zeros."""

    graph_count = 2
    setting_types = MappingProxyType(
        dict.fromkeys(("num_args", "num_outputs", "num_out_data", "max_iterations"), INT)
        | dict.fromkeys(("cond_input_locs", "func_input_locs", "func_var_locs"), POSITIONS)
    )

    def connect(self, *graphs: Graph) -> Sequence[Subgraph]:
        read, variables = self.settings["func_input_locs"], self.settings["func_var_locs"]
        if not variables or not set(variables) <= set(range(len(read))):
            raise MXNetError("func_var_locs must list at least one of the body's inputs")
        if self.settings["max_iterations"] < 1:
            raise MXNetError("max_iterations must be at least 1")
        self.carried = [read[at] for at in variables]
        self._require_outputs(graphs[1])
        return [
            Subgraph(graphs[0], self.settings["cond_input_locs"], self.input_count),
            Subgraph(graphs[1], read, self.input_count),
        ]

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        self._step_shapes(inputs, outputs, self.settings["max_iterations"])

    def run(self, operands: Sequence[Operand], context: Context) -> Outcome:
        arrays, most = [operand.array() for operand in operands], self.settings["max_iterations"]
        steps: list[list[NDArray]] = []
        while len(steps) < most and self.parts[0].is_true(arrays, context):
            steps.append(self._step(arrays, context))
        return self._outcome(operands, steps, arrays, most)


class Cond(Container):
    graph_count = 3
    _LOCS = ("cond_input_locs", "then_input_locs", "else_input_locs")
    setting_types = MappingProxyType(
        dict.fromkeys(("num_args", "num_outputs"), INT) | dict.fromkeys(_LOCS, POSITIONS)
    )

    def connect(self, *graphs: Graph) -> Sequence[Subgraph]:
        if len(graphs[1].heads) != len(graphs[2].heads):
            raise MXNetError("the two branches must have as many outputs")
        return [
            Subgraph(graph, self.settings[name], self.input_count)
            for graph, name in zip(graphs, self._LOCS, strict=True)
        ]

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        self.parts[0].shapes(inputs)
        for branch in self.parts[1:]:
            for position, shape in enumerate(branch.shapes(inputs)):
                unify(outputs, position, None if self.has_dynamic_shape else shape)

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        self.parts[0].dtypes(inputs)
        for branch in self.parts[1:]:
            for position, dtype in enumerate(branch.dtypes(inputs)):
                learn_dtype(outputs, position, dtype)

    def run(self, operands: Sequence[Operand], context: Context) -> Outcome:
        arrays = [operand.array() for operand in operands]
        condition, if_true, if_false = self.parts
        return whole((if_true if condition.is_true(arrays, context) else if_false)(arrays, context))
