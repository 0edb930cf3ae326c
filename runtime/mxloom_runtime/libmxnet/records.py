"""Readers and writers of record files."""

from __future__ import annotations

from mxloom_runtime.data.recordio import MXRecordIO


def open_reader(path: str) -> MXRecordIO:
    return MXRecordIO(path, "r")


def open_writer(path: str) -> MXRecordIO:
    return MXRecordIO(path, "w")


def read(records: MXRecordIO) -> bytes | None:
    return records.read()


def write(records: MXRecordIO, data: bytes) -> None:
    records.write(data)


def seek(records: MXRecordIO, offset: int) -> None:
    records.move_to(offset)


def tell(records: MXRecordIO) -> int:
    return records.tell()
