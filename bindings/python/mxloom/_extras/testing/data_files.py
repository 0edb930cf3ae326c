"""Data for tests and examples. A file that is already in its place is not downloaded."""

from __future__ import annotations

import bz2
import shutil
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mxloom import io

__all__ = [
    "DummyIter",
    "download",
    "download_model",
    "get_bz2_data",
    "get_cifar10",
    "get_mnist",
    "get_mnist_iterator",
    "get_mnist_pkl",
    "get_mnist_ubyte",
    "get_zip_data",
]

_SITE = "http://data.mxnet.io/"
_MNIST_FILES = [
    f"{part}-{kind}-ubyte" for part in ("train", "t10k") for kind in ("images-idx3", "labels-idx1")
]
_MODELS = {
    "imagenet1k-inception-bn": ("imagenet/inception-bn/Inception-BN", 126),
    **{
        f"imagenet1k-resnet-{depth}": (f"imagenet/resnet/{depth}-layers/resnet-{depth}", 0)
        for depth in (18, 34, 50, 101, 152)
    },
    **{
        f"imagenet1k-resnext-{name}": (f"imagenet/resnext/{depth}-layers/resnext-{name}", 0)
        for depth, name in ((50, "50"), (101, "101"), (101, "101-64x4d"))
    },
    "imagenet11k-resnet-152": ("imagenet-11k/resnet-152/resnet-152", 0),
}


def download(
    url: str,
    fname: str | None = None,
    dirname: str | None = None,
    overwrite: bool = False,
    retries: int = 5,
) -> str:
    """Fetches a file, by default under the address's last part, and gives its path."""
    from mxloom.gluon import utils

    path = Path(dirname or "", fname or url.rpartition("/")[2])
    return utils.download(url, path, overwrite, retries=retries)


def download_model(
    model_name: str, dst_dir: str = "./", meta_info: Mapping[str, Mapping[str, str]] | None = None
) -> tuple[str | None, int]:
    """Fetches a checkpoint. Gives its prefix, or None for an unknown name, and its epoch."""
    published = {
        name: {
            "symbol": f"{_SITE}models/{prefix}-symbol.json",
            "params": f"{_SITE}models/{prefix}-{epoch:04}.params",
        }
        for name, (prefix, epoch) in _MODELS.items()
    }
    if not (urls := (published if meta_info is None else meta_info).get(model_name)):
        return None, 0
    prefix = str(Path(dst_dir, model_name))
    download(urls["symbol"], f"{prefix}-symbol.json")
    download(urls["params"], f"{prefix}-0000.params")
    return prefix, 0


def get_zip_data(data_dir: str, url: str, data_origin_name: str) -> None:
    """Fetches a zip archive and unpacks it, unless the folder has the archive."""
    if not Path(data_dir, data_origin_name).exists():
        _unzip(url, data_dir, data_origin_name)


def _unzip(url: str, folder: str, name: str | None = None) -> None:
    with zipfile.ZipFile(download(url, name, folder)) as archive:
        archive.extractall(folder)


def get_bz2_data(data_dir: str, data_name: str, url: str, data_origin_name: str) -> None:
    """Fetches a bzip2 file and decompresses it, unless the folder has the result."""
    if (target := Path(data_dir, data_name)).exists():
        return
    archive = Path(download(url, data_origin_name, data_dir))
    with tempfile.TemporaryDirectory(dir=data_dir) as scratch:
        with bz2.open(archive) as source, (draft := Path(scratch, "draft")).open("wb") as file:
            shutil.copyfileobj(source, file)
        draft.replace(target)
    archive.unlink()


def get_mnist() -> dict[str, Any]:
    """MNIST as NumPy arrays, with pixels from 0 to 1. Its files are kept in the current folder."""
    from mxloom.gluon.data.vision import MNIST

    arrays = {}
    for part in ("train", "test"):
        digits = MNIST(".", train=part == "train")
        arrays[f"{part}_data"] = digits.images.asnumpy().transpose(0, 3, 1, 2) / np.float32(255)
        arrays[f"{part}_label"] = digits.labels.astype(np.int8)
    return arrays


def get_mnist_pkl() -> None:
    """Puts MNIST's pickle into the folder `data`."""
    download("http://deeplearning.net/data/mnist/mnist.pkl.gz", dirname="data")


def get_mnist_ubyte() -> None:
    """Puts MNIST's IDX files into the folder `data`."""
    if not all(Path("data", name).exists() for name in _MNIST_FILES):
        _unzip(f"{_SITE}mxnet/data/mnist.zip", "data")


def get_cifar10() -> None:
    """Puts CIFAR-10's record files into the folder `data/cifar`."""
    if not all(Path("data/cifar", name).exists() for name in ("train.rec", "test.rec")):
        _unzip(f"{_SITE}mxnet/data/cifar10.zip", "data")


def get_mnist_iterator(
    batch_size: int, input_shape: tuple[int, ...], num_parts: int = 1, part_index: int = 0
) -> tuple[io.MNISTIter, io.MNISTIter]:
    """Iterators for training and testing. Images are flat unless the shape has three axes."""
    get_mnist_ubyte()
    settings: dict[str, Any] = {"flat": len(input_shape) != 3, "input_shape": input_shape}
    settings |= {"batch_size": batch_size, "num_parts": num_parts, "part_index": part_index}
    files = [f"data/{name}" for name in _MNIST_FILES]
    return io.MNISTIter(files[0], files[1], **settings), io.MNISTIter(
        files[2], files[3], **settings
    )


class DummyIter(io.DataIter):
    """Repeats the first batch of another iterator without end, to time a model alone."""

    def __init__(self, real_iter: Any) -> None:
        super().__init__(real_iter.batch_size)
        self.real_iter = real_iter
        self.provide_data = real_iter.provide_data
        self.provide_label = real_iter.provide_label
        self.the_batch = next(iter(real_iter))

    def next(self) -> Any:
        return self.the_batch
