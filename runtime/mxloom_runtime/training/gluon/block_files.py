"""The keys of a block's parameters in files, and the description that `Block.save` adds."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

from mxloom_runtime.array import files
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.formats import saving
from mxloom_runtime.training.gluon.parameter import Parameter
from mxloom_runtime.training.gluon.parameter_dict import load_into

if TYPE_CHECKING:
    from mxloom_runtime.training.gluon.block import Block


def _unregistered_by_path(network: Block) -> dict[str, Parameter]:
    """MXNet leaves these out of its files, and so loses their values."""
    blocks = list(network.descendants())
    registered = {each for _, block in blocks for each in block.registered_parameters.values()}
    return {
        path + each.name.removeprefix(block.params.prefix): each
        for path, block in blocks
        for each in block.params.values()
        if each not in registered
    }


def save_parameters(network: Block, filename: str, deduplicate: bool) -> None:
    paths = network.parameters_by_path("") | _unregistered_by_path(network)
    if deduplicate:
        paths = {path: each for each, path in {p: key for key, p in paths.items()}.items()}
    files.save(filename, {path: each.mean() for path, each in paths.items()})


def load_parameters(network: Block, filename: str, **options: Any) -> None:
    _load(network, files.load_named(filename), filename, **options)


def _load(network: Block, saved: Mapping[str, NDArray], filename: str, **options: Any) -> None:
    paths = network.parameters_by_path("")
    # Release 0.1.0 wrote a SymbolBlock's parameters under their whole names.
    optional = _unregistered_by_path(network) | {
        path + name: parameter
        for path, block in network.descendants()
        for name, parameter in block.registered_parameters.items()
    }
    paths |= {key: each for key, each in optional.items() if key in saved and key not in paths}
    if any("." in key for key in saved) or saved.keys() == paths.keys():
        load_into(paths, saved, filename, **options)
        return
    # An exported file has full names; others have lost the block's prefix.
    exported = all(key.startswith(("arg:", "aux:")) for key in saved)
    prefix = "" if exported else network.prefix
    network.collect_params().load_values(saved, filename, prefix, **options)


def _label(block: Block, numbers: Iterator[int]) -> str:
    return f"{type(block).__name__.lower()}{next(numbers)}"


def save_model(network: Block, prefix: str) -> None:
    numbers = itertools.count()

    def described(block: Block) -> dict[str, Any]:
        label, children = _label(block, numbers), block.registered_children
        entry = {"orig_name": block.name, **block.graph_description()}
        entry["children"] = {child.name: key for key, child in children.items()}
        for child in children.values():
            entry |= described(child)
        return {label: entry}

    with saving.together():
        with saving.replacing(f"{prefix}-model.json") as file:
            file.write(json.dumps(described(network)).encode())
        save_parameters(network, f"{prefix}-model.params", deduplicate=False)


def load_model(network: Block, prefix: str) -> None:
    """The saved blocks' keys may differ from these blocks', so blocks are matched by position."""
    filename, numbers = f"{prefix}-model.json", itertools.count()
    paths: dict[str, str] = {}
    hybridized: list[Block] = []

    def match(block: Block, entry: Mapping[str, Any], saved_path: str, path: str) -> None:
        paths[saved_path] = path
        if entry.get("hybridized"):
            hybridized.append(block)
        keys = list(entry["children"].values())
        for position, (key, child) in enumerate(block.registered_children.items()):
            # The file lists children by name, so those that share one have a single entry.
            saved_key = keys[position] if len(keys) == len(block.registered_children) else key
            match(
                child, entry[_label(child, numbers)], f"{saved_path}{saved_key}.", f"{path}{key}."
            )

    with saving.open_saved(filename) as file:
        try:
            match(network, json.load(file)[_label(network, numbers)], "", "")
        except KeyError as error:
            raise BadValueError(f"{filename} describes another network: it lacks {error}") from None
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            raise BadValueError(f"{filename} is no description of a network: {error}") from None

    def renamed(key: str) -> str:
        owner = max((path for path in paths if key.startswith(path)), key=len)
        return paths[owner] + key.removeprefix(owner)

    saved = files.load_named(values := f"{prefix}-model.params")
    _load(network, {renamed(key): value for key, value in saved.items()}, values)
    for block in hybridized:
        block.hybridize(True)
