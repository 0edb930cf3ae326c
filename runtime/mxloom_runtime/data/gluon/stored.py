"""Datasets that are read from files: records, folders of images, MNIST and CIFAR."""

from __future__ import annotations

import tarfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from mxloom_runtime.abi import log
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.numpy_array import in_current_mode
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import HOST
from mxloom_runtime.core.errors import BadIndexError, MXNetError
from mxloom_runtime.data import downloads
from mxloom_runtime.data.gluon.datasets import Dataset, checked_slice
from mxloom_runtime.data.image import functions, sources
from mxloom_runtime.formats import idx, records
from mxloom_runtime.formats.saving import replacing, together

Transform = Callable[[Any], Any] | None

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png")


class _Stored(Dataset):
    _transform: Transform = None

    def set_transform(self, transform: Transform) -> None:
        self._transform = transform

    def calls_host(self) -> bool:
        return bool(self._transform) or super().calls_host()

    def _count(self) -> int:
        raise NotImplementedError

    def _read(self, idx: int) -> Any:
        raise NotImplementedError

    def length(self) -> int:
        return self._count()

    def _at(self, idx: int) -> Any:
        if not -self._count() <= idx < self._count():
            raise BadIndexError(f"the dataset has only {self._count()} samples")
        return self._transformed(self._read(idx))

    def _transformed(self, sample: Any) -> Any:
        return self._transform(sample) if self._transform else sample


class RecordFileDataset(_Stored):
    def __init__(self, filename: str) -> None:
        self.filename, self._file = filename, records.RecordFile(filename)
        index = Path(filename).with_suffix(".idx")
        self._offsets = sources.record_offsets(self._file, str(index) if index.exists() else None)

    def _count(self) -> int:
        return len(self._offsets)

    def _read(self, idx: int) -> Any:
        return self._file.record_at(int(self._offsets[idx]))


class ImageRecordDataset(RecordFileDataset):
    def __init__(self, filename: str, flag: int, transform: Transform) -> None:
        super().__init__(filename)
        self.flag, self._transform = flag, transform

    def _read(self, idx: int) -> Any:
        record, place = super()._read(idx), self._file.place(int(self._offsets[idx]))
        try:
            header, data = records.unpack(record)
        except Failure as error:
            raise MXNetError(f"{place}: {error}") from None
        return functions.decoded(data, self.flag, True, place), header[1]


class ImageFolderDataset(_Stored):
    def __init__(self, root: str, flag: int, transform: Transform) -> None:
        self.root, self.flag, self._transform = str(Path(root).expanduser()), flag, transform
        self.synsets: list[str] = []
        self.items: list[tuple[str, int]] = []
        ignored = []
        for folder in sorted(Path(self.root).iterdir()):
            if not folder.is_dir():
                ignored.append(folder)
                continue
            for file in sorted(folder.iterdir()):
                # macOS leaves a `._NAME` beside each file on a foreign disk.
                if file.suffix.lower() in IMAGE_SUFFIXES and not file.name.startswith("._"):
                    self.items.append((str(file), len(self.synsets)))
                else:
                    ignored.append(file)
            self.synsets.append(folder.name)
        if ignored:
            count = len(ignored)
            log.warn(
                f"ignoring {count} files that are no class's JPEG or PNG, such as {ignored[0]}"
            )

    def _count(self) -> int:
        return len(self.items)

    def _read(self, idx: int) -> Any:
        file, label = self.items[idx]
        return functions.imread(file, self.flag, to_rgb=True), label


class PublishedDataset(_Stored):
    """Images in memory. Files that the folder lacks are downloaded."""

    name: ClassVar[str]

    def __init__(self, root: str | None, train: bool, transform: Transform) -> None:
        self._transform = transform
        images, labels = self._load(downloads.dataset_folder(root, self.name), train)
        self.images, self.labels = (
            in_current_mode(NDArray(np.array(images, order="C"), HOST)),
            labels.astype("int32"),
        )

    def _load(self, folder: Path, train: bool) -> tuple[Array, Array]:
        raise NotImplementedError

    def _fetched(self, file: Path, sha1: str) -> Path:
        if not file.exists():
            url = downloads.repository_file_url(f"gluon/dataset/{self.name}", file.name)
            downloads.download(url, str(file), False, sha1, retries=5, verify_ssl=True)
        return file

    def _count(self) -> int:
        return len(self.labels)

    def _read(self, idx: int) -> Any:
        # Only arrays keep their dtype across the ABI.
        return self.images.get_at((idx,)), np.asarray(self.labels[idx])

    def sliced(self, start: int | None, stop: int | None, step: int | None) -> Any:
        labels = self.labels[checked_slice(start, stop, step)]
        return self._transformed((self.images.get_at(((start, stop, step),)), labels))


