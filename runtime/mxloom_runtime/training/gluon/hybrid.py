"""Blocks that compute on arrays and on symbols alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.errors import BadTypeError, BadValueError, StateError, UnimplementedError
from mxloom_runtime.core.nesting import bare_if_single, flattened
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.gluon import eager
from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.parameter import Parameter
from mxloom_runtime.training.gluon.parameter_dict import ParameterDict
from mxloom_runtime.training.gluon.tracing import Trace
from mxloom_runtime.training.module import checkpoint


class HybridBlock(Block):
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

    def export(self, path: str, epoch: int) -> None:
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
            return self._trace.run(args)
        operands = flattened(args, NDArray)
        if bool(operands) == bool(flattened(args, Symbol)):
            raise BadValueError(f"the inputs of '{self.name}' must be all arrays or all symbols")
        if not operands:
            if self._hybridized and eager.have_values(args):
                return eager.call_on_values(self.forward, args)
            return self._build(args)
        with scope.entered(scope.changed(context=operands[0].context, eager_run=None)):
            if self._hybridized:
                self._trace = self._traced(args)
                return self._trace.run(args)
            if self._takes_symbols():
                return eager.forward(self._build, args, self.collect_params().by_name)
            own = self.registered_parameters
            if not all(parameter.has_value for parameter in own.values()):
                self._traced(args).complete_shapes(args)
            values = {key: parameter.data(operands[0].context) for key, parameter in own.items()}
            return self.hybrid_forward("nd", args, values)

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
        return self.compute(args, self._complete(params))

    def _complete(self, params: Mapping[str, Any]) -> Mapping[str, Any]:
        for name in self.registered_parameters:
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
        return self.single(self.forward([x]))

    def trace_many(self, inputs: Sequence[Symbol]) -> list[Any]:
        return flattened(self.forward(inputs))
