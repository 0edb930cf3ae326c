"""Cached operators: graphs that are called on arrays, as a hybridized block is."""

from __future__ import annotations

import ctypes
from collections.abc import Sequence
from dataclasses import dataclass

from mxloom_runtime.abi import handles, types
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.graph.cached_graph import CompiledGraph
from mxloom_runtime.graph.symbol.graph import Graph
from mxloom_runtime.libmxnet import threads
from mxloom_runtime.libmxnet.imperative import Outputs, delivered, required_outputs
from mxloom_runtime.libmxnet.symbols import SymbolBox
from mxloom_runtime.operators.text import from_text
from mxloom_runtime.training.gluon.op_hooks import OperatorHook, run_observed

_Hook = ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_void_p)


@dataclass(eq=False)
class CachedOp:
    graph: Graph
    compiled: CompiledGraph
    hook: tuple[OperatorHook, bool] | None = None

    def run(self, inputs: Sequence[NDArray]) -> list[NDArray]:
        # The compiled graph reports a wrong number of inputs.
        if self.hook and len(inputs) == len(self.graph.variables):
            return run_observed(self.graph, inputs, *self.hook)
        return self.compiled.run(inputs)


def create(symbol: SymbolBox, keys: Sequence[str] = (), values: Sequence[str] = ()) -> CachedOp:
    """The other flags tune MXNet's allocation and scheduling, and change no result."""
    flags = dict(zip(keys, values, strict=True))
    positions = set(from_text(flags.get("param_indices", ""), types.List(types.INT)))
    variables = symbol.symbol.graph.variables
    parameters = [node for position, node in enumerate(variables) if position in positions]
    return CachedOp(symbol.symbol.graph, CompiledGraph(symbol.symbol, parameters))


def invoke(cached: CachedOp, inputs: Sequence[NDArray], outputs: Outputs) -> list[NDArray] | None:
    return invoke_with_stypes(cached, inputs, outputs)[0]


def invoke_with_stypes(
    cached: CachedOp, inputs: Sequence[NDArray], outputs: Outputs
) -> tuple[list[NDArray] | None, list[int]]:
    given = required_outputs(outputs)
    # A head that is a variable would otherwise be the caller's own array.
    results = [each.copy() if each in inputs else each for each in cached.run(inputs)]
    return delivered(results, given)


def set_hook(cached: CachedOp, hook: int, monitor_all: bool) -> None:
    """The callback frees the array's handle."""
    if not hook:
        raise BadValueError("the callback is a null pointer")

    def observe(name: str, operator: str, array: NDArray) -> None:
        names = name.encode(), operator.encode()
        threads.call_back(_Hook(hook), *names, handles.issue(array), lent=[array])

    cached.hook = observe, monitor_all
