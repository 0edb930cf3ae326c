"""Arrays to and from `.params` files, and the other formats of weights."""

from __future__ import annotations

import io
import os
from collections.abc import Mapping, Sequence
from typing import BinaryIO

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.sparse import CSRNDArray, RowSparseNDArray
from mxloom_runtime.backends.cuda.discovery import num_gpus
from mxloom_runtime.core.arrays import Csr, Rows
from mxloom_runtime.core.context import HOST, gpu
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.core.memory import on_host
from mxloom_runtime.core.shape_convention import is_np_shape
from mxloom_runtime.formats import npz, params, safetensors
from mxloom_runtime.formats.params import Stored
from mxloom_runtime.formats.saving import open_saved, replacing
from mxloom_runtime.operators.sparse.patterns import canonical

Collection = list[NDArray] | dict[str, NDArray]
_CPU, _GPU = 1, 2


def _stored(array: NDArray) -> Stored:
    value = array.value()
    if isinstance(value, Rows):
        values, indices = value.values, [value.indices]
    elif isinstance(value, Csr):
        values, indices = value.values, [value.indptr, value.indices]
    else:
        values, indices = value, []
    device = (_GPU if array.context.is_gpu else _CPU, array.context.device_id)
    return Stored(array.stype, array.shape, on_host(values), tuple(indices), *device)


def _revived(stored: Stored, to_gpus: bool) -> NDArray:
    returns = to_gpus and stored.device_type == _GPU and 0 <= stored.device_id < num_gpus()
    context = gpu(stored.device_id) if returns else HOST
    if stored.stype == "row_sparse":
        return RowSparseNDArray(Rows(stored.indices[0], stored.values, stored.shape), context)
    if stored.stype == "csr":
        indptr, indices = stored.indices
        return CSRNDArray(canonical(Csr(indices, indptr, stored.values, stored.shape)), context)
    return NDArray(stored.values, context)


def write(file: BinaryIO, arrays: Sequence[NDArray], names: Sequence[str] = ()) -> None:
    params.write(file, list(map(_stored, arrays)), names, is_np_shape())


def read(file: BinaryIO, size: int, label: str, to_gpus: bool = False) -> Collection:
    start = file.tell()
    head = b"" if start else file.read(safetensors.HEAD_BYTES)
    file.seek(start)
    if head[:4] in npz.SIGNATURES:
        stored, names = npz.read(file, size, label)
    else:
        reader = safetensors.read if safetensors.is_start(head) else params.read
        stored, names = reader(file, size, label)
    arrays = [_revived(each, to_gpus) for each in stored]
    return dict(zip(names, arrays, strict=True)) if names else arrays


def read_record(file: BinaryIO, size: int, label: str) -> NDArray:
    return _revived(params.read_record(file, size, label), to_gpus=False)


def save(fname: str, data: NDArray | Sequence[NDArray] | Mapping[str, NDArray]) -> None:
    with replacing(fname) as file:
        if isinstance(data, Mapping):
            write(file, list(data.values()), list(data))
        else:
            write(file, [data] if isinstance(data, NDArray) else data)


def load(fname: str, to_gpus: bool = True) -> Collection:
    with open_saved(fname) as file:
        return read(file, os.fstat(file.fileno()).st_size, fname, to_gpus)


def load_frombuffer(buf: bytes) -> Collection:
    return read(io.BytesIO(buf), len(buf), "the buffer", to_gpus=True)


def save_safetensors(fname: str, data: Mapping[str, NDArray]) -> None:
    contents = safetensors.encoded({name: on_host(array.dense()) for name, array in data.items()})
    with replacing(fname) as file:
        file.write(contents)


def load_safetensors(fname: str) -> dict[str, NDArray]:
    with open_saved(fname) as file:
        stored, names = safetensors.read(file, os.fstat(file.fileno()).st_size, fname)
    return {name: _revived(each, False) for name, each in zip(names, stored, strict=True)}


def load_named(fname: str) -> dict[str, NDArray]:
    return require_names(load(fname, to_gpus=False), fname)


def require_names(loaded: Collection, label: str) -> dict[str, NDArray]:
    if isinstance(loaded, list) and loaded:
        raise BadValueError(f"{label}: its arrays have no names, so they are no parameters")
    return loaded if isinstance(loaded, dict) else {}
