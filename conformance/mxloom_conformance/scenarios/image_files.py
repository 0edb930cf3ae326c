"""Small images, and the bytes of the files that hold them."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

MAGIC = struct.pack("<I", 0xCED7230A)
IMAGES = (np.arange(3 * 4 * 6 * 3).reshape(3, 4, 6, 3) * 37 % 251).astype(np.uint8)
"""Three images of 6 x 4 pixels."""


def png(image: Any) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    colour_type = {3: 2, 4: 6}[image.shape[2]]
    header = struct.pack(">IIBBBBB", image.shape[1], image.shape[0], 8, colour_type, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in image))
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, (b"IHDR" + header, b"IDAT" + rows, b"IEND")))


def frame(content: bytes, kind: int = 0) -> bytes:
    return MAGIC + struct.pack("<I", kind << 29 | len(content)) + content + bytes(-len(content) % 4)


def header(label: float | Sequence[float], key: int) -> bytes:
    if isinstance(label, Sequence):
        return struct.pack(f"<IfQQ{len(label)}f", len(label), 0, key, 0, *label)
    return struct.pack("<IfQQ", 0, label, key, 0)


def write_records(folder: Path, labels: Sequence[float | Sequence[float]] = (5, 6, 7)) -> Path:
    """`IMAGES` as a record file, with an index beside it."""
    frames = [frame(header(label, key) + png(IMAGES[key])) for key, label in enumerate(labels)]
    index = (f"{key}\t{sum(map(len, frames[:key]))}\n" for key in range(len(frames)))
    (folder / "images.idx").write_text("".join(index))
    (file := folder / "images.rec").write_bytes(b"".join(frames))
    return file


def as_bytes(content: bytes | str) -> bytes:
    """Bytes from inside a result, which Perl cannot tell from text."""
    return content.encode("latin-1") if isinstance(content, str) else content
