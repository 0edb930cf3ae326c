"""Batches from IDX files of images and labels."""

from __future__ import annotations

import math
from pathlib import Path

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.data.batch import DataBatch, DataDesc, SlicingIter
from mxloom_runtime.data.parts import part_of
from mxloom_runtime.formats import idx


class MNISTIter(SlicingIter):
    def __init__(
        self,
        image: str,
        label: str,
        batch_size: int,
        shuffle: bool,
        flat: bool,
        seed: int,
        silent: bool,
        input_shape: Shape | None,
        data_shape: Shape | None,
        data_name: str,
        label_name: str,
        num_parts: int,
        part_index: int,
    ) -> None:
        super().__init__(batch_size)
        images, labels = idx.read(Path(image)), idx.read(Path(label))
        if images.ndim != 3:
            raise MXNetError(f"{image} holds no images: its shape is ", images.shape)
        if labels.shape != images.shape[:1]:
            raise MXNetError(
                f"{image} has {len(images)} images, but {label} the shape ", labels.shape
            )
        part = part_of(len(images), num_parts, part_index)
        images, labels = images[part], labels[part]
        count, height, width = images.shape
        sample = (height * width,) if flat else (1, height, width)
        for name, expected in (("input_shape", input_shape), ("data_shape", data_shape)):
            if expected and math.prod(expected) != height * width:
                raise MXNetError(
                    f"{name} is ", expected, f", but the images of {image} are ", sample
                )
        self._images, self._labels = images.reshape(count, *sample), labels
        self._order = (
            np.random.default_rng(seed).permutation(count) if shuffle else np.arange(count)
        )
        self._position = 0
        self.provide_data = [DataDesc(data_name, (batch_size, *sample))]
        self.provide_label = [DataDesc(label_name, (batch_size,))]
        if not silent:
            order = "shuffled" if shuffle else "in order"
            log.info(f"MNISTIter: {count} images of {height} x {width} pixels, {order}")

    def reset(self) -> None:
        self._position = 0

    def next(self) -> DataBatch | None:
        chosen = self._order[self._position : self._position + self._size]
        if len(chosen) < self._size:
            return None
        self._position += self._size
        pixels = self._images[chosen] / np.float32(256)
        labels = self._labels[chosen].astype(np.float32)
        return DataBatch([NDArray(pixels, HOST)], [NDArray(labels, HOST)], 0, chosen.copy())
