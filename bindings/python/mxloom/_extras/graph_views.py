"""A graph as a table of layers, or as a Graphviz drawing."""

from __future__ import annotations

import json
import math
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple

from mxloom.sym import Symbol

__all__ = ["plot_network", "print_summary"]

_WEIGHT_ENDINGS = (
    *("weight", "bias", "beta", "gamma", "parameters"),
    *("moving_mean", "moving_var", "running_mean", "running_var"),
)
_COLORS = {
    "null": "#8dd3c7",
    **dict.fromkeys(("Convolution", "Deconvolution", "FullyConnected"), "#fb8072"),
    **dict.fromkeys(("Activation", "LeakyReLU"), "#ffffb3"),
    **dict.fromkeys(("Concat", "Flatten", "Reshape"), "#fdb462"),
    "BatchNorm": "#bebada",
    "Pooling": "#80b1d3",
    "SoftmaxOutput": "#b3de69",
}
_SHOWN_SETTINGS = (
    "op_type",
    "pool_type",
    "act_type",
    "kernel",
    "stride",
    "num_filter",
    "num_hidden",
)


class _Node(NamedTuple):
    name: str
    operator: str
    settings: Mapping[str, str]
    inputs: list[tuple[int, int]]
    shapes: list[Any]
    dtypes: list[Any]

    @property
    def is_weight(self) -> bool:
        return self.operator == "null" and self.name.endswith(_WEIGHT_ENDINGS)


def _nodes(symbol: Symbol, shape: Any, dtype: Any = None) -> list[_Node]:
    if not isinstance(symbol, Symbol):
        raise TypeError(f"expected a Symbol, but got {type(symbol).__name__}")
    internals = symbol.get_internals()
    shapes = internals.infer_shape(**shape).outputs if shape else [None] * len(internals)
    dtypes = internals.infer_type(**dtype).outputs if dtype else [None] * len(internals)
    if shapes is None or dtypes is None:
        raise ValueError("the given shapes or dtypes do not determine all the others")
    document = json.loads(internals.tojson())
    nodes = [
        _Node(n["name"], n["op"], n.get("attrs", {}), [(i[0], i[1]) for i in n["inputs"]], [], [])
        for n in document["nodes"]
    ]
    for head, known_shape, known_dtype in zip(document["heads"], shapes, dtypes, strict=True):
        nodes[head[0]].shapes.append(known_shape)
        nodes[head[0]].dtypes.append(known_dtype)
    return nodes


def _sample_shape(shape: Sequence[int] | None) -> str:
    return "x".join(map(str, (shape or ())[1:]))


def _as_text(text: str) -> str:
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def print_summary(
    symbol: Symbol,
    shape: Mapping[str, Any] | None = None,
    line_length: int = 120,
    positions: Sequence[float] = (0.44, 0.64, 0.74, 1.0),
) -> None:
    """Prints each layer with a sample's shape, its trained parameters and the layers before it.

    Args:
        shape: The shapes of the inputs. Without them, nothing is counted.
        positions: Where the columns end, in characters or as shares of `line_length`.
    """
    ends = [int(end * line_length if positions[-1] <= 1 else end) for end in positions]

    def show(*fields: object) -> None:
        line = ""
        for field, end in zip(fields, ends, strict=True):
            line = (line + _as_text(str(field)))[: end - 1].ljust(end)
        print(line.rstrip())

    nodes, states = _nodes(symbol, shape), set(symbol.list_auxiliary_states())
    counted: set[int] = set()
    total = 0
    print("_" * line_length)
    show("Layer (type)", "Output Shape", "Param #", "Previous Layer")
    print("=" * line_length)
    for node in nodes:
        if node.is_weight or node.name in states:
            continue
        sources = {number: nodes[number] for number, _ in node.inputs}
        weights = {n for n, s in sources.items() if s.is_weight and s.name not in states} - counted
        count = sum(math.prod(nodes[number].shapes[0] or (0,)) for number in weights)
        counted, total = counted | weights, total + count
        first, *others = [s.name for s in sources.values() if not s.is_weight] or [""]
        show(f"{node.name}({node.operator})", _sample_shape(node.shapes[0]), count, first)
        for name in others:
            show("", "", "", name)
        print("_" * line_length)
    print(f"Total params: {total}")
    print("_" * line_length)


def plot_network(
    symbol: Symbol,
    title: str = "plot",
    save_format: str = "pdf",
    shape: Mapping[str, Any] | None = None,
    dtype: Mapping[str, Any] | None = None,
    node_attrs: Mapping[str, str] | None = None,
    hide_weights: bool = True,
) -> Any:
    """A `graphviz.Digraph`. Given the inputs' shapes or dtypes, it labels each edge too."""
    graphviz = import_module("graphviz")
    nodes = _nodes(symbol, shape, dtype)
    if repeated := [name for name, count in Counter(n.name for n in nodes).items() if count > 1]:
        message = "There are multiple variables with the same name in your graph"
        warnings.warn(f"{message}: {', '.join(repeated)}", RuntimeWarning, stacklevel=2)
    drawing = graphviz.Digraph(title, format=save_format, graph_attr={"rankdir": "BT"})
    hidden = {number for number, node in enumerate(nodes) if hide_weights and node.is_weight}
    for number, node in enumerate(nodes):
        if number in hidden:
            continue
        is_variable = node.operator == "null"
        lines = [node.name] + [node.operator] * (not is_variable)
        lines += [f"{key} {node.settings[key]}" for key in _SHOWN_SETTINGS if key in node.settings]
        # Graphviz reads backslash escapes and entities in a label.
        label = "\\n".join(_as_text(s).replace("\\", "\\\\").replace("&", "&amp;") for s in lines)
        style = {"shape": "oval" if is_variable else "box", "style": "filled"}
        style["fillcolor"] = _COLORS.get(node.operator, "#fccde5")
        drawing.node(str(number), graphviz.nohtml(label), **style | dict(node_attrs or {}))
        for source, position in node.inputs:
            if source not in hidden:
                known = nodes[source].dtypes[position]
                text = _sample_shape(nodes[source].shapes[position])
                drawing.edge(
                    str(source), str(number), text + (f"({known.__name__})" if known else "")
                )
    return drawing
