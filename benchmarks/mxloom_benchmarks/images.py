"""A pass over a record file of JPEGs, as ImageNet's training reads them."""

from __future__ import annotations

import functools
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from mxloom_benchmarks.workload import Workload

IMAGES = 256
FOLDER_VARIABLE = "MXLOOM_BENCHMARK_IMAGES"
"""mxloom starts first and writes the file there, since MXNet's environment cannot encode."""


def write_records(mx: Any, file: Path) -> None:
    """Smooth patches with grain, which compress about as photographs do."""
    random, writer = np.random.RandomState(0), mx.recordio.MXRecordIO(str(file), "w")
    for number in range(IMAGES):
        patches = mx.nd.array(random.randint(0, 256, (24, 32, 3)))
        image = mx.image.imresize(patches, 500, 375, 2).asnumpy() + random.normal(
            0, 9, (375, 500, 1)
        )
        writer.write(mx.recordio.pack_img((0, number, number, 0), image, quality=90))
    writer.close()


def records(mx: Any) -> Workload:
    scratch = tempfile.TemporaryDirectory()
    if not (file := Path(os.environ.get(FOLDER_VARIABLE, scratch.name), "images.rec")).exists():
        write_records(mx, file)
    settings = {"path_imgrec": str(file), "data_shape": (3, 224, 224), "batch_size": 32}
    settings |= {"resize": 256, "mean_r": 124, "mean_g": 116, "mean_b": 104, "verbose": False}
    settings |= {"std_r": 58, "std_g": 57, "std_b": 57}
    settings["preprocess_threads"] = int(os.environ.get("OMP_NUM_THREADS", 1))
    batches = mx.io.ImageRecordIter(**settings, shuffle=True, rand_crop=True, rand_mirror=True)

    def step() -> None:
        batches.reset()
        for batch in batches:
            batch.data[0].wait_to_read()

    @functools.cache
    def result() -> Any:
        """Of the middle of each image, since the libraries draw different crops."""
        with scratch:
            first = next(iter(mx.io.ImageRecordIter(**settings)))
            return np.abs(first.data[0].asnumpy()).mean((2, 3))

    return Workload(step, result)
