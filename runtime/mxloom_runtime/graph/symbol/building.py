"""Makes nodes."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.abi import caller
from mxloom_runtime.abi.wire import ELEMENT_TYPES
from mxloom_runtime.core import scope
from mxloom_runtime.core.errors import BadTypeError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.formats import json_text
from mxloom_runtime.formats.saving import open_saved
from mxloom_runtime.graph.symbol import json_reader, naming
from mxloom_runtime.graph.symbol.graph import Initializer, Node, Output
from mxloom_runtime.graph.symbol.inference import STORAGE_TYPES
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.operators import table
from mxloom_runtime.operators.signs import ARITHMETIC
from mxloom_runtime.operators.table import Operation

_CHUNK = 1 << 20
_INNER = re.compile(r"^_(contrib|linalg|sparse|np|random(?=.*(_like|_pdf)))_")
"""Namespace prefixes that MXNet leaves out of a node's default name."""


def var(
    name: str,
    attr: Mapping[str, str] | None = None,
    shape: Shape | None = None,
    lr_mult: float | None = None,
    wd_mult: float | None = None,
    dtype: str | None = None,
    initializer: Initializer | None = None,
    stype: str | None = None,
) -> Symbol:
    stated = {
        "__shape__": shape,
        "__lr_mult__": lr_mult,
        "__wd_mult__": wd_mult,
        "__dtype__": dtype and ELEMENT_TYPES.index(np.dtype(dtype)),
        "__init__": initializer and initializer.dumps(),
        "__storage_type__": stype and STORAGE_TYPES.index(stype),
    }
    attributes = naming.attributes_in_scope(attr)
    attributes |= {key: str(value) for key, value in stated.items() if value is not None}
    return Symbol(Node(name, None, (), attributes, caller.current.origin, initializer).outputs())


def group(symbols: Sequence[Symbol]) -> Symbol:
    if not symbols:
        raise BadTypeError("a group needs at least one symbol")
    return Symbol([head for symbol in symbols for head in symbol.heads])


def node(
    operation: Operation,
    inputs: Sequence[Symbol | None],
    name: str | None,
    attr: Mapping[str, str] | None = None,
    hint: str | None = None,
) -> Symbol:
    """Each missing input becomes a variable."""
    given = [symbol and symbol.sole_output() for symbol in inputs]
    name = naming.name_in_scope(name, (hint or operation.name).lower())
    attributes, origin = naming.attributes_in_scope(attr), caller.current.origin
    sources = [
        source
        or Output(Node(f"{name}_{operation.inputs[i].name}", None, (), {**attributes}, origin), 0)
        for i, source in enumerate(given)
    ]
    result = Node(name, operation, sources, attributes, origin)
    result.initialize_inputs()
    if run := scope.current().eager_run:
        run.compute(result)
    return (type(inputs[0]) if inputs and inputs[0] else Symbol)(result.outputs())


def call_operator(name: str, arguments: Mapping[str, Any]) -> Symbol:
    operation = table.operation(name, arguments)
    inputs = table.operands(name, operation, arguments)
    return node(operation, inputs, arguments["name"], arguments["attr"], _INNER.sub("", name))


def apply(operator: str, *inputs: Symbol, name: str | None = None, **settings: Any) -> Symbol:
    return node(table.operation(operator, settings), inputs, name, hint=operator)


def combine(operation: str, lhs: Symbol | float, rhs: Symbol | float) -> Symbol:
    spellings = ARITHMETIC[operation]
    if isinstance(lhs, Symbol) and isinstance(rhs, Symbol):
        return apply(spellings.same_shape, lhs, rhs)
    if isinstance(lhs, Symbol):
        return _with_scalar(spellings.scalar, lhs, rhs)
    if isinstance(rhs, Symbol):
        return _with_scalar(spellings.reflected_scalar, rhs, lhs)
    raise BadTypeError(f"one operand of {operation} must be a symbol")


def _with_scalar(operator: str, symbol: Symbol, scalar: Any) -> Symbol:
    # Except for comparisons, MXNet names such nodes after an older alias: _plusscalar0.
    compares = operator.startswith(("_equal", "_not_equal", "_greater", "_lesser"))
    hint = operator if compares else "_" + operator.replace("_", "")
    return node(table.operation(operator, {"scalar": scalar}), [symbol], None, hint=hint)


def maximum(left: Symbol | float, right: Symbol | float) -> Symbol:
    return combine("maximum", left, right)


def minimum(left: Symbol | float, right: Symbol | float) -> Symbol:
    return combine("minimum", left, right)


def power(base: Symbol | float, exp: Symbol | float) -> Symbol:
    return combine("power", base, exp)


def zeros(shape: Shape, dtype: str, name: str | None) -> Symbol:
    return apply("_zeros", name=name, shape=shape, dtype=dtype)


def ones(shape: Shape, dtype: str, name: str | None) -> Symbol:
    return apply("_ones", name=name, shape=shape, dtype=dtype)


def load(fname: str) -> Symbol:
    text = bytearray()
    with open_saved(fname) as file:
        json_text.require_size(os.fstat(file.fileno()).st_size, fname)
        # A pipe or a device has no size, and may have no end.
        while chunk := file.read(_CHUNK):
            text += chunk
            json_text.require_size(len(text), fname)
    return Symbol(json_reader.read(bytes(text), fname))


def load_json(json_str: str) -> Symbol:
    return Symbol(json_reader.read(json_str.encode(), "the JSON text"))


def load_frombuffer(buf: bytes) -> Symbol:
    return Symbol(json_reader.read(buf, "the buffer"))
