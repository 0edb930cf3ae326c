"""A graph as a block."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.array import files
from mxloom_runtime.core.errors import BadValueError, PreconditionError
from mxloom_runtime.core.nesting import bare_if_single
from mxloom_runtime.graph.symbol import building, inference
from mxloom_runtime.graph.symbol.graph import Output
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.operators.nn.normalization import BatchNorm
from mxloom_runtime.training.gluon.hybrid import HybridBlock
from mxloom_runtime.training.gluon.parameter import Contexts
from mxloom_runtime.training.gluon.parameter_dict import ParameterDict


class SymbolBlock(HybridBlock):
    def __init__(
        self, outputs: Sequence[Symbol], inputs: Sequence[Symbol], params: ParameterDict | None
    ) -> None:
        super().__init__("", None)
        self.params = ParameterDict("", params)
        self._symbol = building.group(outputs)
        nodes = [head.node for symbol in inputs for head in symbol.heads]
        known = self._symbol.list_inputs()
        for node in nodes:
            if node.operation or node.name not in known:
                raise PreconditionError(f"the input '{node.name}' is no variable of the graph")
        self._input_names = [node.name for node in nodes]
        graph = self._symbol.graph
        dtypes = inference.infer_dtypes(graph, {}, assume_float32=True)
        states = set(graph.auxiliary)
        for node in graph.variables:
            if node.name not in self._input_names:
                shared = params and node.name in params.by_name
                settings = {
                    "grad_req": "null" if node in states else "write",
                    "dtype": dtypes[Output(node, 0)].name,
                    "allow_deferred_init": True,
                }
                self.register_parameter(
                    node.name, self.params.get(node.name, **({} if shared else settings))
                )
        self._hybridized = True

    @classmethod
    def imports(
        cls, symbol_file: str, input_names: Sequence[str], param_file: str | None, ctx: Contexts
    ) -> SymbolBlock:
        block = cls([building.load(symbol_file)], list(map(building.var, input_names)), None)
        if param_file is not None:
            saved = files.load_named(param_file)
            for key, value in saved.items():
                name = key[4:] if key.startswith(("arg:", "aux:")) else key
                if name in block.params.by_name:
                    block.params.by_name[name].cast(value.dtype.name)
            options = {"allow_missing": False, "ignore_extra": False, "cast_dtype": False}
            block.params.load_values(saved, param_file, "", ctx=ctx, **options)
        return block

    def cast(self, dtype: str) -> None:
        # BatchNorm takes float16 data with float32 parameters.
        statistics = {
            source.node.name
            for node, operation in self._symbol.graph.steps
            if dtype == "float16" and isinstance(operation.kernel, BatchNorm)
            for source in node.inputs[1:]
        }
        for name, parameter in self.registered_parameters.items():
            parameter.cast("float32" if name in statistics else dtype)
        self._trace = None

    def hybridize(self, active: bool, **_without_effect: bool) -> None:
        """It has only a graph, so it stays hybridized."""
        super().hybridize(True)

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        if len(args) != len(self._input_names) or not all(isinstance(a, Symbol) for a in args):
            raise BadValueError(f"the block's inputs are {', '.join(self._input_names)}")
        inputs = dict(zip(self._input_names, args, strict=True))
        composed = self._symbol.compose((), None, {**params, **inputs})
        return bare_if_single([Symbol([head]) for head in composed.heads])
