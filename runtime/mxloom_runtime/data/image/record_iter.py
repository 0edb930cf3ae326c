"""Iterators that decode and augment the images of a record file on several threads."""

from __future__ import annotations

from collections import deque
from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np

from mxloom_runtime.abi import log, services
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.host import python_hosts
from mxloom_runtime.array import files
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.backends.cpu.program import THREADS
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.limits import require_possible
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.data.batch import DataBatch, DataDesc, SlicingIter
from mxloom_runtime.data.image import sources
from mxloom_runtime.data.image.record_classification import Classification
from mxloom_runtime.data.image.record_detection import Detection
from mxloom_runtime.data.image.record_pipeline import Pipeline
from mxloom_runtime.data.parts import part_of
from mxloom_runtime.data.pool import Pool, wait_for

_TUNING = {"verbose", "ctx", "device_id", "shuffle_chunk_size", "shuffle_chunk_seed"}
_IMAGES_PER_JOB = 8
"""Each job has its own generator, so the draws do not depend on the number of threads."""


@dataclass(frozen=True)
class _Batch:
    data: Array
    label: Array
    ids: Array
    jobs: list[Future[None]]


def _fill(
    images: sources.RecordedImages,
    pipeline: Pipeline,
    positions: Array,
    seed: list[int],
    data: Array,
    label: Array,
    ids: Array,
) -> None:
    random = np.random.default_rng(seed)
    for at, position in enumerate(positions):
        stored, ids[at], encoded = images.read(position)
        try:
            label[at] = pipeline.write(encoded, np.asarray(stored), data[at], random)
        except Failure as error:
            raise MXNetError(f"{images.place(position)}: ", *error.parts) from None


class _RecordIter(SlicingIter):
    pipeline: ClassVar[type[Pipeline]]
    dtype: ClassVar[str | None] = None

    def __init__(self, ignored: Mapping[str, Any], **settings: Any) -> None:
        given = SimpleNamespace(**settings)
        super().__init__(given.batch_size)
        for name in sorted(ignored.keys() - _TUNING):
            log.warn(f"{type(self).__name__} has no setting '{name}'; it is ignored")
        if len(given.data_shape) != 3 or given.data_shape[0] not in (1, 3, 4):
            cause = "data_shape needs 1, 3 or 4 channels, a height and a width, not "
            raise MXNetError(cause, given.data_shape)
        require_possible((given.batch_size, *given.data_shape))
        listing = sources.read_listing(given.path_imglist) if given.path_imglist else None
        self._images = sources.RecordedImages(given.path_imgrec, given.path_imgidx, listing)
        if not (count := len(self._images)):
            raise MXNetError(f"{given.path_imgrec} has no records")
        given.dtype = self.dtype or given.dtype or "float32"
        self._given, self._pipeline = given, self.pipeline(given, self._images)
        self._part = np.arange(count)[part_of(count, given.num_parts, given.part_index)]
        if given.mean_img and not self.dtype:
            self._pipeline.mean = self._mean_image(given.mean_img)
        self._label_shape = self._pipeline.label_shape
        self._label_dtype = "float32" if self.dtype else given.dtype
        data, label = ((self._size, *shape) for shape in (given.data_shape, self._label_shape))
        self.provide_data = [DataDesc(given.data_name, data, given.dtype)]
        self.provide_label = [DataDesc(given.label_name, label, self._label_dtype)]
        self._pool: Pool | None = None
        self._ordered: deque[_Batch] = deque()
        self._epoch = self._position = 0
        self._order, self._next_order = self._drawn_order(0), self._drawn_order(1)

    def _mean_image(self, path: str) -> Array:
        shape: Shape = self._given.data_shape
        if not Path(path).exists():
            log.info(f"{path} does not exist, so it is made from the mean of all images")
            total, random = np.zeros(shape), np.random.default_rng(0)
            for position in range(len(self._images)):
                services.poll()
                label, _, encoded = self._images.read(position)
                try:
                    total += self._pipeline.planes(encoded, np.asarray(label), random)[0]
                except Failure as error:
                    raise MXNetError(f"{self._images.place(position)}: ", *error.parts) from None
            mean = (total / len(self._images)).astype(np.float32)
            files.save(path, {"mean_img": NDArray(mean, HOST)})
        saved = files.load(path)
        arrays = list(saved.values()) if isinstance(saved, dict) else saved
        if [array.shape for array in arrays] != [shape]:
            raise MXNetError(f"{path} does not hold one mean image of shape ", shape)
        return arrays[0].to_array().astype(np.float32)

    def _drawn_order(self, epoch: int) -> Array:
        if not self._given.shuffle:
            return self._part
        return np.random.default_rng([self._given.seed % 2**64, epoch]).permutation(self._part)

    def _resize(self, size: int) -> None:
        super()._resize(size)
        self._stop()

    def _stop(self) -> None:
        self._pool = None
        self._ordered.clear()

    def forget_remainder(self) -> None:
        self._stop()
        self._position = 0

    def reset(self) -> None:
        self._stop()
        count = len(self._part)
        overshot = self._given.round_batch and self._position > count
        self._position = self._position % count if overshot else 0
        self._epoch += 1
        self._order, self._next_order = self._next_order, self._drawn_order(self._epoch + 1)

    def _submitted(self, pool: Pool, start: int) -> _Batch:
        positions = self._order[start : start + self._size]
        if self._given.round_batch and (missing := self._size - len(positions)):
            positions = np.concatenate([positions, np.resize(self._next_order[:missing], missing)])
        allocate = np.empty if len(positions) == self._size else np.zeros
        data = allocate((self._size, *self._given.data_shape), self._given.dtype)
        label = np.zeros((self._size, *self._label_shape), self._label_dtype)
        batch = _Batch(data, label, np.zeros(self._size, np.int64), [])
        seed = self._given.seed if self._given.seed_aug is None else self._given.seed_aug
        for first in range(0, len(positions), _IMAGES_PER_JOB):
            some = slice(first, first + _IMAGES_PER_JOB)
            seeds = [seed % 2**64, self._given.part_index, self._epoch, start + first]
            job = partial(_fill, self._images, self._pipeline, positions[some], seeds)
            batch.jobs.append(pool.submit(partial(job, data[some], label[some], batch.ids[some])))
        return batch

    def _order_batches(self, count: int) -> None:
        if not self._pool or not self._pool.has_threads:
            self._pool = Pool(min(self._given.preprocess_threads, THREADS))
            self._ordered.clear()
        starts = range(self._position, len(self._part), self._size)
        for start in starts[len(self._ordered) : count]:
            self._ordered.append(self._submitted(self._pool, start))

    def next(self) -> DataBatch | None:
        if self._position >= len(self._part):
            self._stop()
            return None
        # Only Python lets the threads finish their job at exit, so only there do they run ahead.
        self._order_batches(1 + self._given.prefetch_buffer * bool(python_hosts))
        for job in self._ordered[0].jobs:
            wait_for(job)
        batch = self._ordered.popleft()
        self._position += self._size
        for job in batch.jobs:
            job.result()
        pad = max(self._position - len(self._part), 0)
        return DataBatch([NDArray(batch.data, HOST)], [NDArray(batch.label, HOST)], pad, batch.ids)


class ImageRecordIter(_RecordIter):
    pipeline = Classification


class ImageRecordUInt8Iter(ImageRecordIter):
    dtype = "uint8"


class ImageRecordInt8Iter(ImageRecordIter):
    dtype = "int8"


class ImageDetRecordIter(_RecordIter):
    pipeline = Detection
