"""`mxloom predict`."""

from __future__ import annotations

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any

import typer

from mxloom_cli import model_files
from mxloom_cli.model_files import Epoch, ModelError, Params, Prefix
from mxloom_cli.terminal import as_text


def predict(
    prefix: Prefix,
    inputs: Annotated[
        list[str], typer.Option("--input", metavar="NAME=FILE.npy", help="An input's values.")
    ],
    output: Annotated[
        Path, typer.Option(dir_okay=False, help="Where to write the outputs, by name.")
    ] = Path("outputs.npz"),
    output_layer: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Write this layer's output instead.")
    ] = None,
    epoch: Epoch = None,
    params: Params = None,
) -> None:
    """Run a model on arrays from NumPy's files, and write its outputs."""
    import mxloom as mx

    files = model_files.split_pairs("--input", inputs)
    with model_files.reporting_errors():
        graph = model_files.graph_file(prefix)
        symbol = whole = mx.sym.load(graph)
        file = model_files.weights_file(graph, epoch, params)
        weights = model_files.load_weights(file)
        for unknown in sorted(files.keys() - set(whole.list_arguments())):
            known = ", ".join([name for name in whole.list_arguments() if name not in weights][:8])
            raise ModelError(f"the model has no input '{unknown}'; it has {known}")
        if output_layer:
            symbol = mx.sym.group([_layer(whole, name) for name in output_layer])
        values = {**weights, **{name: model_files.read_array(path) for name, path in files.items()}}
        _require_values(symbol, values, file)
        used = {name: values[name] for name in symbol.list_inputs() if name in values}
        executor = symbol.simple_bind(
            mx.cpu(),
            grad_req="null",
            type_dict={name: used[name].dtype for name in used if name not in files},
            **{name: value.shape for name, value in used.items()},
        )
        arrays = [*executor.arg_arrays, *executor.aux_arrays]
        names = [*symbol.list_arguments(), *symbol.list_auxiliary_states()]
        for name, array in zip(names, arrays, strict=True):
            if name in used:
                array[:] = used[name]
        results: dict[str, Any] = {}
        for name, array in zip(symbol.list_outputs(), executor.forward(), strict=True):
            results[f"{name}_{len(results)}" if name in results else name] = array.asnumpy()
        _write(output, results)
    for name, result in results.items():
        shape = "x".join(map(str, result.shape))
        print(as_text(f"{output}: {name} {shape} {result.dtype}"))


def _layer(symbol: Any, name: str) -> Any:
    """Finds a layer by output name or node name. If several match, the last one wins."""
    internals = symbol.get_internals()
    outputs = internals.list_outputs()
    for wanted in (f"{name}_output", name, f"{name}_output0"):
        if wanted in outputs:
            return internals[len(outputs) - 1 - outputs[::-1].index(wanted)]
    near = get_close_matches(name, [output.removesuffix("_output") for output in outputs], 3)
    hint = f"did you mean {' or '.join(near)}?" if near else "`mxloom inspect` lists them"
    raise ModelError(f"the model has no layer '{name}'; {hint}")


def _require_values(symbol: Any, values: Mapping[str, Any], file: Path | None) -> None:
    # A loss needs its label only in training, so zeros will do.
    missing = [n for n in symbol.list_inputs() if n not in values and not n.endswith("label")]
    if missing:
        listed = ", ".join(missing[:5]) + (f" and {len(missing) - 5} more" * (len(missing) > 5))
        cause = f"{file} does not have them" if file else "no weights were found (see --params)"
        raise ModelError(f"nothing gives {listed}: no --input names them, and {cause}")


def _write(output: Path, results: Mapping[str, Any]) -> None:
    import numpy as np

    unfinished = output.with_name(f".{output.name}.part")
    try:
        with unfinished.open("wb") as file:
            np.savez(file, **results)
        unfinished.replace(output)
    except OSError as error:
        raise ModelError(f"cannot write {output}: {error.strerror}") from None
    finally:
        unfinished.unlink(missing_ok=True)
