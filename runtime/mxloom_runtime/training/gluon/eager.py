"""Runs a hybrid block that is written for symbols eagerly, on symbols that carry arrays."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.nesting import flattened, mapped
from mxloom_runtime.core.shapes import Shape, is_complete
from mxloom_runtime.graph.symbol.eager import EagerRun, from_array
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.gluon.parameter import Parameter


def forward(
    build: Callable[[Any], Any], args: Sequence[Any], parameters: Mapping[str, Parameter]
) -> Any:
    context = flattened(args, NDArray)[0].context

    def lookup(name: str, shape: Shape | None) -> NDArray | None:
        if name not in parameters:
            return None
        parameter = parameters[name]
        if not parameter.has_value:
            parameter.list_ctx()  # Raises if it was never initialized.
            if not is_complete(shape):
                return None
            parameter.learn_shape(shape)
            parameter.finish_deferred_init()
        return parameter.data(context)

    run = EagerRun(lookup)
    with run.entered():
        return mapped(build(mapped(args, NDArray, run.variable)), Symbol, run.arrays)


def have_values(args: Sequence[Any]) -> bool:
    return all(symbol.value is not None for symbol in flattened(args, Symbol))


def call_on_values(block: Callable[[Any], Any], args: Sequence[Any]) -> Any:
    """Calls a hybridized child of an eager block with arrays, so that it uses its cached graph."""
    return mapped(block(mapped(args, Symbol, lambda each: each.value)), NDArray, from_array)
