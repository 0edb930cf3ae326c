"""Finds a model's graph and weights, for `inspect`, `predict` and `export`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from mxloom_cli import terminal

Prefix = Annotated[
    Path,
    typer.Argument(help="What comes before -symbol.json; or the graph's file, or its folder."),
]
Epoch = Annotated[int | None, typer.Option(min=0, help="Which weights; by default the latest.")]
Params = Annotated[
    Path | None, typer.Option(exists=True, dir_okay=False, help="Weights under any other name.")
]


class ModelError(Exception):
    pass


@contextmanager
def reporting_errors() -> Iterator[None]:
    import mxloom as mx

    try:
        yield
    except (ModelError, mx.MXNetError, OSError) as error:
        terminal.complain(terminal.as_text(error))
        raise typer.Exit(1) from None


def graph_file(prefix: Path) -> Path:
    usual = Path(f"{prefix}-symbol.json")
    if usual.is_file() or prefix.is_file():
        return usual if usual.is_file() else prefix
    if not prefix.is_dir():
        raise ModelError(f"there is no {usual}")
    found = sorted(prefix.glob("*-symbol.json")) or sorted(prefix.glob("*.json"))
    if len(found) != 1:
        raise ModelError(f"{prefix} holds {len(found)} graphs, so name one")
    return found[0]


def weights_file(graph: Path, epoch: int | None, params: Path | None) -> Path | None:
    if params and epoch is not None:
        raise ModelError("give --epoch or --params, not both")
    if params:
        return params
    prefix = graph.stem.removesuffix("-symbol")
    if epoch is not None:
        return graph.with_name(f"{prefix}-{epoch:04d}.params")
    beside = list(graph.parent.glob("*.params"))
    numbered = {
        int(match[1]): file
        for file in beside
        if (match := re.fullmatch(rf"{re.escape(prefix)}-(\d+)", file.stem))
    }
    if numbered:
        return numbered[max(numbered)]
    # Some models are published as two files with unrelated names, alone in a folder.
    return beside[0] if len(beside) == len(list(graph.parent.glob("*.json"))) == 1 else None


def load_weights(file: Path | None) -> dict[str, Any]:
    """The weights, keyed by the names of the graph's variables."""
    import mxloom as mx

    saved = mx.nd.load(file) if file else {}
    if not isinstance(saved, dict):
        raise ModelError(f"{file}: its arrays have no names, so they are no weights")
    return {re.sub("^(arg|aux):", "", key): array for key, array in saved.items()}


def split_pairs(option: str, pairs: list[str] | None) -> dict[str, str]:
    split = [pair.partition("=") for pair in pairs or ()]
    for name, _, value in split:
        if not (name and value):
            raise typer.BadParameter(f"'{name}' needs the form NAME=VALUE", param_hint=option)
    return {name: value for name, _, value in split}


def split_shapes(pairs: list[str] | None) -> dict[str, tuple[int, ...]]:
    return {name: _shape(text) for name, text in split_pairs("--shape", pairs).items()}


def _shape(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[(\[]? *\d+( *[,x] *\d+)* *,? *[)\]]?", text):
        raise typer.BadParameter(f"'{text}' is no list of lengths", param_hint="--shape")
    return tuple(map(int, re.findall(r"\d+", text)))


def read_array(path: str) -> Any:
    import numpy as np

    try:
        # Memory-map first, so that a header that claims a huge size allocates nothing.
        array = np.lib.format.open_memmap(path, mode="r")
    except ValueError as error:
        raise ModelError(f"{path} is no .npy file of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise ModelError(f"{path} holds {array.dtype}, not real numbers")
    return np.array(array, ndmin=1)
