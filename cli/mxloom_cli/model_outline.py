"""A graph's inputs, layers and outputs, with whatever is known of their shapes."""

from __future__ import annotations

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from mxloom_cli.terminal import as_text

Shape = tuple[int, ...]
_WEIGHT_ENDINGS = ("weight", "bias", "gamma", "beta", "alpha", "mean", "var", "parameters")


@dataclass(eq=False)
class Node:
    name: str
    operator: str | None
    sources: list[Node]
    is_weight: bool
    shapes: list[Shape] = field(default_factory=list)
    """One for each output. A 0 is an unknown length."""

    @property
    def size(self) -> int | None:
        return math.prod(self.shapes[0]) or None if self.shapes and self.shapes[0] else None


@dataclass(frozen=True)
class Outline:
    nodes: list[Node]
    outputs: list[tuple[Node, int]]

    @property
    def inputs(self) -> list[Node]:
        return [node for node in self.nodes if not node.operator and not node.is_weight]

    @property
    def layers(self) -> list[Node]:
        return [node for node in self.nodes if node.operator]


def of_json(text: str | bytes, weights: Mapping[str, Shape]) -> Outline:
    """Works for unknown operators too. With no weights file, weights are recognized by name."""
    document = json.loads(text)
    nodes: list[Node] = []
    for entry in document["nodes"]:
        name, operator = entry["name"], None if entry["op"] == "null" else entry["op"]
        is_weight = name in weights if weights else name.endswith(_WEIGHT_ENDINGS)
        sources = [nodes[source[0]] for source in entry.get("inputs", ())]
        nodes.append(
            Node(as_text(name), operator and as_text(operator), sources, is_weight and not operator)
        )
        if nodes[-1].is_weight and weights:
            nodes[-1].shapes = [weights[name]]
    return Outline(nodes, [(nodes[head[0]], head[1]) for head in document["heads"]])


def of_symbol(symbol: Any, weights: Mapping[str, Shape], given: Mapping[str, Shape]) -> Outline:
    outline, internals = of_json(symbol.tojson(), weights), symbol.get_internals()
    known = {name: weights[name] for name in symbol.list_inputs() if name in weights}
    _, shapes, _ = internals.infer_shape_partial(**{**known, **given})
    for node in outline.nodes:
        node.shapes = []
    # Names may repeat, so a value is found by its node's position.
    for head, shape in zip(json.loads(internals.tojson())["heads"], shapes, strict=True):
        outline.nodes[head[0]].shapes.append(shape)
    return outline


def written(shapes: list[Shape]) -> str:
    texts = ["x".join(str(length or "?") for length in shape) or "?" for shape in shapes or [()]]
    return f"{len(texts)} of {texts[0]}" if len(texts) > len(set(texts)) == 1 else ", ".join(texts)


def as_dot(outline: Outline) -> str:
    def quoted(*lines: str) -> str:
        # Graphviz reads HTML's entities in any label.
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})
        escaped = (line.translate(escapes) for line in lines)
        return '"' + "\\n".join(escaped) + '"'

    numbers = {node: number for number, node in enumerate(outline.nodes) if not node.is_weight}
    lines = ["digraph model {", "  node [shape=box];"]
    for node, number in numbers.items():
        label = quoted(node.name, *filter(None, [node.operator]), written(node.shapes))
        lines.append(f"  n{number} [label={label}{'' if node.operator else ', shape=oval'}];")
        lines += [f"  n{numbers[s]} -> n{number};" for s in node.sources if s in numbers]
    return "\n".join([*lines, "}", ""])
