"""Blocks that compute on arrays and on symbols alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.errors import BadTypeError, BadValueError, StateError, UnimplementedError
from mxloom_runtime.core.nesting import bare_if_single, flattened
from mxloom_runtime.core.shapes import is_complete
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.gluon import eager, fields
from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.op_hooks import OperatorHook
from mxloom_runtime.training.gluon.parameter import Parameter
from mxloom_runtime.training.gluon.parameter_dict import ParameterDict
from mxloom_runtime.training.gluon.tracing import Trace, require_one_mode
from mxloom_runtime.training.module import checkpoint


class HybridBlock(Block):
    _fields: ClassVar[tuple[str, ...]] = ("_active", "_cached_graph", "_in_format", "_out_format")
    _active = fields.alias("_hybridized")
    _operator_hook: tuple[OperatorHook, bool] | None = None
    _input_count: ClassVar[int] = 1
    _own_parameters: Sequence[str] = ()
    """Those that a built-in block computes with, in the order of MXNet's `hybrid_forward`."""

    def __init__(self, prefix: str | None, params: ParameterDict | None) -> None:
        super().__init__(prefix, params)
        self._hybridized = False
        self._trace: Trace | None = None

    def __getstate__(self) -> dict[str, Any]:
        """A copy traces its own graph."""
        return {**vars(self), "_trace": None}

    def register_child(self, block: Block, name: str | None) -> None:
        if not isinstance(block, HybridBlock):
            raise BadValueError(f"'{block.name}' is no HybridBlock, so it cannot be part of one")
        super().register_child(block, name)
        self._trace = None

    def register_parameter(self, name: str, parameter: Parameter) -> None:
        super().register_parameter(name, parameter)
        self._trace = None

    def structure_changed(self) -> None:
        self._trace = None

    def hybridize(self, active: bool, **flags: bool) -> None:
        super().hybridize(active, **flags)
        self._hybridized, self._trace = active, None

    def cast(self, dtype: str) -> None:
        super().cast(dtype)
        self._trace = None

    def register_op_hook(self, callback: OperatorHook, monitor_all: bool) -> None:
        super().register_op_hook(callback, monitor_all)
        self._operator_hook = callback, monitor_all

    # The graph

    @property
    def hides_children(self) -> bool:
        """Whether a forward pass runs its graph, and so calls none of its children."""
        return self._hybridized

    @property
    def _cached_graph(self) -> tuple[Any, ...]:
        return (self._trace.input_symbols, self._trace.symbol) if self._trace else ()

    @property
    def _in_format(self) -> Any:
        return self._trace and self._trace.in_format

    @property
    def _out_format(self) -> Any:
        return self._trace and self._trace.out_format

    def graph_description(self) -> dict[str, Any]:
        if not self._trace:
            return {"hybridized": False}
        return {
            "in_format": self._trace.in_format,
            "out_format": self._trace.out_format,
            "inputs": [each.tojson() for each in self._trace.input_symbols],
            "symbol": self._trace.symbol.tojson(),
            "hybridized": True,
        }

    def build_graph(self, args: Sequence[Any]) -> None:
        if not (self._trace and self._trace.fits(args)):
            self._trace = self._traced(args)

    def infer_shape(self, args: Sequence[Any]) -> None:
        self._traced(args).learn_shapes(args)

    def infer_type(self, args: Sequence[Any]) -> None:
        self._traced(args).learn_dtypes(args)

    def export(self, path: str, epoch: int, remove_amp_cast: bool = True) -> None:
        if not self._trace:
            raise StateError(f"'{self.name}' has no graph yet: call hybridize, then run it once")
        graph, parameters = self._trace.symbol.graph, self._trace.parameters
        values = (
            {node.name: parameters[node].mean() for node in nodes if node in parameters}
            for nodes in (graph.arguments, graph.auxiliary)
        )
        checkpoint.save_checkpoint(path, epoch, self._trace.symbol, *values)

    def forward(self, args: Sequence[Any]) -> Any:
        if self._hybridized and self._trace and self._trace.fits(args):
            return self._trace.run(args, self._operator_hook)
        is_one_array = len(args) == 1 and type(args[0]) is NDArray
        operands = args if is_one_array else flattened(args, NDArray)
        if not is_one_array and bool(operands) == bool(flattened(args, Symbol)):
            raise BadValueError(f"the inputs of '{self.name}' must be all arrays or all symbols")
        if not operands:
            if self._hybridized and eager.have_values(args):
                return eager.call_on_values(self.forward, args)
            return self._build(args)
        first, current = operands[0], scope.current()
        if current.context is first.context and not current.eager_run:
            return self._forward_arrays(args, first)
        with scope.entered(scope.changed(context=first.context, eager_run=None)):
            return self._forward_arrays(args, first)

    def _forward_arrays(self, args: Sequence[Any], first: NDArray) -> Any:
        if self._hybridized:
            if overrides(self, "infer_shape"):
                self._finish_deferred_init(self.collect_params().values(), args)
            self._trace = self._traced(args)
            return self._trace.run(args, self._operator_hook)
        if self._takes_symbols():
            return eager.forward(self._build, args, self.collect_params().by_name)
        own, values = self.registered_parameters, {}
        for key, parameter in own.items():
            if not parameter.has_value:
                self._finish_deferred_init(list(own.values()), args)
            values[key] = parameter.data(first.context)
        result = self.hybrid_forward("nd", args, values)
        if first.is_numpy:
            require_one_mode(flattened(result, NDArray))
        return result

    def _finish_deferred_init(self, needed: Sequence[Parameter], args: Sequence[Any]) -> None:
        waiting = [each for each in needed if not each.has_value]
        for parameter in waiting:
            parameter.list_ctx()  # Raises if it was never initialized.
        if not all(is_complete(each.known_shape) for each in waiting):
            self.infer_shape(args)
            waiting = self.collect_params().values()
        for parameter in waiting:
            if not parameter.has_value and is_complete(parameter.known_shape):
                parameter.finish_deferred_init()

    def _takes_symbols(self) -> bool:
        """Whether the user's code is typed for symbols, which then carry the arrays."""
        return overrides(self, "hybrid_forward_one") or overrides(self, "hybrid_forward_many")

    def _traced(self, args: Sequence[Any]) -> Trace:
        return Trace.of(self._build, args, self.collect_params().by_name)

    def _build(self, args: Sequence[Any]) -> Any:
        variables = {key: parameter.var() for key, parameter in self.registered_parameters.items()}
        with scope.entered(self.name_scope()):
            if overrides(self, "hybrid_forward_one") and len(args) == 1:
                return self.hybrid_forward_one(args[0], variables)
            if overrides(self, "hybrid_forward_many"):
                return bare_if_single(self.hybrid_forward_many(args, variables))
            return self.hybrid_forward("sym", args, variables)

    def hybrid_forward(self, F: str, args: Sequence[Any], params: Mapping[str, Any]) -> Any:  # noqa: N803
        if self._own_parameters and self._own_parameters[0] not in params:
            # An override may pass the parameters on by position.
            args, rest = args[: self._input_count], args[self._input_count :]
            params = {**dict(zip(self._own_parameters, rest, strict=False)), **params}
        return self.compute(args, self._complete(params))

    def _complete(self, params: Mapping[str, Any]) -> Mapping[str, Any]:
        for name in self._own_parameters:
            if name not in params:
                raise BadTypeError(f"hybrid_forward of '{self.name}' was given no '{name}'")
        return params

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        """What built-in blocks implement."""
        raise UnimplementedError(
            f"{type(self).__name__} has no hybrid_forward for {len(args)} inputs"
        )

    def hybrid_forward_one(self, x: Symbol, params: Mapping[str, Symbol]) -> Any:
        return self.single(self.compute([x], self._complete(params)))

    def hybrid_forward_many(
        self, inputs: Sequence[Symbol], params: Mapping[str, Symbol]
    ) -> list[Any]:
        return flattened(self.compute(inputs, self._complete(params)))

    def trace(self, x: Symbol) -> Any:
        return self.single(self._between_hooks(self.forward, [x]))

    def trace_many(self, inputs: Sequence[Symbol]) -> list[Any]:
        return flattened(self._between_hooks(self.forward, inputs))
