"""The NumPy files that MXNet 2 writes in place of `.params` lists (FMT-14)."""

from __future__ import annotations

import math
import re
import zipfile
import zlib
from tokenize import TokenError
from typing import IO, BinaryIO

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.limits import MAX_ARRAYS, require_possible
from mxloom_runtime.formats import params
from mxloom_runtime.formats.params import Stored

_ARCHIVES, _ARRAY = (b"PK\x03\x04", b"PK\x05\x06"), b"\x93NUM"
SIGNATURES = (*_ARCHIVES, _ARRAY)
# Deflate can expand a thousandfold, and weights hardly shrink.
_MAX_EXPANSION, _FREE_BYTES = 100, 64 << 20
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, OverflowError),
    *(ValueError, TypeError, SyntaxError, TokenError),
)


def read(source: BinaryIO, size: int, label: str) -> tuple[list[Stored], list[str]]:
    """Takes and returns the same as `params.read`."""
    place = label
    try:
        is_archive = source.read(4) in _ARCHIVES
        source.seek(0)
        if not is_archive:
            return [_dense(_array(source, size))], []
        members = {}
        with zipfile.ZipFile(source) as archive:
            for entry in _entries(archive, size):
                place = f"{label}: {entry.filename!r}"
                with archive.open(entry) as member:
                    members[entry.filename.removesuffix(".npy")] = _array(member, entry.file_size)
        place = label
        stored = _assembled(members)
    except MXNetError as error:
        raise error.within(f"{place}: ") from None
    except _DAMAGE as error:
        raise MXNetError(f"{place}: the NumPy file is damaged: {error}") from None
    # A list is saved under the names that `np.savez` gives it.
    if set(stored) == set(numbered := [f"arr_{n}" for n in range(len(stored))]):
        return [stored[name] for name in numbered], []
    return list(stored.values()), list(stored)


def _entries(archive: zipfile.ZipFile, size: int) -> list[zipfile.ZipInfo]:
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    if len(entries) > MAX_ARRAYS:
        raise MXNetError(f"a file holds at most {MAX_ARRAYS} arrays, not {len(entries)}")
    if sum(entry.file_size for entry in entries) > _FREE_BYTES + _MAX_EXPANSION * size:
        raise MXNetError(f"it expands more than {_MAX_EXPANSION} times; save it uncompressed")
    for entry in entries:
        if not entry.filename.endswith(".npy"):
            raise MXNetError(f"this zip archive is no file of arrays: it holds {entry.filename!r}")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise MXNetError(f"{entry.filename!r} is compressed in a way that NumPy's never are")
    return entries


def _array(file: IO[bytes], size: int) -> Array:
    """The header is checked first, so that a corrupt shape cannot cause a huge allocation."""
    npy = np.lib.format
    is_first_version = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (
        npy.read_array_header_1_0(file) if is_first_version else npy.read_array_header_2_0(file)
    )
    if dtype.hasobject:
        raise MXNetError("it holds a pickle, which is not loaded, since a pickle can run any code")
    if math.prod(shape) * dtype.itemsize > size:
        raise MXNetError("the file is cut short: it is too small for the shape ", shape)
    require_possible(shape)
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _dense(values: Array) -> Stored:
    values = params.supported(values)
    return Stored("default", values.shape, np.asarray(values, order="C"))


def _assembled(members: dict[str, Array]) -> dict[str, Stored]:
    """A sparse array is a folder with SciPy's members."""
    formats = (re.fullmatch(r"(.*/|)format", name) for name in members)
    folders = {found[1] for found in formats if found and members[found[0]].dtype.kind in "SU"}
    stored: dict[str, Stored] = {}
    for name, values in members.items():
        folder = name[: name.rfind("/") + 1]
        if folder not in folders:
            stored[name] = _dense(values)
        elif (key := folder.removesuffix("/") or "arr_0") not in stored:
            stored[key] = _sparse(folder, members)
    return stored


def _sparse(folder: str, members: dict[str, Array]) -> Stored:
    kind = str(members[f"{folder}format"].astype(str).item())
    if kind not in ("csr", "row_sparse"):
        raise MXNetError(f"'{folder}' has the sparse format {kind!r}, not csr or row_sparse")
    names = ["shape", "data", *["indptr"] * (kind == "csr"), "indices"]
    if missing := [name for name in names if folder + name not in members]:
        raise MXNetError(f"the sparse array '{folder}' has no {missing[0]}")
    lengths, values, *indices = (members[folder + name] for name in names)
    shape = tuple(map(int, lengths))
    if not shape or min(shape) < 0:
        raise MXNetError(f"the sparse array '{folder}' has the shape ", shape)
    require_possible(shape)
    stored = Stored(
        "csr" if kind == "csr" else "row_sparse",
        shape,
        params.supported(values),
        tuple(map(params.as_index, indices)),
    )
    if cause := params.inconsistency(stored):
        raise MXNetError(f"'{folder}': {cause}")
    return stored
