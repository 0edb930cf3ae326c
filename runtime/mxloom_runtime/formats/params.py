"""MXNet's .params files: lists of arrays, with or without names (FMT-1 to FMT-5)."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO, Literal

import numpy as np

from mxloom_runtime.abi.failure import Part
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.limits import MAX_ARRAYS, MAX_ELEMENTS, MAX_RANK
from mxloom_runtime.core.shapes import Shape

StorageType = Literal["default", "row_sparse", "csr"]

_FILE_MAGIC = 0x112
_V1, _V2, _V3 = 0xF993FAC8, 0xF993FAC9, 0xF993FACA
_STORAGE_TYPES: tuple[StorageType, ...] = ("default", "row_sparse", "csr")
"""A type's code is also the number of its index arrays."""
DTYPES = tuple(map(np.dtype, ("<f4", "<f8", "<f2", "u1", "<i4", "i1", "<i8", "?")))
BFLOAT16 = np.dtype([("bfloat16", "<u2")])
_FILE_DTYPES = (*DTYPES, *map(np.dtype, ("<i2", "<u2", "<u4", "<u8")), BFLOAT16)
_WIDER = {"int16": "<i4", "uint16": "<i4", "uint32": "<i8", "uint64": "<i8"}
_INDEX_DTYPE = np.dtype("<i8")
_CHUNK = 1 << 24
"""Bounds the temporary copy that a decompressing source makes of what is read."""

