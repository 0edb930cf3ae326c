"""Binds an operator that contains graphs to them and to its settings."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.abi import types
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.graph.subgraphs.control_flow import Cond, Foreach, WhileLoop
from mxloom_runtime.graph.subgraphs.fused import Quantized
from mxloom_runtime.graph.subgraphs.inline import Inline
from mxloom_runtime.graph.subgraphs.kernel import Container
from mxloom_runtime.graph.symbol.graph import Graph
from mxloom_runtime.operators.definition import Input
from mxloom_runtime.operators.table import Operation
from mxloom_runtime.operators.text import from_text

KERNELS: dict[str, type[Container]] = {
    "_foreach": Foreach,
    "_while_loop": WhileLoop,
    "_cond": Cond,
    "_CachedOp": Inline,
    "_sg_mkldnn_conv": Inline,
    "_sg_mkldnn_fully_connected": Inline,
}


def operation(
    name: str, stated: Mapping[str, Any], graphs: Sequence[Graph], input_count: int
) -> Operation:
    """The settings may be text, as in a saved graph."""
    if name not in KERNELS:
        raise MXNetError(f"mxloom has no operator '{name}' with subgraphs")
    is_quantized = str(stated.get("quantized")).lower() in ("true", "1")
    kernel_class, settings = Quantized if is_quantized else KERNELS[name], {}
    if len(graphs) != kernel_class.graph_count:
        raise MXNetError(f"{name} needs {kernel_class.graph_count} subgraphs, not {len(graphs)}")
    for key, type_ in kernel_class.setting_types.items():
        value = stated.get(key)
        try:
            settings[key] = type_.convert(
                from_text(value, type_) if isinstance(value, str) else value
            )
        except types.MismatchError as error:
            raise MXNetError(f"{name}, setting '{key}': {error}") from None
    kernel = kernel_class(settings, graphs, input_count)
    inputs = [Input(f"arg{at}", auxiliary=at in kernel.states) for at in range(input_count)]
    return Operation(name, kernel, inputs, stated)
