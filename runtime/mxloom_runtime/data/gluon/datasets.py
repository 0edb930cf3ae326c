"""Datasets, indexed by position. A sample is one value, or a tuple of fields."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from mxloom_runtime.abi.wrappers import Extended, overrides
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import (
    BadIndexError,
    BadTypeError,
    BadValueError,
    PreconditionError,
    UnimplementedError,
)
from mxloom_runtime.core.nesting import bare_if_single

if TYPE_CHECKING:
    from mxloom_runtime.data.gluon.samplers import Sampler


def has_fields(sample: Any) -> bool:
    """Not every host has tuples, so a list counts too, unless it holds only numbers."""
    if isinstance(sample, list):
        return any(not isinstance(x, int | float | list) or has_fields(x) for x in sample)
    return isinstance(sample, tuple)


def fields(sample: Any) -> list[Any]:
    return list(sample) if has_fields(sample) else [sample]


def as_array(value: Any) -> NDArray:
    """Keeps the dtype. One number becomes an array of one element."""
    if isinstance(value, NDArray):
        return value
    if isinstance(value, bytes):
        value = np.frombuffer(value, np.uint8)
    try:
        values = np.array(value, ndmin=1)
    except ValueError:
        raise PreconditionError("samples of different shapes cannot form one array") from None
    if values.dtype.kind not in "biuf":
        raise BadTypeError("a sample holds something other than numbers: give a batchify_fn")
    return NDArray(values, HOST)


def _arrays(sample: Any) -> list[NDArray]:
    return list(map(as_array, fields(sample)))


class Dataset:
    def calls_host(self) -> bool:
        """Whether reading a sample may run a user's code."""
        return isinstance(self, Extended)

    def length(self) -> int:
        raise UnimplementedError(f"{type(self).__name__} has no length")

    def item(self, idx: int) -> Any:
        """The method that dynamically typed languages override."""
        return self._at(idx)

    def arrays(self, idx: int) -> list[NDArray]:
        """The method that statically typed languages override."""
        return _arrays(self._at(idx))

    def _at(self, idx: int) -> Any:
        raise UnimplementedError(f"{type(self).__name__} gives no samples")

    def fetch(self, idx: int) -> Any:
        if overrides(self, "arrays"):
            return bare_if_single(tuple(self.arrays(idx)))
        return self.item(idx)

    def sliced(self, start: int | None, stop: int | None, step: int | None) -> Any:
        """Arrays are cut as they are. Other samples come in a list."""
        return list(map(self.fetch, range(self.length())[checked_slice(start, stop, step)]))

    def set_transform(self, transform: Callable[[Any], Any] | None) -> None:
        raise BadTypeError(f"a {type(self).__name__} has no transform of its own")

    def sample(self, sampler: Sampler) -> Dataset:
        return Derived(self, sampler.indices())

    def take(self, count: int | None) -> Dataset:
        return Derived(self, range(self.length())[:count])

    def shard(self, num_shards: int, index: int) -> Dataset:
        if not 0 <= index < num_shards:
            raise PreconditionError(f"there is no such shard among {num_shards}")
        size, longer = divmod(self.length(), num_shards)
        start, stop = (part * size + min(part, longer) for part in (index, index + 1))
        return Derived(self, range(start, stop))

    def filter(self, fn: Callable[[Any], Any]) -> Dataset:
        return Derived(self, self.accepted(fn))

    def accepted(self, fn: Callable[[Any], Any]) -> list[int]:
        def accepts(idx: int) -> bool:
            verdict = fn(self.fetch(idx))
            if isinstance(verdict, np.ndarray) and verdict.size != 1:
                raise BadTypeError("a filter must give one truth value, not ", verdict.shape)
            return bool(verdict)

        return list(filter(accepts, range(self.length())))

    def transform(self, fn: Callable[[Any], Any], lazy: bool) -> Dataset:
        derived = Derived(self, range(self.length()), fn)
        return derived if lazy else SimpleDataset(list(map(derived.fetch, derived.positions)))

    def transform_first(self, fn: Callable[[Any], Any], lazy: bool) -> Dataset:
        return self.transform(OnFirstField(fn), lazy)

    def filter_arrays(self, fn: Callable[[list[NDArray]], bool]) -> Dataset:
        return self.filter(lambda sample: fn(_arrays(sample)))

    def transform_arrays(self, fn: Callable[[list[NDArray]], list[NDArray]], lazy: bool) -> Dataset:
        def changed(sample: Any) -> Any:
            # A scalar that `fn` returns unchanged stays a scalar, so that its batch is a vector.
            originals = {as_array(field): field for field in fields(sample)}
            return bare_if_single(tuple(originals.get(a, a) for a in fn(list(originals))))

        return self.transform(changed, lazy)

    def transform_first_array(self, fn: Callable[[NDArray], NDArray], lazy: bool) -> Dataset:
        return self.transform_first(lambda first: fn(as_array(first)), lazy)


