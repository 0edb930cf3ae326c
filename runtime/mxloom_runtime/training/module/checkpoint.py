"""A graph and its values as MXNet's pair of files."""

from __future__ import annotations

import filecmp
from collections.abc import Mapping
from pathlib import Path

from mxloom_runtime.array import files
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.formats import saving
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.optimizer import states_file

Values = dict[str, NDArray]
Given = Mapping[str, NDArray] | None


def file_name(prefix: str, epoch: int, suffix: str) -> str:
    return f"{prefix}-{epoch:04d}.{suffix}"


def save_values(fname: str, arg_params: Given, aux_params: Given) -> None:
    groups = (("arg", arg_params or {}), ("aux", aux_params or {}))
    files.save(fname, {f"{tag}:{name}": a for tag, group in groups for name, a in group.items()})


def load_values(fname: str, skip_other_tags: bool) -> tuple[Values, Values]:
    return by_tag(files.load_named(fname), fname, skip_other_tags)


def by_tag(named: Values, label: str, skip_other_tags: bool) -> tuple[Values, Values]:
    groups: dict[str, Values] = {"arg": {}, "aux": {}}
    for key, array in named.items():
        tag, colon, name = key.partition(":")
        if colon and tag in groups:
            groups[tag][name] = array
        elif not (colon and skip_other_tags):
            raise BadValueError(f"{label}: the key '{key}' begins with neither 'arg:' nor 'aux:'")
    return groups["arg"], groups["aux"]


def save_checkpoint(
    prefix: str, epoch: int, symbol: Symbol | None, arg_params: Given, aux_params: Given
) -> None:
    with saving.together():
        if symbol:
            symbol.save(f"{prefix}-symbol.json")
        save_values(file_name(prefix, epoch, "params"), arg_params, aux_params)
        remove_stale_states(prefix, epoch)


def remove_stale_states(prefix: str, epoch: int) -> None:
    """Deletes the optimizer states of the parameters that this save replaces (FMT-15)."""
    states, values = (file_name(prefix, epoch, suffix) for suffix in ("states", "params"))
    if saving.temporary_file(states) or not (new := saving.temporary_file(values)):
        return
    if not (Path(states).is_file() and Path(values).is_file()):
        return
    if not (states_file.awaits_parameters(states, values) or filecmp.cmp(values, new, False)):
        saving.remove(states)


def load_params(prefix: str, epoch: int) -> tuple[Values, Values]:
    return load_values(file_name(prefix, epoch, "params"), skip_other_tags=True)


def load_checkpoint(prefix: str, epoch: int) -> tuple[Symbol, Values, Values]:
    return building.load(f"{prefix}-symbol.json"), *load_params(prefix, epoch)
