"""Functions of images, augmenters, and the iterators that apply them."""

# One case a line reads better than a wrapped one.
# ruff: noqa: E501

from __future__ import annotations

import json
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.image_files import IMAGES, as_bytes, png, write_records
from mxloom_conformance.scenarios.registry import scenario

_IMAGE = IMAGES[0].astype(float)
_PLANES = IMAGES.transpose(0, 3, 1, 2).astype(float)
_DOUBLED = _IMAGE.repeat(2, 0).repeat(2, 1)
_OBJECTS = np.array([[1, 0.25, 0, 0.5, 1]], np.float32)
_MIRRORED = np.array([[1, 0.5, 0, 0.75, 1]])


@scenario("DATA-4")
def images_are_decoded(check: Checker) -> None:
    (file := check.folder / "a.png").write_bytes(data := png(IMAGES[0]))
    image = check.api.make("image.imread", filename=file)
    check.has(image, "NDArray", dtype="uint8", to_array=_IMAGE)
    blue_first = check.api.make("image.imdecode", buf=data, to_rgb=False)
    check.close("with blue first", blue_first, _IMAGE[..., ::-1])
    check.has(check.api.make("image.imdecode", buf=data, flag=0), "NDArray", shape=[4, 6, 1])
    check.refuses("error", "image.imdecode", buf=b"no image")


@scenario("DATA-4")
def images_are_resized_and_cropped(check: Checker) -> None:
    whole, borders = [_IMAGE, [0, 0, 6, 4]], {"top": 1, "bot": 0, "left": 2, "right": 1}
    mean = np.array([1.0, 2, 3])
    cases: list[tuple[str, dict[str, Any], Any]] = [
        ("imresize", {"w": 3, "h": 2}, _IMAGE.reshape(2, 2, 3, 2, 3).mean((1, 3))),
        ("resize_short", {"size": 8, "interp": 0}, _DOUBLED),
        ("fixed_crop", {"x0": 1, "y0": 2, "w": 3, "h": 2}, _IMAGE[2:, 1:4]),
        ("center_crop", {"size": [2, 2]}, [_IMAGE[1:3, 2:4], [2, 1, 2, 2]]),
        ("random_crop", {"size": [6, 4]}, whole),
        ("random_size_crop", {"size": [6, 4], "area": [1.0, 1.0], "ratio": [1.5, 1.5]}, whole),
        ("copy_make_border", {**borders, "type": 1}, np.pad(_IMAGE, [(1, 0), (2, 1), (0, 0)], "edge")),
        ("color_normalize", {"mean": check.api.array(mean), "std": 2.0}, (_IMAGE - mean) / 2),
    ]  # fmt: skip
    for name, settings, expected in cases:
        result = check.session.call(f"image.{name}", src=check.api.array(_IMAGE), **settings)
        check.matches(name, result, expected)
    size = check.session.call("image.scale_down", src_size=[640, 480], size=[720, 120])
    check.equal("the size that fits", size, [640, 106])
    method = check.session.call("image.interpolation_for", interp=9, sizes=[4, 4, 2, 2])
    check.equal("the method for shrinking", method, 3)
    square = _PLANES[0, :, :, :4] / 255
    for name, angle in (("imrotate", {"rotation_degrees": 90.0}), ("random_rotate", {"angle_limits": [90.0, 90.0]})):  # fmt: skip
        turned = check.api.make(f"image.{name}", src=check.api.array(square), **angle)
        check.close(name, turned, np.rot90(square, 1, (1, 2)))


def _apply(check: Checker, augmenter: Handle) -> Handle:
    return check.api.make("Augmenter.apply", augmenter, src=check.api.array(_IMAGE))


