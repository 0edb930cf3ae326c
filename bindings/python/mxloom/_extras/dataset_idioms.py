"""The attributes that Python programs read from record files, datasets and loaders.

Programs index the long lists among them once for each sample, so those are fetched only once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from mxloom._extras.block_mixins import constructor_parameters
from mxloom._support import adapters, views
from mxloom._support.calls import call
from mxloom._support.datasets import LoaderIdioms
from mxloom._support.objects import Object

__all__ = [
    "ForkingLoaderIdioms",
    "ImageFolderIdioms",
    "RecordFileIdioms",
    "RecordIndexIdioms",
    "TransformIdioms",
]

_SETTINGS = ("num_workers", "pin_memory", "pin_device_id", "prefetch", "thread_pool", "timeout")


class RecordIndexIdioms(Object):
    def _construct(self, key: str, *arguments: Any) -> None:
        if key.endswith(".new") and arguments[-1] in (int, str):
            arguments = (*arguments[:-1], "text" if arguments[-1] is str else "whole_number")
        super()._construct(key, *arguments)

    def _listed(self, name: str) -> Any:
        if call("MXRecordIO.writable", self):
            return call(f"MXIndexedRecordIO.{name}", self)
        if name not in vars(self):
            vars(self)[name] = call(f"MXIndexedRecordIO.{name}", self)
        return vars(self)[name]

    @property
    def keys(self) -> list[Any]:
        """The keys in the order of the index."""
        return self._listed("keys")

    @property
    def idx(self) -> dict[Any, int]:
        """The offset in bytes of each key's record."""
        return self._listed("idx")


class RecordFileIdioms(Object):
    @property
    def idx_file(self) -> str:
        """The name of the index."""
        return str(Path(call("RecordFileDataset.filename", self)).with_suffix(".idx"))

    @cached_property
    def _record(self) -> Any:
        from mxloom import recordio

        filename = call("RecordFileDataset.filename", self)
        return recordio.MXIndexedRecordIO(self.idx_file, filename, "r")


def _on_sample(transform: Callable[[Any], Any], *fields: Any) -> Any:
    return adapters.unboxed(transform(fields))


class TransformIdioms(Object):
    """For a dataset whose constructor ends with a transform, which subclasses call themselves."""

    def _construct(self, key: str, *arguments: Any) -> None:
        super()._construct(key, *arguments)
        if key.endswith(".new") and arguments[-1]:
            vars(self)["_transform"] = partial(_on_sample, arguments[-1])

    @property
    def _transform(self) -> Callable[..., Any] | None:
        return vars(self).get("_transform")

    @_transform.setter
    def _transform(self, transform: Callable[..., Any] | None) -> None:
        call("Dataset.set_transform", self, adapters.on_fields(transform))
        vars(self)["_transform"] = transform


class ImageFolderIdioms(TransformIdioms):
    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "items"}

    @views.live("ImageFolderDataset.items")
    def _items(self) -> list[tuple[str, int]]:
        return call("ImageFolderDataset.items", self)

    @property
    def items(self) -> list[tuple[str, int]]:
        """The file and the class of each sample."""
        if "items" not in vars(self):
            vars(self)["items"] = self._items()
        return vars(self)["items"]

    @items.setter
    def items(self, items: Sequence[tuple[str, int]]) -> None:
        call("ImageFolderDataset.items=", self, items)
        vars(self).pop("items", None)


class ForkingLoaderIdioms(LoaderIdioms):
    def _construct(self, key: str, *arguments: Any) -> None:
        super()._construct(key, *arguments)
        if self._overrides is not None:  # A subclass with its own `__iter__` reads these.
            given = zip(constructor_parameters(self._class_id), arguments[1:], strict=True)
            vars(self).update((f"_{name}", value) for name, value in given if name in _SETTINGS)

    def __getattr__(self, name: str) -> Any:
        if name not in ("_dataset", "_batch_sampler"):
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        return call(f"DataLoader.{name[1:]}", self)

    def _batches_of(self, epoch: Object) -> Iterator[Any]:
        if not (settings := call("DataLoader.processes", self, epoch)):
            return super()._batches_of(epoch)
        from mxloom._extras.data import workers

        def read(position: int) -> Any:
            return adapters.unboxed(call("DataLoader.read", self, epoch, position))

        return workers.in_processes(read, *settings)

    def refresh(self) -> None:
        """Has nothing to do: each epoch starts its own workers, which see the dataset as it is."""

    def clean(self) -> None:
        """Has nothing to do: an epoch's workers end with it."""
