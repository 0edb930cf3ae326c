"""IDX files of bytes, as MNIST and its relatives use, gzipped or not (FMT-10)."""

from __future__ import annotations

import gzip
import io
import math
import os
import struct
import zlib
from pathlib import Path

import numpy as np

from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.limits import MAX_RANK

_GZIP_MAGIC = b"\x1f\x8b"
_LFS_POINTER = b"vers"
_UNSIGNED_BYTE = 0x08
_CHUNK = 1 << 20
# Gzip can expand a thousandfold, and real images do about fivefold.
_MAX_EXPANSION, _FREE_BYTES = 100, 4 << 20


def _parse(source: io.BufferedIOBase, most: float) -> Array:
    magic = source.read(4)
    if magic == _LFS_POINTER:
        raise MXNetError("this is a Git LFS pointer: fetch the file itself with `git lfs pull`")
    if len(magic) < 4 or magic[:2] != b"\0\0" or not 1 <= magic[3] <= MAX_RANK:
        raise MXNetError("this is not an IDX file: its magic number is wrong")
    element_type, rank = magic[2:]
    if element_type != _UNSIGNED_BYTE:
        raise MXNetError(f"its elements have the type {element_type:#04x}, not unsigned bytes")
    dimensions = source.read(4 * rank)
    if len(dimensions) < 4 * rank:
        raise MXNetError("the file is cut short within its header")
    shape = struct.unpack(f">{rank}I", dimensions)
    if 0 in shape:
        raise MXNetError("it holds no data: its shape is ", shape)
    # The buffer grows with the data, so a corrupt header cannot cause a huge allocation.
    size, data = math.prod(shape), bytearray()
    while len(data) <= size and (chunk := source.read(_CHUNK)):
        data += chunk
        if len(data) > most:
            raise MXNetError(
                f"it expands more than {_MAX_EXPANSION} times; if that is right, gunzip it first"
            )
    if len(data) != size:
        found = "more" if len(data) > size else f"only {len(data)}"
        raise MXNetError("the shape ", shape, f" needs {size} bytes, but the file has {found}")
    return np.frombuffer(data, np.uint8).reshape(shape)


def read(path: str | os.PathLike[str]) -> Array:
    """The file's uint8 array. Compression is recognized by the content, not by the name."""
    try:
        with Path(path).open("rb") as file:
            if not file.peek(2).startswith(_GZIP_MAGIC):
                return _parse(file, math.inf)
            most = _FREE_BYTES + _MAX_EXPANSION * os.fstat(file.fileno()).st_size
            return _parse(gzip.GzipFile(fileobj=file), most)
    except MXNetError as error:
        raise error.within(f"{path}: ") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise MXNetError(f"{path}: the gzip data is damaged: {error}") from None
    except OSError as error:
        raise MXNetError(f"cannot read {path}: {error.strerror}") from None
    except ValueError as error:
        raise MXNetError(f"cannot read {str(path)!r}: {error}") from None
