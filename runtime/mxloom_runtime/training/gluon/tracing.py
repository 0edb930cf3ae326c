"""A block's computation as a graph, and that graph run on arrays."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.numpy_array import marked, shared
from mxloom_runtime.core import scope
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import BadTypeError, BadValueError, DeferredInitializationError
from mxloom_runtime.core.nesting import bare_if_single, flattened, mapped
from mxloom_runtime.core.shapes import is_complete
from mxloom_runtime.graph.cached_graph import Bound, CachedGraph
from mxloom_runtime.graph.symbol import building, inference
from mxloom_runtime.graph.symbol.graph import Node, Output
from mxloom_runtime.graph.symbol.numpy_symbol import symbol_view
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.gluon.formats import format_of
from mxloom_runtime.training.gluon.op_hooks import OperatorHook, run_observed
from mxloom_runtime.training.gluon.parameter import Parameter, storage_generation


def _form_of(args: Sequence[Any]) -> Any:
    """The cache key of a traced graph: everything about the arguments except the arrays."""
    if all(isinstance(arg, NDArray) for arg in args):
        return len(args)
    constants = mapped(args, np.ndarray, lambda array: (array.shape, array.tobytes()))
    return mapped(constants, NDArray, lambda _: NDArray)


def require_one_mode(outputs: Sequence[NDArray | Symbol]) -> None:
    if len({output.is_numpy for output in outputs}) > 1:
        raise BadTypeError("a block's outputs mix classic arrays with those of NumPy mode")


@dataclass(frozen=True)
class Trace:
    form: Any
    in_format: Any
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
        result = build(
            mapped(args, NDArray, lambda array: symbol_view(next(remaining), array.is_numpy))
        )
        if not flattened(result, Symbol):
            raise BadValueError("hybrid_forward was given symbols, but returned none")
        require_one_mode(flattened(result, Symbol))
        symbol = building.group(flattened(result, Symbol))
        inputs = [variable.sole_output().node for variable in variables]
        others = [node for node in symbol.graph.variables if node not in inputs]
        for node in others:
            if node.name not in known:
                raise BadValueError(
                    f"'{node.name}' is neither an input nor a parameter of the block"
                )
        parameters = {node: known[node.name] for node in others}
        return cls(_form_of(args), format_of(args), inputs, result, symbol, parameters)

    @property
    def out_format(self) -> Any:
        return format_of(self.result)

    @property
    def input_symbols(self) -> list[Symbol]:
        return [Symbol(node.outputs()) for node in self.inputs]

    def learn_shapes(self, args: Sequence[Any]) -> None:
        waiting = [node for node, p in self.parameters.items() if not is_complete(p.known_shape)]
        if not waiting:
            return
        given = {node: each.known_shape for node, each in self.parameters.items()}
        given |= {n: a.shape for n, a in zip(self.inputs, flattened(args, NDArray), strict=True)}
        shapes = inference.infer_shapes(self.symbol.graph, given)
        for node in waiting:
            if not is_complete(shapes.get(Output(node, 0))):
                raise BadValueError(f"the shape of '{node.name}' does not follow from the inputs")
        for node in waiting:
            self.parameters[node].learn_shape(shapes[Output(node, 0)])

    def learn_dtypes(self, args: Sequence[Any]) -> None:
        given = {n: a.dtype for n, a in zip(self.inputs, flattened(args, NDArray), strict=True)}
        dtypes = inference.infer_dtypes(self.symbol.graph, given, assume_float32=True)
        for node, parameter in self.parameters.items():
            parameter.declared_dtype = dtypes[Output(node, 0)].name

    def _finish_deferred_init(self, args: Sequence[Any]) -> None:
        waiting = [each for each in self.parameters.values() if not each.has_value]
        for parameter in waiting:
            parameter.list_ctx()  # Raises if it was never initialized.
        self.learn_shapes(args)
        for parameter in waiting:
            parameter.finish_deferred_init()

    def fits(self, args: Sequence[Any]) -> bool:
        return bool(self.form == _form_of(args))

    def run(self, args: Sequence[Any], hook: tuple[OperatorHook, bool] | None) -> Any:
        arrays = args if isinstance(self.form, int) else flattened(args, NDArray)
        context, inputs = arrays[0].context, [arrays[at] for at in self._input_order]
        try:
            bound = self._bound_on(context)
        except DeferredInitializationError:
            with scope.entered(context.as_default()):
                self._finish_deferred_init(args)
            bound = self._bound_on(context)
        if hook:
            with scope.entered(context.as_default()):
                outputs = run_observed(
                    self._cached.graph, self._cached.arrays(bound, inputs), *hook
                )
        else:
            outputs = self._cached.run(bound, inputs, context)
        if self._gives_numpy:
            pairs = zip(self._cached.graph.heads, outputs, strict=True)
            outputs = [
                marked(each) if head.node.operation else shared(each) for head, each in pairs
            ]
        if isinstance(self.result, Symbol) and len(self.result.heads) == 1:
            return outputs[0]
        values = dict(zip(self._cached.graph.heads, outputs, strict=True))
        return mapped(self.result, Symbol, lambda s: bare_if_single([values[h] for h in s.heads]))

    def _bound_on(self, context: Context) -> Bound:
        generation, known = storage_generation(), self._bound.get(context)
        if not known or known[0] is not generation:
            own = map(self.parameters.get, self._cached.graph.variables)
            bound = self._cached.bind([each.data(context) if each else None for each in own])
            known = self._bound[context] = generation, bound
        return known[1]

    @cached_property
    def _gives_numpy(self) -> bool:
        return any(symbol.is_numpy for symbol in flattened(self.result, Symbol))

    @cached_property
    def _cached(self) -> CachedGraph:
        return CachedGraph(self.symbol.heads, self.parameters)

    @cached_property
    def _input_order(self) -> list[int]:
        """For each variable that is no parameter, its position among the inputs."""
        positions = {node: position for position, node in enumerate(self.inputs)}
        return [positions[self._cached.graph.variables[at]] for at in self._cached.fed]

    @cached_property
    def _bound(self) -> dict[Context, tuple[object, Bound]]:
        return {}
