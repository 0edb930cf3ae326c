"""The data iterators that MXNet has in its library, and not in its front ends."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from mxloom_runtime.abi import log, types
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.exports import Export
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.data.batch import DataBatch, DataIter
from mxloom_runtime.libmxnet import operators
from mxloom_runtime.operators.text import from_text

_NAMES = (
    *("CSVIter", "LibSVMIter", "MNISTIter", "ImageRecordIter", "ImageRecordUInt8Iter"),
    *("ImageRecordInt8Iter", "ImageDetRecordIter"),
    *("ImageRecordIter_v1", "ImageRecordUInt8Iter_v1"),
)


@dataclass(frozen=True, eq=False)
class IteratorKind:
    name: str

    @cached_property
    def constructor(self) -> Export:
        export = catalog.export(f"{self.name.removesuffix('_v1')}.new")
        assert export
        return export

    @cached_property
    def description(self) -> operators.Description:
        settings = {
            param.name: "string, " + ("required" if param.default is types.REQUIRED else "optional")
            for param in self.constructor.params
        }
        return operators.description(self.name, settings)


_KINDS = list(map(IteratorKind, _NAMES))


@dataclass(eq=False)
class Iterator:
    source: DataIter
    current: DataBatch | None = None

    @property
    def batch(self) -> DataBatch:
        if not self.current:
            raise MXNetError("the iterator is at no batch: it has not started, or it has ended")
        return self.current


def all_kinds() -> list[IteratorKind]:
    return _KINDS


def describe(kind: IteratorKind) -> operators.Description:
    return kind.description


def create(kind: IteratorKind, keys: Sequence[str], values: Sequence[str]) -> Iterator:
    declared = {param.name: param.type for param in kind.constructor.params}
    # MXNet passes over these, so programs have them.
    if unknown := sorted(set(keys) - declared.keys()):
        log.warn(f"{kind.name} has no setting {', '.join(unknown)}, and ignores it")
    settings = {
        key: from_text(text, declared[key])
        for key, text in zip(keys, values, strict=True)
        if key in declared
    }
    return Iterator(kind.constructor.call_by_name(settings))


def advance(iterator: Iterator) -> bool:
    iterator.current = iterator.source.next()
    return iterator.current is not None


def reset(iterator: Iterator) -> None:
    iterator.source.reset()


def data(iterator: Iterator) -> NDArray:
    return iterator.batch.data[0]


def label(iterator: Iterator) -> NDArray:
    if not (labels := iterator.batch.label):
        raise MXNetError("the iterator has no labels")
    return labels[0]


def index(iterator: Iterator) -> list[int]:
    numbers = iterator.batch.index
    return [] if numbers is None else list(map(int, numbers))


def padding(iterator: Iterator) -> int:
    return iterator.batch.pad or 0
