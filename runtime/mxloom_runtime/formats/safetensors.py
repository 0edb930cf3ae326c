"""safetensors files: the length of a JSON header, the header, and the arrays' bytes."""

from __future__ import annotations

from collections.abc import Mapping
from typing import BinaryIO

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.core.limits import MAX_ARRAYS, MAX_SAFETENSORS_HEADER_BYTES, require_possible
from mxloom_runtime.formats import params
from mxloom_runtime.formats.params import Stored

HEAD_BYTES = 9
_DTYPES = {
    **{f"F{bits}": np.dtype(f"<f{bits // 8}") for bits in (16, 32, 64)},
    **{f"I{bits}": np.dtype(f"<i{bits // 8}") for bits in (8, 16, 32, 64)},
    **{f"U{bits}": np.dtype(f"<u{bits // 8}") for bits in (8, 16, 32, 64)},
    "BOOL": np.dtype(np.uint8),
    "BF16": params.BFLOAT16,
}


def is_start(head: bytes) -> bool:
    """The header's opening brace is where a `.params` file has a zero."""
    return head[4:HEAD_BYTES] == b"\0\0\0\0{"


def read(source: BinaryIO, size: int, label: str) -> tuple[list[Stored], list[str]]:
    """Takes and returns the same as `params.read`. The names are sorted."""
    import safetensors

    _require_header(source.read(HEAD_BYTES), size, label)
    source.seek(0)
    try:
        entries = dict(safetensors.deserialize(source.read()))  # type: ignore[no-untyped-call]
    except safetensors.SafetensorError as error:
        raise MXNetError(f"{label}: the safetensors file is damaged: {error}") from None
    if len(entries) > MAX_ARRAYS:
        raise MXNetError(f"{label}: a file holds at most {MAX_ARRAYS} arrays, not {len(entries)}")
    names, stored = sorted(entries), []
    for name in names:
        entry = entries[name]
        try:
            values = _array(entry["dtype"], tuple(entry["shape"]), entry["data"])
        except MXNetError as error:
            raise error.within(f"{label}: '{name}': ") from None
        stored.append(Stored("default", values.shape, values))
    return stored, names


def _require_header(head: bytes, size: int, label: str) -> None:
    """Checked first, so that a large file of another kind is not read."""
    length, most = int.from_bytes(head[:8], "little"), MAX_SAFETENSORS_HEADER_BYTES
    if head.startswith(b"version "):
        raise MXNetError(f"{label} {params.LFS_POINTER}")
    if head[8:] != b"{":
        raise MXNetError(f"{label} is no safetensors file")
    if length > most:
        raise MXNetError(f"{label}: a safetensors header has at most {most} bytes, not {length}")
    if 8 + length > size:
        raise MXNetError(f"{label}: the file is cut short, in its header of {length} bytes")


def _array(kind: str, shape: tuple[int, ...], data: bytearray) -> Array:
    if kind not in _DTYPES:
        raise MXNetError(f"an array cannot have the dtype {kind}")
    require_possible(shape)
    values = np.frombuffer(data, _DTYPES[kind]).reshape(shape)
    return np.asarray(values != 0 if kind == "BOOL" else params.supported(values))


def encoded(arrays: Mapping[str, Array]) -> bytes:
    import safetensors.numpy

    if "__metadata__" in arrays:
        raise BadValueError("safetensors reserves the name '__metadata__'")
    # The library reads an array's memory in order, whatever its strides.
    return safetensors.numpy.save({name: np.asarray(a, order="C") for name, a in arrays.items()})
