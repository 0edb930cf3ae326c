"""`mxloom inspect`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mxloom_cli import model_files
from mxloom_cli.model_files import Epoch, Params, Prefix
from mxloom_cli.terminal import as_text

if TYPE_CHECKING:
    from mxloom_cli.model_outline import Node, Outline, Shape


def inspect(
    prefix: Prefix,
    shape: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=SHAPE", help="An input's shape, as in data=1,3,224,224."),
    ] = None,
    epoch: Epoch = None,
    params: Params = None,
    dot: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write the graph there, for Graphviz.")
    ] = None,
) -> None:
    """Show a model's inputs, outputs, layers and parameters, and any operators that are missing."""
    import mxloom as mx
    from mxloom_cli import model_outline

    given = model_files.split_shapes(shape)
    with model_files.reporting_errors():
        graph = model_files.graph_file(prefix)
        file = model_files.weights_file(graph, epoch, params)
        weights = {name: array.shape for name, array in model_files.load_weights(file).items()}
        refusal = None
        try:
            symbol = mx.sym.load(graph)
        except mx.MXNetError as error:
            refusal = error
            try:
                outline = model_outline.of_json(graph.read_bytes(), weights)
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
                raise error from None
        else:
            outline = model_outline.of_symbol(symbol, weights, given)
        _show(outline, graph, file)
        if dot:
            dot.write_text(model_outline.as_dot(outline), encoding="utf-8")
        if refusal:
            raise refusal
        print("Missing operators: none")


def _is_known(shape: Shape) -> bool:
    return bool(shape) and all(shape)


def _count(weights: list[Node]) -> str:
    sizes = [node.size for node in weights]
    return "?" if None in sizes else f"{sum(filter(None, sizes)):,}"


def _show(outline: Outline, graph: Path, weights: Path | None) -> None:
    from mxloom_cli.model_outline import written

    rows = [("Layer", "Operator", "Output", "Parameters")]
    for node in outline.layers:
        own = [source for source in node.sources if source.is_weight]
        rows.append((node.name, node.operator or "", written(node.shapes), _count(own) * bool(own)))
    # Padded by hand, since a graph may have thousands of rows, and no name may be cut.
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *texts, count in rows:
        print("  ".join([*map(str.ljust, texts, widths), count.rjust(widths[-1])]).rstrip())
    print(f"\nGraph: {as_text(graph)}\nWeights: {as_text(weights or 'none found')}")
    for node in outline.inputs:
        print(f"Input: {node.name} {written(node.shapes)}")
    for node, position in outline.outputs:
        print(f"Output: {node.name} {written(node.shapes[position : position + 1])}")
    print(f"Layers: {len(outline.layers):,}")
    print(f"Parameters: {_count([node for node in outline.nodes if node.is_weight])}")
    if not all(node.shapes and all(map(_is_known, node.shapes)) for node, _ in outline.outputs):
        print("To see the shapes marked ?, give the inputs' with --shape NAME=1,3,224,224.")
