"""`mxloom export`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from mxloom_cli import model_files
from mxloom_cli.model_files import Epoch, ModelError, Params
from mxloom_cli.terminal import as_text

_WEIGHTS_SUFFIXES = (".params", ".safetensors", ".npz")


def export(
    model: Annotated[
        Path,
        typer.Argument(help="A graph's file, prefix or folder; or, to convert it, a weights file."),
    ],
    onnx: Annotated[bool, typer.Option("--onnx", help="Write the model as ONNX.")] = False,
    safetensors: Annotated[
        bool, typer.Option("--safetensors", help="Write the weights as safetensors.")
    ] = False,
    mxnet: Annotated[bool, typer.Option("--mxnet", help="Write the weights as .params.")] = False,
    output: Annotated[
        Path | None, typer.Option(dir_okay=False, help="By default a file in the current folder.")
    ] = None,
    shape: Annotated[
        list[str] | None, typer.Option(metavar="NAME=1,3,224,224", help="An input's example shape.")
    ] = None,
    dtype: Annotated[
        list[str] | None, typer.Option(metavar="NAME=int32", help="An input's dtype.")
    ] = None,
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="NAME=FILE.npy", help="An input's values to compare on."),
    ] = None,
    static: Annotated[bool, typer.Option("--static", help="Fix every length.")] = False,
    tolerance: Annotated[
        float | None,
        typer.Option(
            min=0, help="As a share of an output's scale. By default 1e-4; 1e-2 for float16."
        ),
    ] = None,
    epoch: Epoch = None,
    params: Params = None,
) -> None:
    """Write a model as ONNX and check it in ONNX Runtime, or convert its weights."""
    if onnx + safetensors + mxnet != 1:
        raise typer.BadParameter("give one of --onnx, --safetensors and --mxnet")
    if not onnx and (shape or dtype or inputs or static or tolerance is not None):
        raise typer.BadParameter("--shape, --dtype, --input, --static and --tolerance need --onnx")
    with model_files.reporting_errors():
        if not onnx:
            _convert(_weights_of(model, epoch, params), output, safetensors)
            return
        from mxloom_cli import onnx_export

        graph = model_files.graph_file(model)
        weights = model_files.weights_file(graph, epoch, params)
        output = output or Path(f"{graph.stem.removesuffix('-symbol')}.onnx")
        _require_distinct(output, graph, weights)
        options = onnx_export.Options(
            model_files.split_shapes(shape),
            model_files.split_pairs("--dtype", dtype),
            model_files.split_pairs("--input", inputs),
            not static,
            tolerance,
        )
        onnx_export.write(graph, weights, output, options)


def _weights_of(model: Path, epoch: int | None, params: Path | None) -> Path:
    if model.suffix in _WEIGHTS_SUFFIXES or (model.is_file() and model.suffix != ".json"):
        return model
    if not (file := model_files.weights_file(model_files.graph_file(model), epoch, params)):
        raise ModelError(f"no weights were found for {model} (see --params)")
    return file


def _require_distinct(output: Path, *sources: Path | None) -> None:
    if output.exists() and any(
        each and each.exists() and output.samefile(each) for each in sources
    ):
        raise ModelError(f"{output} is what is being exported, so choose another --output")


def _convert(source: Path, output: Path | None, to_safetensors: bool) -> None:
    import mxloom as mx

    if not output:
        output = Path(source.stem + (".safetensors" if to_safetensors else ".params"))
        # Unlike an ONNX file, it may be the only copy of some other weights.
        if output.exists():
            raise ModelError(f"{output} exists; to replace it, name it with --output")
    _require_distinct(output, source)
    arrays = mx.nd.load(source) or {}
    if not isinstance(arrays, dict):
        raise ModelError(f"{source}: its arrays have no names, so they are no weights")
    (mx.nd.save_safetensors if to_safetensors else mx.nd.save)(output, arrays)
    print(as_text(f"Wrote {output}: {len(arrays)} arrays from {source}"))
