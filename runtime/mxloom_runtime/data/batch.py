"""Batches, their descriptions, and the base class of iterators."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError, UnimplementedError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.inference import replaced


@dataclass(frozen=True, eq=False)
class DataDesc:
    name: str
    shape: Shape
    dtype: str = "float32"
    layout: str = "NCHW"

    def __repr__(self) -> str:
        return f"DataDesc[{self.name},{self.shape},{self.dtype},{self.layout}]"

    @property
    def batch_axis(self) -> int:
        """-1 for an input that is not split across contexts."""
        return self.layout.find("N")

    @staticmethod
    def get_batch_axis(layout: str | None) -> int:
        return 0 if layout is None else layout.find("N")

    @staticmethod
    def get_list(
        shapes: Sequence[tuple[str, Shape]], dtypes: Mapping[str, str] | None
    ) -> list[DataDesc]:
        return [
            DataDesc(name, shape, (dtypes or {}).get(name, "float32")) for name, shape in shapes
        ]


Inputs = Sequence[DataDesc | tuple[str, Shape]]


def described(inputs: Inputs | None) -> list[DataDesc]:
    return [each if isinstance(each, DataDesc) else DataDesc(*each) for each in inputs or ()]


class DataBatch:
    def __init__(
        self,
        data: Sequence[NDArray],
        label: Sequence[NDArray] | None = None,
        pad: int | None = None,
        index: Any = None,
        bucket_key: int | str | None = None,
        provide_data: Inputs | None = None,
        provide_label: Inputs | None = None,
    ) -> None:
        self.data, self.label, self.pad = data, label, pad
        self.index, self.bucket_key = index, bucket_key
        self.provide_data = described(provide_data) or None
        self.provide_label = described(provide_label) or None

    def __repr__(self) -> str:
        data, label = (
            [array.shape for array in arrays] if arrays else None
            for arrays in (self.data, self.label)
        )
        return f"DataBatch: data shapes: {data} label shapes: {label}"


class DataIter:
    def __init__(self, batch_size: int) -> None:
        self._size = batch_size
        self._provide_data: Inputs | None = None
        self._provide_label: Inputs | None = None

    @property
    def batch_size(self) -> int:
        return self._size

    @batch_size.setter
    def batch_size(self, size: int) -> None:
        if size != self._size:
            self._resize(size)
        self._size = size

    def _resize(self, size: int) -> None:
        """Does nothing here, since a subclass in the host language reads `batch_size` itself."""

    # Properties, so that a host's subclass can override them.

    @property
    def provide_data(self) -> Inputs:
        if self._provide_data is None:
            raise UnimplementedError(f"{type(self).__name__} has no provide_data")
        return self._provide_data

    @provide_data.setter
    def provide_data(self, inputs: Inputs) -> None:
        self._provide_data = inputs

    @property
    def provide_label(self) -> Inputs | None:
        return self._provide_label

    @provide_label.setter
    def provide_label(self, inputs: Inputs | None) -> None:
        self._provide_label = inputs

    def next(self) -> DataBatch | None:
        raise UnimplementedError(f"{type(self).__name__} has no next")

    def reset(self) -> None:
        """An iterator without state has nothing to restart."""

    def forget_remainder(self) -> None:
        """Discards leftover samples, so the next epoch does not depend on how this one ended."""


class SlicingIter(DataIter):
    """Cuts its samples into batches of `_size`."""

    def _resize(self, size: int) -> None:
        if size < 1:
            raise BadValueError(f"batch_size must be at least 1, not {size}")
        self._provide_data, self._provide_label = (
            [
                replace(d, shape=replaced(d.shape, max(d.batch_axis, 0), size))
                for d in described(inputs)
            ]
            for inputs in (self._provide_data, self._provide_label)
        )