class MNIST(PublishedDataset):
    name = "mnist"
    hashes: ClassVar = {
        "train-images-idx3-ubyte": "6c95f4b05d2bf285e1bfb0e7960c31bd3b3f8a7d",
        "train-labels-idx1-ubyte": "2a80914081dc54586dbdf242f9805a6b8d2a15fc",
        "t10k-images-idx3-ubyte": "c3a25af1f52dad7f726cce8cacb138654b760d48",
        "t10k-labels-idx1-ubyte": "763e7fa3757d93b0cdec073cef058b2004252c17",
    }

    def _load(self, folder: Path, train: bool) -> tuple[Array, Array]:
        files = [
            folder / name
            if (folder / name).is_file()
            else self._fetched(folder / f"{name}.gz", sha1)
            for name, sha1 in self.hashes.items()
            if name.startswith("train") == train
        ]
        images, labels = map(idx.read, files)
        if images.ndim != 3 or labels.shape != images.shape[:1]:
            shapes = images.shape, f", which does not fit that of {files[1]}, ", labels.shape
            raise MXNetError(f"{files[0]} has the shape ", *shapes)
        return images[..., None], labels


class FashionMNIST(MNIST):
    name = "fashion-mnist"
    hashes: ClassVar = {
        "train-images-idx3-ubyte": "0cf37b0d40ed5169c6b3aba31069a9770ac9043d",
        "train-labels-idx1-ubyte": "236021d52f1e40852b06a4c3008d8de8aef1e40b",
        "t10k-images-idx3-ubyte": "626ed6a7c06dd17c0eec72fa3be1740f146a2863",
        "t10k-labels-idx1-ubyte": "17f9ab60e7257a1620f4ad76bbbaf857c3920701",
    }


class CIFAR10(PublishedDataset):
    name = "cifar10"
    archive = "cifar-10-binary.tar.gz", "fab780a1e191a7eda0f345501ccd62d20f7ed891"
    training_files: Sequence[str] = tuple(f"data_batch_{number}.bin" for number in range(1, 6))
    test_file, label_bytes, label_position = "test_batch.bin", 1, 0

    def _load(self, folder: Path, train: bool) -> tuple[Array, Array]:
        names = self.training_files if train else [self.test_file]
        if missing := [name for name in names if not (folder / name).exists()]:
            _extract(self._fetched(folder / self.archive[0], self.archive[1]), missing)
        rows = np.concatenate([self._rows(folder / name) for name in names])
        images = rows[:, self.label_bytes :].reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)
        return images, rows[:, self.label_position]

    def _rows(self, file: Path) -> Array:
        data, width = np.frombuffer(file.read_bytes(), np.uint8), self.label_bytes + 3 * 32 * 32
        if not data.size or data.size % width:
            raise MXNetError(f"{file} has {data.size} bytes, which are not samples of {width}")
        return data.reshape(-1, width)


class CIFAR100(CIFAR10):
    name = "cifar100"
    archive = "cifar-100-binary.tar.gz", "a0bb982c76b83111308126cc779a992fa506b90b"
    training_files, test_file, label_bytes = ("train.bin",), "test.bin", 2

    def __init__(
        self, root: str | None, fine_label: bool, train: bool, transform: Transform
    ) -> None:
        self.label_position = int(fine_label)
        super().__init__(root, train, transform)


def _extract(archive: Path, names: Sequence[str]) -> None:
    """Only files of these names are written, beside the archive, whatever their paths in it."""
    try:
        with tarfile.open(archive) as tar, together():
            for member in tar:
                name = Path(member.name).name
                if name in names and member.isfile() and (source := tar.extractfile(member)):
                    with replacing(str(archive.with_name(name))) as file:
                        file.write(source.read())
    except (tarfile.TarError, EOFError) as error:
        raise MXNetError(f"{archive} is damaged: {error}; delete it to fetch it again") from None
