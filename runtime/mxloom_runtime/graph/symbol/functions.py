"""Functions that MXNet offers on symbols beside its operators, in terms of those."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.operators.describing import by_argument
from mxloom_runtime.operators.tensor.joining import split_settings


def split_symbol(
    ary: Symbol, indices_or_sections: int | Sequence[int], axis: int, squeeze_axis: bool
) -> Symbol:
    cuts = split_settings(indices_or_sections)
    return building.apply("_split_v2", ary, axis=axis, squeeze_axis=squeeze_axis, **cuts)


def arange_symbol(name: str | None, **settings: Any) -> Symbol:
    return building.apply("_arange", name=name, **settings)


def full_symbol(shape: Shape, val: float, dtype: str, name: str | None) -> Symbol:
    return building.apply("_full", name=name, shape=shape, value=val, dtype=dtype)


def operator_node(operator: str, inputs: Sequence[Symbol], settings: Mapping[str, Any]) -> Symbol:
    return building.call_operator(operator, by_argument(operator, inputs, settings))
