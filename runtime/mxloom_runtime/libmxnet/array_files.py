"""Arrays to and from `.params` files, and single records of that format."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import cast

from mxloom_runtime.array import files
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.formats import params
from mxloom_runtime.formats.saving import replacing

Loaded = tuple[list[NDArray], list[str]]


def save(path: str, arrays: Sequence[NDArray], names: Sequence[str | None] | None) -> None:
    if names and None in names:
        raise BadValueError("one of the names is a null pointer")
    with replacing(path) as file:
        files.write(file, arrays, cast(Sequence[str], names or ()))


def _with_names(loaded: files.Collection) -> Loaded:
    return (list(loaded.values()), list(loaded)) if isinstance(loaded, dict) else (loaded, [])


def load(path: str) -> Loaded:
    return _with_names(files.load(path))


def load_bytes(data: bytes) -> Loaded:
    return _with_names(files.load_frombuffer(data))


def to_record(array: NDArray) -> bytes:
    files.write(file := io.BytesIO(), [array])
    return params.sole_record(file.getvalue())


def from_record(data: bytes) -> NDArray:
    return load_bytes(params.file_of_record(data))[0][0]
