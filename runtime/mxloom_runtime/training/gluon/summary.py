"""A table of the blocks that a forward pass runs, with their shapes and sizes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import PreconditionError
from mxloom_runtime.core.nesting import flattened, mapped
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.containers import Container
from mxloom_runtime.training.gluon.hybrid import HybridBlock
from mxloom_runtime.training.gluon.parameter import Parameter

_ROW = "{:>20}  {:>42} {:>15}"
_WIDTH = 80


def summarize(network: Block, args: Sequence[Any]) -> str:
    blocks = list({id(block): block for _, block in network.descendants()}.values())
    for block in blocks:
        if isinstance(block, HybridBlock) and block.hides_children:
            raise PreconditionError(f"'{block.name}' is hybridized; ask for a summary before that")
    rows = [_ROW.format("Input", _shapes(args), 0)]
    used: list[Parameter] = []

    def add_row(block: Block, _: Any, output: Any) -> None:
        values = mapped(output, Symbol, lambda each: each.value)
        if flattened(values, NDArray):  # Otherwise this pass only infers shapes.
            own = block.params.values()
            used.extend(own)
            label = f"{type(block).__name__}-{len(rows)}"
            rows.append(_ROW.format(label, _shapes(values), _size(own)))

    with ExitStack() as handles:
        for block in blocks:
            if not isinstance(block, Container):
                handles.callback(block.register_forward_hook(add_row).detach)
        network.invoke(args)
    total, unique = _size(used), _size(list(set(used)))
    trainable = _size([each for each in used if each.grad_req != "null"])
    lines = [
        "-" * _WIDTH,
        _ROW.format("Layer (type)", "Output Shape", "Param #"),
        "=" * _WIDTH,
        *rows,
        "=" * _WIDTH,
        "Parameters in forward computation graph, duplicate included",
        f"   Total params: {total}",
        f"   Trainable params: {trainable}",
        f"   Non-trainable params: {total - trainable}",
        f"Shared params in forward computation graph: {total - unique}",
        f"Unique parameters in model: {unique}",
        "-" * _WIDTH,
    ]
    return "\n".join(lines)


def _size(parameters: Sequence[Parameter]) -> int:
    return sum(math.prod(each.known_shape or ()) for each in parameters if each.has_value)


def _shapes(value: Any, is_nested: bool = False) -> str:
    if not isinstance(value, list | tuple):
        return str(value.shape if isinstance(value, NDArray) else value)
    text = ", ".join(_shapes(each, is_nested=True) for each in value)
    return f"[{text}]" if is_nested else text
