"""Gluon's datasets of images, its transforms, and downloads that are already there."""

# One case a line reads better than a wrapped one.
# ruff: noqa: E501

from __future__ import annotations

import hashlib
import struct
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.image_files import IMAGES, png, write_records
from mxloom_conformance.scenarios.registry import difference, scenario

_IMAGE = IMAGES[0].astype(float)


def _require_sample(check: Checker, dataset: Handle, idx: int, image: Any, label: int) -> None:
    fetch = "Dataset.arrays" if check.session.supports("static_members") else "Dataset.item"
    pixels, found = check.items("a sample", check.session.call(fetch, dataset, idx=idx), 2)
    check.close("its image", pixels, image)
    found = check.api.read(found) if isinstance(found, Handle) else found
    check.equal("its label", float(np.ravel(found)[0]), label)


@scenario("DATA-8")
def records_and_folders_are_datasets(check: Checker) -> None:
    make, file = check.api.make, write_records(check.folder)
    check.has(make("RecordFileDataset.new", filename=file), "Dataset", length=3)
    recorded = make("ImageRecordDataset.new", filename=file)
    check.has(recorded, "RecordFileDataset", filename=str(file))
    check.sets(recorded, "ImageRecordDataset", flag=1)
    _require_sample(check, recorded, 1, IMAGES[1], 6)
    files = [check.folder / "root" / name / "a.png" for name in ("cat", "dog")]
    for each, image in zip(files, IMAGES, strict=False):
        each.parent.mkdir(parents=True)
        each.write_bytes(png(image))
    folder, items = make("ImageFolderDataset.new", root=check.folder / "root"), [*map(str, files)]
    check.has(folder, "ImageFolderDataset", synsets=["cat", "dog"], root=str(check.folder / "root"))
    check.has(folder, "ImageFolderDataset", items=[[items[0], 0], [items[1], 1]])
    changes = {"flag": 1, "root": "moved", "synsets": ["dog"], "items": [[items[1], 4]]}
    check.sets(folder, "ImageFolderDataset", **changes)
    _require_sample(check, folder, 0, IMAGES[1], 4)


@scenario("DATA-8")
def published_datasets_are_read_from_their_folder(check: Checker) -> None:
    make, given = check.api.make, {"root": check.folder, "train": False}
    digits = IMAGES[..., :1]
    idx = struct.pack(">4i", 2051, 3, 4, 6) + digits.tobytes()
    (check.folder / "t10k-images-idx3-ubyte").write_bytes(idx)
    (check.folder / "t10k-labels-idx1-ubyte").write_bytes(struct.pack(">2i", 2049, 3) + b"\7\5\3")
    for name in ("MNIST", "FashionMNIST"):
        _require_sample(check, dataset := make(f"{name}.new", **given), 1, digits[1], 5)
    check.has(dataset, "PublishedDataset", images=digits, labels=np.array([7, 5, 3]))
    fewer = {"images": check.api.array(digits[2:]), "labels": np.array([9], np.int32)}
    check.sets(dataset, "PublishedDataset", **fewer)
    _require_sample(check, dataset, 0, digits[2], 9)
    planes = np.resize(IMAGES, (3, 32, 32))
    (check.folder / "test_batch.bin").write_bytes(b"\4" + planes.tobytes())
    (check.folder / "test.bin").write_bytes(b"\2\11" + planes.tobytes())
    for name, settings, label in (("CIFAR10", {}, 4), ("CIFAR100", {"fine_label": True}, 9)):
        dataset = make(f"{name}.new", **given, **settings)
        _require_sample(check, dataset, 0, planes.transpose(1, 2, 0), label)


