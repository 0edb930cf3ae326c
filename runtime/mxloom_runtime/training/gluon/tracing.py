"""A block's computation as a graph, and that graph run on arrays."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mxloom_runtime.array import imperative
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.core.nesting import flattened, mapped
from mxloom_runtime.graph.symbol import building, inference
from mxloom_runtime.graph.symbol.graph import Node, Output
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.gluon.parameter import Parameter


def form_of(args: Sequence[Any]) -> Any:
    """What must stay the same for a graph to be used again: all but the arrays."""
    constants = mapped(args, np.ndarray, lambda array: (array.shape, array.tobytes()))
    return mapped(constants, NDArray, lambda _: NDArray)


@dataclass(frozen=True)
class Trace:
    form: Any
    inputs: Sequence[Node]
    result: Any
    symbol: Symbol
    parameters: Mapping[Node, Parameter]

    @classmethod
    def of(
        cls, build: Callable[[Any], Any], args: Sequence[Any], known: Mapping[str, Parameter]
    ) -> Trace:
        count = len(flattened(args, NDArray))
        variables = [building.var("data" if count == 1 else f"data{i}") for i in range(count)]
        remaining = iter(variables)
        result = build(mapped(args, NDArray, lambda _: next(remaining)))
        if not flattened(result, Symbol):
            raise BadValueError("hybrid_forward was given symbols, but returned none")
        symbol = building.group(flattened(result, Symbol))
        inputs = [variable.sole_output().node for variable in variables]
        others = [node for node in symbol.graph.variables if node not in inputs]
        for node in others:
            if node.name not in known:
                raise BadValueError(
                    f"'{node.name}' is neither an input nor a parameter of the block"
                )
        return cls(
            form_of(args), inputs, result, symbol, {node: known[node.name] for node in others}
        )

    def complete_shapes(self, args: Sequence[Any]) -> None:
        """Gives deferred parameters their shapes, and then their values."""
        waiting = {node: each for node, each in self.parameters.items() if not each.has_value}
        if not waiting:
            return
        given = {node: each.shape for node, each in self.parameters.items() if each.shape}
        given |= {n: a.shape for n, a in zip(self.inputs, flattened(args, NDArray), strict=True)}
        shapes = inference.infer_shapes(self.symbol.graph, given)
        for node, parameter in waiting.items():
            parameter.list_ctx()  # Refuses one that was never initialized.
            if not inference.is_complete(shapes.get(Output(node, 0))):
                raise BadValueError(f"the shape of '{node.name}' does not follow from the inputs")
        for node, parameter in waiting.items():
            parameter.shape = shapes[Output(node, 0)]
            parameter.finish_deferred_init()

    def run(self, args: Sequence[Any]) -> Any:
        self.complete_shapes(args)
        arrays = flattened(args, NDArray)
        values = {Output(node, 0): a for node, a in zip(self.inputs, arrays, strict=True)}
        values |= {
            Output(n, 0): each.data(arrays[0].context) for n, each in self.parameters.items()
        }
        graph = self.symbol.graph
        steps = graph.steps
        if any(inference.leaves_size_open(operation) for _, operation in steps):
            given = {value.node: array.shape for value, array in values.items()}
            steps = inference.sized_steps(graph, inference.infer_shapes(graph, given))
        for node, operation in steps:
            with node.blamed():
                outputs = imperative.run(operation, [values[source] for source in node.inputs])
            values.update(zip(node.outputs(), outputs, strict=True))

        def computed(symbol: Symbol) -> NDArray | list[NDArray]:
            results = [values[head] for head in symbol.heads]
            return results[0] if len(results) == 1 else results

        return mapped(self.result, Symbol, computed)