@scenario("DATA-5")
def augmenters_change_an_image(check: Checker) -> None:
    api, make = check.api, check.api.make
    flip, none = make("HorizontalFlipAug.new", p=1.0), {"contrast": 0.0, "saturation": 0.0}
    basis = {"eigval": np.ones(3, np.float32), "eigvec": np.eye(3, dtype=np.float32)}
    cases: list[tuple[str, dict[str, Any], Any]] = [
        ("Sequential", {"ts": [flip, make("CenterCropAug.new", size=[6, 2])]}, _IMAGE[1:3, ::-1]),
        ("RandomOrder", {"ts": [flip, flip, flip]}, _IMAGE[:, ::-1]),
        ("Resize", {"size": 8, "interp": 0}, _DOUBLED),
        ("ForceResize", {"size": [12, 4], "interp": 0}, _DOUBLED[::2]),
        ("RandomCrop", {"size": [6, 4]}, _IMAGE),
        ("RandomSizedCrop", {"size": [6, 4], "area": [1.0, 1.0], "ratio": [1.5, 1.5]}, _IMAGE),
        *((f"{name.title()}Jitter", {name: 0.0}, _IMAGE) for name in ("brightness", *none)),
        ("ColorJitter", {"brightness": 0.0, **none}, _IMAGE),
        ("Lighting", {"alphastd": 0.0, **basis}, _IMAGE),
        ("ColorNormalize", {"mean": api.array([1, 1, 1]), "std": api.array([2] * 3)}, _IMAGE / 2 - 0.5),
        ("RandomGray", {"p": 1.0}, (_IMAGE @ [0.21, 0.72, 0.07])[..., None].repeat(3, 2)),
    ]  # fmt: skip
    for name, settings, expected in cases:
        check.close(name, _apply(check, make(f"{name}Aug.new", **settings)), expected)
    # Its matrices are rounded to three digits.
    same_hue = api.read(_apply(check, make("HueJitterAug.new", hue=0.0)))
    check.equal("whether the hue stayed", bool(np.abs(same_hue - _IMAGE).max() < 1), True)
    check.has(_apply(check, make("CastAug.new", typ="float64")), "NDArray", dtype="float64")
    steps = check.session.call("image.create_augmenter", data_shape=[3, 2, 4], mean=True)
    expected = _IMAGE[1:3, 1:5] - [123.68, 116.28, 103.53]
    check.close("the usual steps", _apply(check, make("SequentialAug.new", ts=steps)), expected)
    own = check.session.subclass("Augmenter", {"apply": lambda _, x: make("nd.negative", data=x)})
    check.close("a subclass", _apply(check, make("SequentialAug.new", ts=[own])), -_IMAGE)


@scenario("DATA-5")
def augmenters_describe_themselves(check: Checker) -> None:
    check.session.require("dynamic_members")
    for prefix in ("", "Det"):
        flip = check.api.make(f"{prefix}HorizontalFlipAug.new", p=0.5)
        text = check.session.call(f"{prefix}Augmenter.dumps", flip)
        check.equal("dumps", json.loads(text), [f"{prefix.lower()}horizontalflipaug", {"p": 0.5}])


