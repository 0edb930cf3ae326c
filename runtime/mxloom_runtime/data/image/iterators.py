"""Iterators that decode and augment one image at a time, in steps that a subclass can override."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from mxloom_runtime.abi import log, services
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.numpy_array import in_current_mode
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import BadValueError, MXNetError, PreconditionError, StateError
from mxloom_runtime.core.limits import require_possible
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.data import shuffling
from mxloom_runtime.data.batch import DataBatch, DataDesc, SlicingIter, described
from mxloom_runtime.data.image import boxes, functions, sources
from mxloom_runtime.data.image.augmenters import Augmenter, Step, as_augmenters
from mxloom_runtime.data.image.detection import DetAugmenter, Labelled
from mxloom_runtime.formats import records

Sample = tuple[Array, Array]
"""An image with its channels first, and its label as it goes into a batch."""


def _created(function: str, data_shape: Shape, settings: Mapping[str, Any]) -> Any:
    export = catalog.exports[f"image.{function}"]
    return export.call_by_name({"data_shape": data_shape, **settings})


class BaseImageIter(SlicingIter):
    def __init__(
        self,
        batch_size: int,
        data_shape: Shape,
        path_imgrec: str | None,
        path_imglist: str | None,
        path_root: str | None,
        path_imgidx: str | None,
        shuffle: bool,
        part_index: int,
        num_parts: int,
        imglist: Sequence[Sequence[Any]] | None,
        data_name: str,
        last_batch_handle: str,
    ) -> None:
        super().__init__(batch_size)
        self.check_data_shape(data_shape)
        require_possible((batch_size, *data_shape))
        self.data_shape, self.shuffle, self._last_batch = data_shape, shuffle, last_batch_handle
        self.provide_data = [DataDesc(data_name, (batch_size, *data_shape))]
        listing = None if imglist is None else sources.given_listing(imglist)
        listing = sources.read_listing(path_imglist) if path_imglist else listing
        if not path_imgrec and listing is None:
            raise PreconditionError("an iterator needs path_imgrec, path_imglist or imglist")
        self._root, self._files = path_root or "", list((listing or {}).values())
        self._records = _recorded(path_imgrec, path_imgidx, listing) if path_imgrec else None
        count = len(self._files if self._records is None else self._records)
        if part_index >= num_parts:
            raise PreconditionError(f"part_index is {part_index}, but there are {num_parts} parts")
        self.num_image = count // num_parts
        self._order = np.arange(self.num_image) + part_index * self.num_image
        self._carried: list[Sample] = []
        self._place = ""
        BaseImageIter.reset(self)

    def forget_remainder(self) -> None:
        self._carried = []

    def hard_reset(self) -> None:
        self.forget_remainder()
        self.reset()

    def reset(self) -> None:
        if self.shuffle:
            self._order = self._order[shuffling.permutation(self.num_image)]
        self._position, self._has_ended = 0, False

    def check_data_shape(self, data_shape: Shape) -> None:
        if len(data_shape) != 3 or data_shape[0] != 3:
            raise BadValueError("data_shape needs 3 channels, height and width, not ", data_shape)

    def check_valid_image(self, data: NDArray) -> None:
        if not data.size:
            raise StateError("the image has no pixels")

    def read_image(self, fname: str) -> bytes:
        return Path(self._root, fname).read_bytes()

    def imdecode(self, s: bytes) -> NDArray:
        return functions.decoded(s, 1, to_rgb=True)

    def postprocess_data(self, datum: NDArray) -> NDArray:
        return functions.like(datum, np.atleast_3d(functions.pixels_of(datum)).transpose(2, 0, 1))

    def next_sample(self) -> tuple[float | Array, bytes] | None:
        if self._position >= self.num_image:
            return None
        position = self._order[self._position]
        self._position += 1
        if self._records is None:
            label, file = self._files[position]
            self._place = str(Path(self._root, file))
            return label, self.read_image(file)
        self._place = self._records.place(position)
        stored, _, data = self._records.read(position)
        return stored, data

    @contextmanager
    def _naming_the_image(self) -> Iterator[None]:
        try:
            yield
        except Failure as error:
            raise error.within(f"{self._place}: " * bool(self._place)) from None

    def _augmented(self, image: NDArray, label: Array) -> tuple[NDArray, Array]:
        raise NotImplementedError

    def _fill(self, samples: list[Sample]) -> None:
        while len(samples) < self._size and (sample := self.next_sample()):
            services.poll()
            with self._naming_the_image():
                self.check_valid_image(image := self.imdecode(sample[1]))
                image, label = self._augmented(image, np.array(sample[0], np.float32))
                if (planes := self.postprocess_data(image)).shape != self.data_shape:
                    shapes = planes.shape, ", but data_shape is ", self.data_shape
                    raise MXNetError("the augmented image has shape ", *shapes)
            samples.append((planes.to_array(), label))

    def next(self) -> DataBatch | None:
        if self._has_ended:
            return None
        samples, self._carried = self._carried, []
        pad = self._size - len(samples) if samples else 0
        self._fill(samples)
        if len(samples) < self._size:
            self._has_ended, pad = True, self._size - len(samples)
            if not samples or self._last_batch != "pad":
                self._carried = samples if self._last_batch == "roll_over" else []
                return None
            self._position = 0
            self._fill(samples)
            samples = [samples[at % len(samples)] for at in range(self._size)]
        data, label = (
            in_current_mode(NDArray(np.array(column, np.float32), HOST))
            for column in zip(*samples, strict=True)
        )
        return DataBatch([data], [label], pad)


def _recorded(
    path: str, index: str | None, listing: sources.Listing | None
) -> sources.RecordedImages:
    """With an index, the listing also selects and orders the records."""
    images = sources.RecordedImages(path, index, listing)
    if index and listing is not None:
        offsets = records.read_index(index)
        for key in listing.keys() - offsets.keys():
            raise MXNetError(f"{index} lacks the id {key}, which the list of images has")
        images.offsets = np.array([offsets[key] for key in listing], np.int64)
    return images


class ImageIter(BaseImageIter):
    def __init__(
        self,
        label_width: int,
        aug_list: Sequence[Step] | None,
        label_name: str,
        dtype: str,
        settings: Mapping[str, Any],
        **common: Any,
    ) -> None:
        super().__init__(**common)
        self.label_width = label_width
        self._label_shape = (label_width,) if label_width > 1 else ()
        self.provide_label = [DataDesc(label_name, (self._size, *self._label_shape))]
        self.auglist: list[Augmenter] = (
            _created("create_augmenter", self.data_shape, settings)
            if aug_list is None
            else as_augmenters(aug_list)
        )

    def augmentation_transform(self, data: NDArray) -> NDArray:
        for step in self.auglist:
            data = step.apply(data)
        return data

    def _augmented(self, image: NDArray, label: Array) -> tuple[NDArray, Array]:
        if label.size not in (1, self.label_width):
            raise MXNetError(f"it has {label.size} labels, but label_width is {self.label_width}")
        return self.augmentation_transform(image), np.resize(label, self._label_shape)


class ImageDetIter(BaseImageIter):
    def __init__(
        self,
        aug_list: Sequence[DetAugmenter] | None,
        label_name: str,
        settings: Mapping[str, Any],
        **common: Any,
    ) -> None:
        super().__init__(**common)
        self.auglist: list[DetAugmenter] = (
            _created("create_det_augmenter", self.data_shape, settings)
            if aug_list is None
            else list(aug_list)
        )
        shapes = {self._objects(label).shape for label in self._all_labels()}
        if len({width for _, width in shapes}) > 1:
            raise MXNetError("the images' objects have different numbers of fields")
        self.label_shape: Shape = max(shapes, default=(0, 5))
        self.provide_label = [DataDesc(label_name, (self._size, *self.label_shape))]

    def _all_labels(self) -> Iterator[Array]:
        for position in self._order.tolist():
            services.poll()
            if self._records is None:
                label, self._place = self._files[position]
                yield label
            else:
                self._place = self._records.place(position)
                yield np.asarray(self._records.read(position)[0])

    def _objects(self, label: Array) -> Array:
        with self._naming_the_image():
            objects = boxes.split_label(label)[1]
        return objects[boxes.areas(objects[:, boxes.EDGES]) > 0]

    def augmentation_transform(self, data: NDArray, label: Array) -> Labelled:
        for step in self.auglist:
            data, label = step.apply(data, label)
        return data, label

    def _augmented(self, image: NDArray, label: Array) -> tuple[NDArray, Array]:
        image, objects = self.augmentation_transform(image, self._objects(label))
        if objects.shape[1:] != self.label_shape[1:] or len(objects) > self.label_shape[0]:
            raise MXNetError("its objects ", objects.shape, " do not fit ", self.label_shape)
        padded = np.full(self.label_shape, -1, np.float32)
        padded[: len(objects)] = objects
        return image, padded

    def check_label_shape(self, label_shape: Shape) -> None:
        if label_shape[1:] != self.label_shape[1:] or label_shape[0] < self.label_shape[0]:
            raise BadValueError("labels of shape ", self.label_shape, " do not fit ", label_shape)

    def reshape(self, data_shape: Shape | None, label_shape: Shape | None) -> None:
        if data_shape is not None:
            self.check_data_shape(data_shape)
        if label_shape is not None:
            self.check_label_shape(label_shape)
        self.data_shape = data_shape or self.data_shape
        self.label_shape = label_shape or self.label_shape
        self.provide_data, self.provide_label = (
            [DataDesc(described(inputs)[0].name, (self._size, *shape))]
            for inputs, shape in (
                (self.provide_data, self.data_shape),
                (self.provide_label, self.label_shape),
            )
        )
        self.forget_remainder()

    def sync_label_shape(self, it: ImageDetIter, verbose: bool) -> ImageDetIter:
        if self.label_shape[1] != it.label_shape[1]:
            raise PreconditionError("the iterators' objects have different numbers of fields")
        shape = max(self.label_shape, it.label_shape)
        for each in (self, it):
            each.reshape(None, shape)
        if verbose:
            log.info(f"Both iterators now give labels of shape {shape}")
        return it
