"""One worker's shard of an iterator's samples."""

from __future__ import annotations

from mxloom_runtime.core.errors import MXNetError


def part_of(count: int, num_parts: int, part_index: int) -> slice:
    """All shards have the same length, since a worker with an extra batch would wait forever."""
    if part_index >= num_parts:
        raise MXNetError(f"part_index is {part_index}, but {num_parts} parts are numbered from 0")
    if num_parts > max(count, 1):
        raise MXNetError(f"{count} samples cannot be split into {num_parts} parts")
    start = count * part_index // num_parts
    return slice(start, start - (-count // num_parts))
