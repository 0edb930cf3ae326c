"""A graph as a block."""

from __future__ import annotations

import os.path
from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.array import files
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import BadValueError, PreconditionError
from mxloom_runtime.core.nesting import bare_if_single, flattened
from mxloom_runtime.core.shape_convention import to_caller
from mxloom_runtime.graph.symbol import building, inference
from mxloom_runtime.graph.symbol.graph import Output
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.operators.nn.normalization import BatchNorm
from mxloom_runtime.training.gluon.formats import regrouped
from mxloom_runtime.training.gluon.hybrid import HybridBlock
from mxloom_runtime.training.gluon.parameter import Contexts, Parameter
from mxloom_runtime.training.gluon.parameter_dict import ParameterDict


class SymbolBlock(HybridBlock):
    _nesting: Any = None
    """The format of the outputs, if they are not one flat list."""

    def __init__(
        self, outputs: Sequence[Symbol], inputs: Sequence[Symbol], params: ParameterDict | None
    ) -> None:
        super().__init__(None, None)
        self.prefix, self.params, self._has_scope = "", ParameterDict("", params), False
        self._symbol = building.group(outputs)
        nodes = [head.node for symbol in inputs for head in symbol.heads]
        known = self._symbol.list_inputs()
        for node in nodes:
            if node.operation or node.name not in known:
                raise PreconditionError(f"the input '{node.name}' is no variable of the graph")
        self._input_names = [node.name for node in nodes]
        graph = self._symbol.graph
        for node in graph.variables:
            if node.name not in self._input_names and inference.declared_storage(node) != "default":
                raise PreconditionError(
                    f"a SymbolBlock cannot have the sparse parameter '{node.name}'"
                )
        declared = {node.name: inference.declared_dtype(node) for node in nodes}
        given = {n: dtype for n in graph.variables if (dtype := declared.get(n.name)) is not None}
        dtypes = inference.infer_dtypes(graph, given, assume_float32=True)
        states = set(graph.auxiliary)
        for node in (*graph.arguments, *graph.auxiliary):
            if node.name not in self._input_names:
                shared = params and node.name in params.by_name
                settings = {
                    "grad_req": "null" if node in states else "write",
                    "dtype": dtypes[Output(node, 0)].name,
                    "shape": to_caller(shape)
                    if (shape := inference.declared_shape(node))
                    else None,
                    "allow_deferred_init": True,
                }
                self.register_parameter(
                    node.name, self.params.get(node.name, **({} if shared else settings))
                )
        self._hybridized = True

    def _summary(self) -> str:
        return f"\n{self._symbol} : {len(self._input_names)} -> {len(self._symbol.heads)}\n"

    @property
    def hides_children(self) -> bool:
        return False

    def set_field(self, name: str, value: Any) -> bool:
        if name == "_out_format":
            self._nesting, self._trace = value, None
        # Inputs may be nested in any way, so their format is not needed.
        return name in ("_in_format", "_out_format") or super().set_field(name, value)

    def parameters_by_key(self) -> dict[str, Parameter]:
        """Without what their names have in common, which depends on counters."""
        shared = len(os.path.commonprefix(list(self.registered_parameters)))  # noqa: RUF071
        return {name[shared:]: each for name, each in self.registered_parameters.items()}

    def reset_ctx(self, ctx: Sequence[Context]) -> None:
        self.collect_params().reset_ctx(ctx)

    @classmethod
    def imports(
        cls,
        symbol_file: str,
        input_names: Sequence[str],
        param_file: str | None,
        ctx: Contexts,
        **options: bool,
    ) -> SymbolBlock:
        block = cls([building.load(symbol_file)], list(map(building.var, input_names)), None)
        if param_file is not None:
            saved = files.load_named(param_file)
            for key, value in saved.items():
                name = key[4:] if key.startswith(("arg:", "aux:")) else key
                if name in block.params.by_name:
                    block.params.by_name[name].cast(value.dtype.name)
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
        args = [each for each in flattened(args) if each is not None]
        if len(args) != len(self._input_names) or not all(isinstance(a, Symbol) for a in args):
            raise BadValueError(f"the block's inputs are {', '.join(self._input_names)}")
        inputs = dict(zip(self._input_names, args, strict=True))
        # A subclass may have registered parameters that the graph does not use.
        known = set(self._symbol.list_inputs())
        used = {name: symbol for name, symbol in params.items() if name in known}
        kind = type(args[0]) if args else Symbol
        outputs = [kind([head]) for head in self._symbol.compose((), None, used | inputs).heads]
        if self._nesting is None:
            return bare_if_single(outputs)
        return regrouped(iter(outputs), self._nesting)
