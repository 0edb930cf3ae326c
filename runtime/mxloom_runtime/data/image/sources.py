"""Where an iterator's encoded images and their labels come from."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.abi import services
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.formats import records

Listing = dict[int, tuple[Array, str]]
"""The labels and the file of each image, by its id."""


def read_listing(path: str) -> Listing:
    listing: Listing = {}
    for number, line in records.text_lines(path):
        try:
            key, first, *rest, file = line.split("\t")
            entry = np.array([first, *rest], np.float32), file
            is_repeated = listing.setdefault(int(key), entry) is not entry
        except ValueError:
            cause = f"expected an id, labels and a file between tabs, but found {line!r:.80}"
            raise MXNetError(f"{path}, line {number}: {cause}") from None
        if is_repeated:
            raise MXNetError(f"{path}, line {number}: the id {key} occurs twice")
    return listing


def given_listing(entries: Sequence[Sequence[Any]]) -> Listing:
    listing: Listing = {}
    for position, entry in enumerate(entries):
        try:
            *labels, file = (e.to_array() if isinstance(e, NDArray) else e for e in entry)
            if not labels or not isinstance(file, str):
                raise ValueError
            listing[position] = np.array(labels, np.float32).ravel(), file
        except (TypeError, ValueError):
            raise BadValueError(f"entry {position} of imglist is not labels and a file") from None
    return listing


def record_offsets(file: records.RecordFile, index: str | None) -> Array:
    if index:
        return np.array(list(records.read_index(index).values()), np.int64)

    def scanned(offset: int) -> int:
        services.poll()
        return offset

    return np.fromiter(map(scanned, file.offsets()), np.int64)


class RecordedImages:
    """A listing, if there is one, replaces the records' own labels."""

    def __init__(self, path: str, index: str | None, listing: Listing | None) -> None:
        self._file, self._listing = records.RecordFile(path), listing
        self.offsets = record_offsets(self._file, index)

    def __len__(self) -> int:
        return len(self.offsets)

    def place(self, position: int) -> str:
        return self._file.place(int(self.offsets[position]))

    def read(self, position: int) -> tuple[float | Array, int, bytes]:
        """The label, the id and the image."""
        record = self._file.record_at(int(self.offsets[position]))
        try:
            (_, label, key, _), data = records.unpack(record)
            if self._listing is not None and key not in self._listing:
                raise MXNetError(f"the list of images lacks this record's id, {key}")
        except Failure as error:
            raise MXNetError(f"{self.place(position)}: {error}") from None
        return (label if self._listing is None else self._listing[key][0]), key, data
