"""Shape and dtype inference. Each result has arguments, outputs and states, and then a flag."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from mxloom_runtime.core.shape_convention import from_caller, is_np_shape, to_classic
from mxloom_runtime.core.shapes import is_complete
from mxloom_runtime.graph.symbol import inference
from mxloom_runtime.graph.symbol.graph import Node, Output
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.libmxnet import codes
from mxloom_runtime.libmxnet.symbols import SymbolBox

T = TypeVar("T")
Names = Sequence[str | None] | None
"""Without names, the values are those of the first arguments."""


def _by_node(symbol: Symbol, names: Names, values: Sequence[T | None]) -> dict[Node, T]:
    if not names:
        return symbol.by_variable(values, {})
    pairs = zip(names, values, strict=True)
    return symbol.by_variable((), {name or "": each for name, each in pairs if each is not None})


def _groups(symbol: Symbol, known: Mapping[Output, T]) -> list[list[T | None]]:
    graph = symbol.graph
    arguments, states = ([Output(n, 0) for n in ns] for ns in (graph.arguments, graph.auxiliary))
    return [list(map(known.get, group)) for group in (arguments, graph.heads, states)]


def shapes(
    symbol: SymbolBox,
    names: Names,
    offsets: Sequence[int],
    dims: Sequence[int],
    is_partial: bool = False,
    is_unsigned: bool = False,
) -> list[Any]:
    whole = symbol.symbol
    # An empty shape in the list stands for an argument that the caller skips.
    listed = [from_caller(s) if s or names else None for s in codes.shapes(offsets, dims)]
    given = _by_node(whole, names, listed)
    groups = _groups(whole, inference.infer_shapes(whole.graph, given, as_reported=is_partial))
    is_known = is_partial or all(is_complete(shape) for group in groups for shape in group)
    result: list[Any] = []
    for group in groups:
        reported = group if is_np_shape() and not is_unsigned else list(map(to_classic, group))
        result += [[-1 if s is None else len(s) for s in reported], [s or () for s in reported]]
    return [*result, is_known]


def partial_shapes(**arguments: Any) -> list[Any]:
    return shapes(**arguments, is_partial=True)


def unsigned_shapes(**arguments: Any) -> list[Any]:
    return shapes(**arguments, is_unsigned=True)


def partial_unsigned_shapes(**arguments: Any) -> list[Any]:
    return shapes(**arguments, is_partial=True, is_unsigned=True)


def dtypes(symbol: SymbolBox, names: Names, dtypes: Sequence[int]) -> list[Any]:
    *groups, _ = partial_dtypes(symbol, names, dtypes)
    return [*groups, all(-1 not in group for group in groups)]


def partial_dtypes(symbol: SymbolBox, names: Names, dtypes: Sequence[int]) -> list[Any]:
    whole = symbol.symbol
    given = _by_node(whole, names, [None if code == -1 else codes.dtype(code) for code in dtypes])
    groups = _groups(whole, inference.infer_dtypes(whole.graph, given, assume_float32=False))
    return [*(list(map(codes.dtype_code, group)) for group in groups), True]
