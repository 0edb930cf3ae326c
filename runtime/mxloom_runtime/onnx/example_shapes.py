"""Finds shapes that a graph accepts, for inputs whose shapes are not given."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import UNKNOWN, Shape, is_complete
from mxloom_runtime.graph.symbol.graph import Graph, Output
from mxloom_runtime.onnx.axes import NamedShapes, inferred
from mxloom_runtime.operators.table import Operation

_USUAL_SIDES = (224, 256, 299, 112, 32, 28, 96, 128, 64, 48, 24, 12, 512, 416, 300, 640)
_LENGTHS = range(2, 1025)
_SIDES = tuple(dict.fromkeys((*_USUAL_SIDES, *_LENGTHS)))
_USUAL_STEPS = 13
"""A prime, so that it is not also the width of some layer."""
_USUAL_COUNT = 3 * len(_USUAL_SIDES)
_LAYERS = ("Convolution", "Convolution_v1", "Deconvolution", "FullyConnected", "Embedding", "RNN")
_MOST_NODE_VISITS = 400_000
"""Bounds the search, to a few seconds."""


def completed(
    graph: Graph, weights: NamedShapes, given: NamedShapes, names: Sequence[str]
) -> dict[str, Shape]:
    """The first usual shapes that fit the weights. Inputs that follow from others are inferred."""
    missing = [name for name in names if name not in given]
    budget = max(_MOST_NODE_VISITS // len(graph.nodes), 50)
    known = {**weights, **given}
    for guess in itertools.islice(_guesses(graph, known, missing), budget):
        try:
            shapes = inferred(graph, {**known, **guess})
        except (MXNetError, MemoryError):
            continue
        found = {node.name: shapes.get(Output(node, 0)) for node in graph.variables}
        complete = {name: shape for name in names if is_complete(shape := found[name])}
        if len(complete) == len(names) and all(is_complete(shapes.get(h)) for h in graph.heads):
            return complete
    raise MXNetError(f"no usual shape fits {', '.join(missing)}, so give the inputs' shapes")


def _guesses(graph: Graph, known: NamedShapes, names: Sequence[str]) -> Iterator[dict[str, Shape]]:
    partial = inferred(graph, known)
    declared = {node.name: partial.get(Output(node, 0)) for node in graph.variables}
    if len(names) == 1 and len(shape := declared[names[0]] or ()) == 4:
        # A graph may record the batch size that it was trained with.
        yield {names[0]: (1, *shape[1:])}
    yield {}
    first, *others = names
    for shape in _candidates(graph, partial, declared[first]):
        yield {first: shape}
        # Token types have the tokens' shape, lengths have one number for each sample, and
        # a detector's `im_info` has three.
        choices = (shape, shape[:1], (shape[0], 3))
        for rest in itertools.product(choices, repeat=len(others)) if 0 < len(others) < 4 else ():
            yield {first: shape, **dict(zip(others, rest, strict=True))}


def _candidates(
    graph: Graph, shapes: Mapping[Output, Shape], declared: Shape | None
) -> Iterator[Shape]:
    """The first layer need not read the input: it may embed positions. So a few take turns."""
    sources = [_completions(declared)] if declared else []
    layers = [(o, shapes.get(n.inputs[1])) for n, o in graph.steps if o.name in _LAYERS]
    sources += [_inputs_of(operation, weight) for operation, weight in layers[:3] if weight]
    if not sources:
        yield from ((1, 3, 224, 224), (1, 224, 224, 3), (1, _USUAL_STEPS))
    # The first layer gets its usual shapes first, unless it is an embedding, which fits any.
    is_embedding = bool(layers) and layers[0][0].name == "Embedding"
    for count in (*[1] * is_embedding, _USUAL_COUNT, None):
        for source in sources:
            yield from itertools.islice(source, count)


def _completions(declared: Shape) -> Iterator[Shape]:
    for length in _SIDES:
        rest = [length if size == UNKNOWN else size for size in declared[1:]]
        yield (1 if declared[0] == UNKNOWN else declared[0], *rest)


def _inputs_of(operation: Operation, weight: Shape) -> Iterator[Shape]:
    settings = operation.kernel.settings
    if operation.name == "FullyConnected":
        flat, sequence = (1, weight[1]), (1, _USUAL_STEPS, weight[1])
        yield from (flat, sequence) if settings["flatten"] else (sequence, flat)
        # A cell that is unrolled fixes the number of steps.
        yield from ((1, steps, weight[1]) for steps in _LENGTHS)
    elif operation.name == "Embedding":
        for steps in (_USUAL_STEPS, *_LENGTHS):
            yield from ((1, steps), (steps, 1))
    elif operation.name == "RNN":
        yield from ((_USUAL_STEPS, 1, features) for features in range(1, 4097))
    else:
        is_transposed = operation.name == "Deconvolution"
        channels = weight[0] if is_transposed else weight[1] * settings["num_group"]
        for side in _SIDES:
            sides = (side,) * (len(weight) - 2)
            yield from ((1, channels, *sides), (1, *sides, channels), (side, 1, channels))