@scenario("DATA-5")
def detection_augmenters_move_the_boxes(check: Checker) -> None:
    make, call = check.api.make, check.session.call

    def applied(augmenter: Handle) -> Any:
        given = {"src": check.api.array(_IMAGE), "label": _OBJECTS}
        return call("DetAugmenter.apply", augmenter, **given)

    flip, mirrored = make("DetHorizontalFlipAug.new", p=1.0), [_IMAGE[:, ::-1], _MIRRORED]
    own = check.session.subclass("DetAugmenter", {"apply": lambda _, x, label: [x, 2 * label]})
    whole = {"aspect_ratio_range": [1.5, 1.5], "area_range": [1.0, 1.0]}
    cases: list[tuple[Handle, Any]] = [
        (flip, mirrored),
        (make("DetRandomSelectAug.new", aug_list=[flip]), mirrored),
        (make("DetRandomSelectAug.new", aug_list=[own]), [_IMAGE, 2 * _OBJECTS]),
        (make("DetBorrowAug.new", augmenter=make("HorizontalFlipAug.new", p=1.0)), [mirrored[0], _OBJECTS]),
        (make("DetRandomCropAug.new", **whole), [_IMAGE, _OBJECTS]),
        (make("image.create_multi_rand_crop_augmenter", skip_prob=1.0), [_IMAGE, _OBJECTS]),
    ]  # fmt: skip
    for position, (augmenter, expected) in enumerate(cases):
        check.matches(f"augmenter {position}", applied(augmenter), expected)
    larger = {**whole, "area_range": [4.0, 4.0], "pad_val": [255.0] * 3}
    image, ((_, *edges),) = applied(make("DetRandomPadAug.new", **larger))
    left, top, right, bottom = np.rint(np.array(edges) * [24, 8, 24, 8]).astype(int)
    check.equal("the box's size", (right - left, bottom - top), (3, 4))
    check.close("the pixels in it", check.api.read(image)[top:bottom, left // 2], _IMAGE[:, 1])
    steps = call("image.create_det_augmenter", data_shape=[3, 8, 12], inter_method=0)
    check.matches("the first usual step", applied(steps[0]), [_DOUBLED, _OBJECTS])


@scenario("DATA-6")
def listed_images_become_batches(check: Checker) -> None:
    api, call = check.api, check.session.call
    for key, pixels in enumerate(IMAGES):
        (check.folder / f"{key}.png").write_bytes(png(pixels))
    (listing := check.folder / "a.lst").write_text("".join(f"{n}\t{n + 5}\t{n}.png\n" for n in range(3)))  # fmt: skip
    given = {"path_imglist": listing, "path_root": check.folder, "data_shape": [3, 4, 6]}
    batches = api.make("ImageIter.new", batch_size=2, **given)
    check.has(batches, "BaseImageIter", data_shape=[3, 4, 6], num_image=3)
    check.has(batches, "ImageIter", label_width=1)
    check.sets(batches, "BaseImageIter", shuffle=False)
    check.sets(batches, "ImageIter", auglist=[api.make("HorizontalFlipAug.new", p=1.0)])
    for chosen, pad in (([0, 1], 0), ([2, 0], 1)):
        expected = {"data": [_PLANES[chosen][..., ::-1]], "label": [np.add(chosen, 5)], "pad": pad}
        check.has(api.make("DataIter.next", batches), "DataBatch", **expected)
    call("BaseImageIter.hard_reset", batches)
    data = call("BaseImageIter.read_image", batches, fname="0.png")
    label, content = call("BaseImageIter.next_sample", batches)
    check.matches("a sample", [label, as_bytes(content)], [np.array([5]), data])
    image = api.make("BaseImageIter.imdecode", batches, s=data)
    call("BaseImageIter.check_valid_image", batches, data=image)
    flipped = api.make("ImageIter.augmentation_transform", batches, data=image)
    planes = call("BaseImageIter.postprocess_data", batches, datum=flipped)
    check.close("the steps one by one", planes, _PLANES[0, ..., ::-1])
    call("BaseImageIter.check_data_shape", batches, data_shape=[3, 1, 1])
    check.refuses("value", "BaseImageIter.check_data_shape", batches, data_shape=[2, 1, 1])


@scenario("DATA-6")
def objects_are_padded_into_batches(check: Checker) -> None:
    api, call, one = check.api, check.session.call, [2, 5, *_OBJECTS[0]]
    given = {"batch_size": 2, "data_shape": [3, 4, 6]}
    file = write_records(check.folder, [one, one])
    batches, other = (api.make("ImageDetIter.new", path_imgrec=file, **given) for _ in range(2))
    call("ImageDetIter.check_label_shape", other, label_shape=[2, 5])
    call("ImageDetIter.reshape", other, label_shape=[2, 5])
    call("ImageDetIter.sync_label_shape", batches, it=other)
    check.has(batches, "ImageDetIter", label_shape=[2, 5])
    check.sets(batches, "ImageDetIter", auglist=[api.make("DetHorizontalFlipAug.new", p=1.0)])
    expected = {"data": [_PLANES[:2, ..., ::-1]], "label": [np.array([[*_MIRRORED, [-1] * 5]] * 2)]}
    check.has(api.make("DataIter.next", batches), "DataBatch", **expected)
    sample = {"data": api.array(_IMAGE), "label": _OBJECTS}
    result = call("ImageDetIter.augmentation_transform", batches, **sample)
    check.matches("one sample", result, [_IMAGE[:, ::-1], _MIRRORED])