@scenario("DATA-8")
def a_file_with_the_right_hash_is_not_downloaded(check: Checker) -> None:
    call, draft, file = check.session.call, check.folder / "draft", check.folder / "a.bin"
    draft.write_bytes(b"abc")
    call("gluon.utils.replace_file", src=draft, dst=file)
    digest = hashlib.sha1(b"abc").hexdigest()
    for claimed, is_right in ((digest, True), (digest[::-1], False)):
        verdict = call("gluon.utils.check_sha1", filename=file, sha1_hash=claimed)
        check.equal("whether the hash fits", verdict, is_right)
    # This is no address, so even a wrong binding fetches nothing.
    found = call("gluon.utils.download", url="nowhere/a.bin", path=check.folder, sha1_hash=digest)
    check.equal("the file", found, str(file))
    if check.session.supports("dynamic_members"):
        url = call("gluon.utils.repository_file_url", namespace="a", filename="b")
        check.equal("an address", url, call("gluon.utils.repository_url") + "a/b")


@scenario("LIB-4")
def samplers_select_samples(check: Checker) -> None:
    make = check.api.make
    check.has(make("IntervalSampler.new", length=5, interval=2), "Sampler", indices=[0, 2, 4, 1, 3])
    numbers = make("SimpleDataset.new", data=[4, 7, 9])
    large = make("FilterSampler.new", fn=lambda number: number > 5, dataset=numbers)
    check.has(large, "Sampler", indices=[1, 2])
    check.has(make("Dataset.sample", numbers, sampler=large), "Dataset", length=2)


@scenario("DATA-5")
def transforms_prepare_an_image(check: Checker) -> None:
    make, planes = check.api.make, _IMAGE.transpose(2, 0, 1)
    middle, square = make("CenterCrop.new", size=[2, 2]), planes[..., :4] / 255
    nudges = ("brightness", "contrast", "saturation", "hue")
    cases: list[tuple[str, dict[str, Any], Any, Any]] = [
        ("Compose", {"transforms": [middle, make("ToTensor.new")]}, _IMAGE, planes[:, 1:3, 2:4] / 255),
        ("RandomApply", {"transforms": [middle], "p": 1.0}, _IMAGE, _IMAGE[1:3, 2:4]),
        ("Cast", {"dtype": "int32"}, _IMAGE + 0.5, _IMAGE),
        ("Normalize", {"mean": [1.0], "std": [2.0]}, planes, (planes - 1) / 2),
        ("Resize", {"size": [12, 4], "interpolation": 0}, _IMAGE, _IMAGE.repeat(2, 1)),
        ("CropResize", {"x": 1, "y": 2, "width": 3, "height": 2}, _IMAGE, _IMAGE[2:, 1:4]),
        ("RandomResizedCrop", {"size": [6, 4], "scale": [1.0, 1.0], "ratio": [1.5, 1.5]}, _IMAGE, _IMAGE),
        ("Rotate", {"rotation_degrees": 90.0}, square, np.rot90(square, 1, (1, 2))),
        ("RandomRotation", {"angle_limits": [1.0, 9.0], "rotate_with_proba": 0.0}, square, square),
        ("RandomFlipLeftRight", {}, _IMAGE[:, [0, 0]], _IMAGE[:, [0, 0]]),
        ("RandomFlipTopBottom", {}, _IMAGE[[0, 0]], _IMAGE[[0, 0]]),
        *((f"Random{name.title()}", {name: 0.0}, _IMAGE, _IMAGE) for name in nudges),
        ("RandomColorJitter", {"contrast": 1e-9}, _IMAGE, _IMAGE),
        ("RandomLighting", {"alpha": 0.0}, _IMAGE, _IMAGE),
    ]  # fmt: skip
    for name, settings, given, expected in cases:
        result = check.api.run_block(make(f"{name}.new", **settings), check.api.array(given))
        check.close(name, result, expected)


@difference("DATA-5", mxloom=np.full((1, 1, 3), 29.9), mxnet=np.zeros((1, 1, 3)))
def red_without_saturation(check: Checker) -> object:
    red = check.api.array([[[100, 0, 0]]])
    return check.api.make("nd.image.random_saturation", data=red, min_factor=0.0, max_factor=0.0)