LFS_POINTER = "is a Git LFS pointer, not the file itself: fetch that with `git lfs pull`"
_FOREIGN_FILES: dict[bytes | tuple[bytes, ...], str] = {
    b"version ": LFS_POINTER,
    (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05", b"(dp0", b"(dp1"): (
        "is a Python pickle, not a .params file; it is not loaded, since a pickle can run any code"
    ),
    b"{": "looks like JSON, not a .params file",
}


@dataclass(frozen=True)
class Stored:
    """An array as a file holds it.

    The indices of row_sparse are its row ids; those of csr are indptr and the column ids.
    A null array, which has no dimensions and no data, is read as an empty one of shape (0,).
    """

    stype: StorageType
    shape: Shape
    values: Array
    indices: tuple[Array, ...] = ()
    device_type: int = 1
    device_id: int = 0


def inconsistency(stored: Stored) -> str | None:
    """Describes any mismatch between an array's shape, its values and its indices."""
    shape, values = stored.shape, stored.values
    if len(stored.indices) != _STORAGE_TYPES.index(stored.stype):
        return f"{stored.stype} storage cannot have {len(stored.indices)} index arrays"
    if stored.stype == "default":
        return None if values.shape == shape else "the values do not have the array's shape"
    if any(index.ndim != 1 or index.dtype.kind not in "iu" for index in stored.indices):
        return "its indices are not vectors of integers"
    ids = stored.indices[-1]
    if not shape:
        return "a sparse array needs at least one axis"
    if stored.stype == "row_sparse":
        what, limit = "row", shape[0]
        if values.shape != (len(ids), *shape[1:]):
            return "the stored rows do not match the row ids and the shape"
    else:
        indptr = stored.indices[0]
        if len(shape) != 2 or len(indptr) != shape[0] + 1 or values.shape != ids.shape:
            return "the stored values and indices do not match the shape of a csr matrix"
        if indptr[0] != 0 or indptr[-1] != len(ids) or (indptr[1:] < indptr[:-1]).any():
            return "indptr does not rise from 0 to the number of stored values"
        what, limit = "column", shape[1]
    if ids.size and not 0 <= ids.min() <= ids.max() < limit:
        return f"a {what} id is outside the {limit} {what}s"
    # The columns of a csr matrix may come in any order, as MXNet's own sums leave them.
    is_ordered = what == "column" or (ids[1:] > ids[:-1]).all()
    return None if is_ordered else "the row ids are not sorted and distinct"


def as_index(index: Array) -> Array:
    return index.astype(_INDEX_DTYPE, copy=False) if index.dtype.kind in "iu" else index


def supported(values: Array) -> Array:
    """The same numbers, converted to a dtype that the runtime supports."""
    if values.dtype == BFLOAT16:  # The upper half of a float32.
        return (values["bfloat16"].astype(np.uint32) << np.uint32(16)).view(np.float32)
    dtype = np.dtype(_WIDER.get(values.dtype.name, values.dtype.newbyteorder("<")))
    if dtype not in DTYPES:
        raise MXNetError(f"an array cannot have the dtype {values.dtype}")
    if values.dtype.name == "uint64" and int(largest := values.max(initial=0)) >= 1 << 63:
        raise MXNetError(f"the uint64 value {largest} does not fit in int64, the widest dtype")
    return values.astype(dtype, copy=False)


class _Reader:
    def __init__(self, source: BinaryIO, size: int, label: str) -> None:
        self.source, self.size, self.label = source, size, label
        self.offset = 0
        self.field_offset = 0
        self.place = "the header"

    def error(self, *cause: Part) -> MXNetError:
        return MXNetError(f"{self.label}: {self.place}, at byte {self.field_offset}: ", *cause)

    def require(self, count: int) -> None:
        """Called before allocating, so that a corrupt size cannot cause a huge allocation."""
        self.field_offset, left = self.offset, self.size - self.offset
        if count > left:
            raise self.error(f"the file is cut short: {count} bytes are needed, and {left} remain")

    def array(self, shape: Shape, dtype: DType) -> Array:
        self.require(math.prod(shape) * dtype.itemsize)
        array = np.empty(shape, dtype)
        octets = array.reshape(-1).view(np.uint8)
        unfilled = octets.data
        while len(unfilled):
            count = self.source.readinto(unfilled[:_CHUNK])  # type: ignore[attr-defined]
            if not count:
                raise self.error(f"the file is cut short: it ends at byte {self.offset}")
            self.offset += count
            unfilled = unfilled[count:]
        if dtype.kind == "b":
            np.minimum(octets, 1, out=octets)
        return array

    def data(self, count: int) -> bytes:
        return self.array((count,), np.dtype(np.uint8)).tobytes()

    def numbers(self, layout: str) -> tuple[int, ...]:
        return struct.unpack(f"<{layout}", self.data(struct.calcsize(f"<{layout}")))

    def number(self, layout: str) -> int:
        return self.numbers(layout)[0]

    def dimensions(self, rank: int, layout: str) -> Shape:
        if not 0 <= rank <= MAX_RANK:
            raise self.error(f"an array has at most {MAX_RANK} dimensions, not {rank}")
        shape = self.numbers(layout * rank)
        if any(size < 0 for size in shape):
            raise self.error("the shape ", shape, " has a negative size")
        if math.prod(filter(None, shape)) >= MAX_ELEMENTS:
            raise self.error("the shape ", shape, " is too large")
        return shape

    def shape(self) -> Shape:
        return self.dimensions(self.number("i"), "q")

    def dtype(self) -> DType:
        code = self.number("i")
        if not 0 <= code < len(_FILE_DTYPES):
            raise self.error(f"unknown dtype code {code}")
        return _FILE_DTYPES[code]

    def header(self) -> int:
        """Return the number of arrays."""
        start = self.data(min(8, self.size))
        for signature, cause in _FOREIGN_FILES.items():
            if start.startswith(signature):
                raise MXNetError(f"{self.label} {cause}")
        if not struct.pack("<Q", _FILE_MAGIC).startswith(start):
            raise self.error("this is not a .params file: its magic number is wrong")
        self.number("Q")
        if (count := self.number("Q")) > MAX_ARRAYS:
            raise self.error(f"a file holds at most {MAX_ARRAYS} arrays, not {count}")
        return count

    def record(self) -> Stored:
        start, magic = self.offset, self.number("I")
        code = self.number("i") if magic in (_V2, _V3) else 0
        if code == -1:  # A null array has no storage type.
            code = 0
        if not 0 <= code < len(_STORAGE_TYPES):
            raise self.error(f"unknown storage type {code}")
        stored_shape = self.shape() if code else None
        if magic in (_V1, _V2, _V3):
            rank = self.number("i")
            is_null = rank == (-1 if magic == _V3 else 0)
            shape = () if is_null else self.dimensions(rank, "q")
        else:
            is_null, shape = not magic, self.dimensions(magic, "I")
        if is_null:
            return Stored("default", (0,), np.empty(0, np.float32))
        device_type, device_id = self.numbers("ii")
        dtype = self.dtype()
        layouts = [(self.dtype(), self.shape()) for _ in range(code)]
        values = self.array(shape if stored_shape is None else stored_shape, dtype)
        try:
            values = supported(values)
        except MXNetError as error:
            raise self.error(*error.parts) from None
        indices = tuple(as_index(self.array(sizes, kind)) for kind, sizes in layouts)
        stored = Stored(_STORAGE_TYPES[code], shape, values, indices, device_type, device_id)
        if cause := inconsistency(stored):
            self.field_offset = start
            raise self.error(cause)
        return stored

    def name(self) -> str:
        try:
            return self.data(self.number("Q")).decode()
        except UnicodeDecodeError:
            raise self.error("the name is not UTF-8") from None


def read(source: BinaryIO, size: int, label: str) -> tuple[list[Stored], list[str]]:
    """Read a file of `size` bytes, named `label` in errors. A file without names is a list."""
    reader = _Reader(source, size, label)
    count = reader.header()
    arrays, names = [], []
    for number in range(1, count + 1):
        reader.place = f"array {number} of {count}"
        arrays.append(reader.record())
    reader.place = "the list of names"
    name_count = reader.number("Q")
    if name_count not in (0, count):
        raise reader.error(f"there are {name_count} names for {count} arrays")
    for number in range(1, name_count + 1):
        reader.place = f"the name of array {number} of {count}"
        names.append(reader.name())
    return arrays, names


def read_record(source: BinaryIO, size: int, label: str) -> Stored:
    """Read one array without a file's header, which is how MXNet pickles it."""
    reader = _Reader(source, size, label)
    reader.place = "its array"
    return reader.record()


def _packed_shape(shape: Shape) -> bytes:
    return struct.pack(f"<i{len(shape)}q", len(shape), *shape)


def _record_header(stored: Stored, numpy_shapes: bool) -> bytes:
    dtype = stored.values.dtype.newbyteorder("<")
    if dtype not in DTYPES:
        raise MXNetError(f"the dtype {stored.values.dtype} cannot be saved")
    if len(stored.shape) > MAX_RANK:
        raise MXNetError(f"an array of {len(stored.shape)} dimensions cannot be saved")
    if cause := inconsistency(stored):
        raise MXNetError(cause)
    # In version 2, rank 0 marks a null array. MXNet has no version 3 of sparse arrays.
    is_v3 = not stored.shape or (numpy_shapes and stored.stype == "default")
    return b"".join(
        [
            struct.pack("<Ii", _V3 if is_v3 else _V2, _STORAGE_TYPES.index(stored.stype)),
            _packed_shape(stored.values.shape) if stored.indices else b"",
            _packed_shape(stored.shape),
            struct.pack("<iii", stored.device_type, stored.device_id, DTYPES.index(dtype)),
            *(
                struct.pack("<i", DTYPES.index(_INDEX_DTYPE)) + _packed_shape(index.shape)
                for index in stored.indices
            ),
        ]
    )


def _write_data(target: BinaryIO, array: Array, dtype: DType) -> None:
    target.write(np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8).data)


def write(
    target: BinaryIO, arrays: Sequence[Stored], names: Sequence[str], numpy_shapes: bool = False
) -> None:
    """Write V2 records. Nothing is written unless all of them can be."""
    if len(names) not in (0, len(arrays)):
        raise MXNetError(f"there are {len(names)} names for {len(arrays)} arrays")
    if len(arrays) > MAX_ARRAYS:
        raise MXNetError(f"a file holds at most {MAX_ARRAYS} arrays, not {len(arrays)}")
    headers = []
    for number, stored in enumerate(arrays):
        try:
            headers.append(_record_header(stored, numpy_shapes))
        except MXNetError as error:
            raise error.within(
                f"'{names[number]}': " if names else f"array {number + 1}: "
            ) from None
    try:
        encoded = [name.encode() for name in names]
    except UnicodeEncodeError as error:
        raise MXNetError(f"the name {error.object!r} cannot be written as UTF-8") from None
    target.write(struct.pack("<QQQ", _FILE_MAGIC, 0, len(arrays)))
    for header, stored in zip(headers, arrays, strict=True):
        target.write(header)
        _write_data(target, stored.values, stored.values.dtype.newbyteorder("<"))
        for index in stored.indices:
            _write_data(target, index, _INDEX_DTYPE)
    target.write(struct.pack("<Q", len(encoded)))
    for name in encoded:
        target.write(struct.pack("<Q", len(name)) + name)


def sole_record(file: bytes) -> bytes:
    """The record in a file of one array without a name."""
    return file[struct.calcsize("<QQQ") : -struct.calcsize("<Q")]


def file_of_record(record: bytes) -> bytes:
    return struct.pack("<QQQ", _FILE_MAGIC, 0, 1) + record + struct.pack("<Q", 0)