class OnFirstField:
    def __init__(self, change: Callable[[Any], Any]) -> None:
        self._change = change

    def __call__(self, sample: Any) -> Any:
        if not fields(sample):
            raise BadTypeError("a sample is empty, so it has no first field to transform")
        first, *rest = fields(sample)
        return (self._change(first), *rest) if rest else self._change(first)


class Listed(Dataset):
    def __init__(self, items: Sequence[Any] | Array) -> None:
        self._items = items

    def length(self) -> int:
        return len(self._items)

    def _at(self, idx: int) -> Any:
        if not -len(self._items) <= idx < len(self._items):
            raise BadIndexError(f"the dataset has only {len(self._items)} samples")
        return self._from(self._items[idx])

    def _from(self, item: Any) -> Any:
        return item


class SimpleDataset(Listed):
    def __init__(self, data: Sequence[Any]) -> None:
        super().__init__(data)


class Derived(Listed):
    def __init__(
        self, source: Dataset, positions: Sequence[int], change: Callable[[Any], Any] | None = None
    ) -> None:
        super().__init__(positions)
        self._source, self.positions, self._change = source, positions, change

    def calls_host(self) -> bool:
        return bool(self._change) or self._source.calls_host()

    def _from(self, item: Any) -> Any:
        sample = self._source.fetch(item)
        return self._change(sample) if self._change else sample

    def sliced(self, start: int | None, stop: int | None, step: int | None) -> Any:
        if self._change and not overrides(self._source, "item"):
            return self._change(self._source.sliced(start, stop, step))
        return super().sliced(start, stop, step)


class HostRows(Listed):
    def _from(self, item: Any) -> Any:
        return np.asarray(item)  # Only arrays keep their dtype across the ABI.

    def sliced(self, start: int | None, stop: int | None, step: int | None) -> Any:
        return self._items[checked_slice(start, stop, step)]


class ArrayRows(Listed):
    def __init__(self, array: NDArray) -> None:
        super().__init__(range(array.shape[0]))
        self._array = array

    def _from(self, item: Any) -> Any:
        # With the range, a row of a csr matrix is a vector too.
        return self._array.get_at((item, (None, None, None)))

    def sliced(self, start: int | None, stop: int | None, step: int | None) -> Any:
        return self._array.get_at(((start, stop, step),))


def checked_slice(start: int | None, stop: int | None, step: int | None) -> slice:
    if step == 0:
        raise BadValueError("the step of a slice cannot be 0")
    return slice(start, stop, step)


def _column(source: Any) -> Dataset:
    if isinstance(source, NDArray) and not source.ndim:
        raise BadValueError("a scalar has no axis of samples")
    if isinstance(source, NDArray):
        return ArrayRows(source) if source.ndim > 1 else HostRows(source.to_array().copy())
    if isinstance(source, np.ndarray):
        return HostRows(np.atleast_1d(source))
    return source if isinstance(source, Dataset) else Listed(source)


class ArrayDataset(Listed):
    def __init__(self, columns: Sequence[Any]) -> None:
        self._columns = list(map(_column, columns))
        lengths = [column.length() for column in self._columns]
        if len(set(lengths)) != 1:
            raise PreconditionError(f"a dataset needs arrays of one length, not of {lengths}")
        super().__init__(range(lengths[0]))

    def calls_host(self) -> bool:
        return super().calls_host() or any(column.calls_host() for column in self._columns)

    def _from(self, item: Any) -> Any:
        return bare_if_single(tuple(column.fetch(item) for column in self._columns))

    def sliced(self, start: int | None, stop: int | None, step: int | None) -> Any:
        return bare_if_single(tuple(column.sliced(start, stop, step) for column in self._columns))
