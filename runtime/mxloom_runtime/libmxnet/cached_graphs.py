"""Cached operators: graphs that are called on arrays, as a hybridized block is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from mxloom_runtime.abi import types
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.graph.cached_graph import CompiledGraph
from mxloom_runtime.libmxnet.imperative import Outputs, delivered, required_outputs
from mxloom_runtime.libmxnet.symbols import SymbolBox
from mxloom_runtime.operators.text import from_text


@dataclass(frozen=True, eq=False)
class CachedOp:
    graph: CompiledGraph


def create(symbol: SymbolBox, keys: Sequence[str] = (), values: Sequence[str] = ()) -> CachedOp:
    """The other flags tune MXNet's allocation and scheduling, and change no result."""
    flags = dict(zip(keys, values, strict=True))
    positions = set(from_text(flags.get("param_indices", ""), types.List(types.INT)))
    variables = symbol.symbol.graph.variables
    parameters = [node for position, node in enumerate(variables) if position in positions]
    return CachedOp(CompiledGraph(symbol.symbol, parameters))


def invoke(cached: CachedOp, inputs: Sequence[NDArray], outputs: Outputs) -> list[NDArray] | None:
    return invoke_with_stypes(cached, inputs, outputs)[0]


def invoke_with_stypes(
    cached: CachedOp, inputs: Sequence[NDArray], outputs: Outputs
) -> tuple[list[NDArray] | None, list[int]]:
    given = required_outputs(outputs)
    # A head that is a variable would otherwise be the caller's own array.
    results = [each.copy() if each in inputs else each for each in cached.graph.run(inputs)]
    return delivered(results, given)
