"""Python's protocols for data iterators and their descriptions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

from mxloom._support import adapters
from mxloom._support.calls import call
from mxloom._support.objects import Object

if TYPE_CHECKING:
    from mxloom._api.types import DataBatch

_GETTERS = ("getdata", "getlabel", "getpad", "getindex")


class DescIdioms(Object):
    """A description unpacks, and compares, as its name and shape."""

    def __iter__(self) -> Iterator[Any]:
        return iter((call("DataDesc.name", self), call("DataDesc.shape", self)))

    def __len__(self) -> int:
        return 2

    def __getitem__(self, position: int) -> Any:
        return tuple(self)[position]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DescIdioms | tuple) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(tuple(self))


class IteratorIdioms(Object):
    def __init_subclass__(cls) -> None:
        if vars(cls).keys() & {"iter_next", *_GETTERS} and "next" not in vars(cls):
            cls.next = _next_from_parts  # type: ignore[method-assign]
        super().__init_subclass__()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> DataBatch:
        return self.next()

    def next(self) -> DataBatch:
        """The next batch. Raises `StopIteration` at the end of an epoch."""
        batch = vars(self)["_last_batch"] = call("DataIter.next", self)
        if batch is None:
            raise StopIteration
        return batch

    def iter_next(self) -> bool:
        """Moves to the next batch, whose parts the getters then give. False at the epoch's end."""
        batch = vars(self)["_last_batch"] = call("DataIter.next", self)
        return batch is not None

    def getdata(self) -> Any:
        """The data of the latest batch."""
        return self._part("data")

    def getlabel(self) -> Any:
        """The labels of the latest batch."""
        return self._part("label")

    def getpad(self) -> Any:
        """The number of padding samples in the latest batch."""
        return self._part("pad")

    def getindex(self) -> Any:
        """What identifies the samples of the latest batch."""
        return self._part("index")

    def _part(self, name: str) -> Any:
        return getattr(vars(self).get("_last_batch"), name, None)


def _next_from_parts(self: Any) -> DataBatch:
    """For a subclass that has `iter_next`, `getdata` and the like instead of `next`."""
    if not self.iter_next():
        raise StopIteration
    return adapters.frontend("io").DataBatch(*(getattr(self, getter)() for getter in _GETTERS))
