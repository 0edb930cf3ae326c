"""Functions of images, augmenters and transforms."""

# One group of arguments a line reads better than a wrapped one.
# ruff: noqa: E501

from __future__ import annotations

from typing import Any

import numpy as np

from mxloom_conformance.probes.notes import Notes
from mxloom_conformance.probes.registry import (
    Args,
    Made,
    Own,
    array,
    constructors,
    new,
    probe,
    vary,
)
from mxloom_conformance.protocol.values import Handle
from mxloom_conformance.scenarios.image_files import IMAGES, header, png

PHOTO = (np.arange(12 * 16 * 3).reshape(12, 16, 3) ** 2 * 37 % 251).astype(np.uint8)
OBJECTS = np.array([[1, 0.1, 0.2, 0.5, 0.9], [2, 0.55, 0.1, 0.95, 0.6]], np.float32)

_SMALL = IMAGES[0, :2, :3]
_DRAWS = 4


def _corner(notes: Notes, image: Handle) -> None:
    """See an image's shape, and a few of its pixels."""
    notes.get("NDArray.shape", image)
    flat = notes.make("NDArray.reshape", image, shape=[-1])
    size = notes.call("NDArray.size", image)
    places = notes.api.array(np.linspace(0, size - 1, min(size, 8)).round())
    notes.get("nd.take", a=flat, indices=places)


def _function(notes: Notes, key: str, args: Args) -> None:
    notes.call("random.seed", seed_state=1)
    result = notes.call(key, **args)
    notes.see(key, args.get("out", result))


def _augmenter(notes: Notes, key: str, args: Args) -> None:
    made, photo = notes.call(key, **args), notes.api.array(PHOTO)
    steps = made if isinstance(made, list) else [made]
    notes.call("random.seed", seed_state=1)
    for _ in range(_DRAWS if key.startswith(("image", "Det", "RandomGray", "Horizontal")) else 1):
        image, label = photo, OBJECTS
        for step in steps:
            if "det" in key.lower() or "multi" in key:
                image, label = notes.call("DetAugmenter.apply", step, src=image, label=label)
            else:
                image = notes.make("Augmenter.apply", step, src=image)
        _corner(notes, image)
        if label is not OBJECTS:
            notes.see("the objects", label)


def _transform(notes: Notes, key: str, args: Args) -> None:
    block, is_planar = notes.make(key, **args), key.startswith(("Rot", "RandomRot", "Norm"))
    image = notes.api.array(PHOTO.transpose(2, 0, 1)[:, :4, :5] / 255 if is_planar else PHOTO)
    notes.call("random.seed", seed_state=1)
    for _ in range(_DRAWS if key.startswith(("RandomApply", "RandomRot")) else 1):
        output = notes.api.run_block(block, image)
        if is_planar:
            notes.get("nd.slice_axis", data=output, axis=0, begin=2, end=3)
        else:
            _corner(notes, output)


def negating(notes: Notes) -> object:
    return lambda image: notes.make(
        "nd.negative", data=notes.make("NDArray.astype", image, dtype="float32")
    )


def _file(notes: Notes) -> Any:
    (file := notes.folder / "größe.png").write_bytes(png(_SMALL))
    return file


@probe("DATA-2", own=True)
def an_image_is_packed_at_a_quality(notes: Notes) -> None:
    sizes = [
        len(notes.call("recordio.pack_img", header=[0, 1.0, 2, 0], img=PHOTO, **more))
        for more in ({}, {"quality": 95}, {"quality": 20})
    ]
    notes.see(
        "whether it takes as much room, and less", [sizes[1] == sizes[0], sizes[2] < sizes[0]]
    )
    notes.see(
        "the grey image's shape",
        list(notes.call("recordio.unpack_img", s=header(1, 2) + png(_SMALL), iscolor=0)[1].shape),
    )


_SOURCE, _PLANES = array(PHOTO[:4, :5]), array(PHOTO[:4, :5, :1].transpose(2, 0, 1) / 255)
_OUT = array(np.zeros((2, 3, 3)), "uint8")
_COLOURS = {
    "brightness": 0.125,
    "contrast": 0.25,
    "saturation": 0.375,
    "hue": 0.5,
    "pca_noise": 0.75,
    "rand_gray": 0.4,
}
_NORMS = {"mean": np.array([1, 2, 3], np.float32), "std": array([2, 4, 8])}
_CROPS = {
    "min_object_covered": 0.6,
    "aspect_ratio_range": [0.5, 2.0],
    "area_range": [0.2, 0.8],
    "min_eject_coverage": 0.7,
}
_ZOOMS = {"zooming_in": {"zoom_in": True}, "zooming_out": {"zoom_out": True}}

# fmt: off
vary("DATA-4", ["image.imread", "image.imdecode"], _function, {"filename": Made(_file), "buf": png(_SMALL)}, grey={"flag": 0}, blue_first={"to_rgb": False, "out": _OUT},
     an_array={"buf": array(np.frombuffer(png(_SMALL), np.uint8), "uint8")}, a_host_array={"buf": np.frombuffer(png(_SMALL), np.uint8)})
vary("DATA-4", "image.imresize", _function, {"src": _SOURCE, "w": 3, "h": 2}, settings={"interp": 0, "out": array(np.zeros((2, 3, 3)))})
vary("DATA-4", "image.copy_make_border", _function, {"src": array([[[1, 2, 3]]]), "top": 1, "bot": 0, "left": 0, "right": 2}, a_value={"value": 7.0, "out": array(np.zeros((2, 3, 3)))}, a_colour={"values": [4.0, 5.0, 6.0]})
vary("DATA-4", "image.fixed_crop", _function, {"src": _SOURCE, "x0": 1, "y0": 0, "w": 4, "h": 3, "size": [2, 1]}, nearest_pixels={"interp": 0})
vary("DATA-4", "image.center_crop", _function, {"src": array(PHOTO[:2, :2, :1]), "size": [3, 4]}, nearest_pixels={"interp": 0})
vary("DATA-4", ["image.random_crop", "image.random_size_crop"], _function, Own(src=array(PHOTO[:3, :3, :1]), size=[4, 5], area=[0.4, 0.9], ratio=[0.5, 2.0]), nearest_pixels={"interp": 0}, a_large_image={"src": array(PHOTO[..., :1]), "size": [2, 1]})
vary("DATA-4", "image.imrotate", _function, {"src": _PLANES, "rotation_degrees": 30.0}, **_ZOOMS)
vary("DATA-4", "image.random_rotate", _function, Own(src=_PLANES, angle_limits=[20.0, 40.0]), **_ZOOMS)
vary("DATA-4", "image.scale_down", _function, {"src_size": [64, 48], "size": [30, 100]})
vary("DATA-4", "image.color_normalize", _function, Own(src=array(_SMALL), mean=_NORMS["mean"], std=_NORMS["std"]))

vary("DATA-5", "image.create_augmenter", _augmenter, Own(data_shape=[3, 4, 6]), settings={**_COLOURS, **_NORMS, "resize": 8, "rand_crop": True, "inter_method": 0},
     random_sizes={"rand_crop": True, "rand_resize": True}, mirroring={"rand_mirror": True})
vary("DATA-5", "image.create_det_augmenter", _augmenter, Own(data_shape=[3, 4, 6]), settings={**_COLOURS, **_NORMS, "resize": 8, "rand_mirror": True, "inter_method": 0},
     crops={**_CROPS, "rand_crop": 0.9}, one_attempt={"rand_crop": 1.0, "min_object_covered": 0.9, "max_attempts": 1}, padding={"rand_pad": 0.8, "pad_val": [1.0, 2.0, 3.0]})
vary("DATA-5", ["image.create_multi_rand_crop_augmenter", "DetRandomCropAug.new"], _augmenter, Own(), crops=_CROPS, one_attempt={"min_object_covered": 0.9, "max_attempts": 1}, skipping={"skip_prob": 0.75})
vary("DATA-5", "DetRandomPadAug.new", _augmenter, Own(), settings={"aspect_ratio_range": [0.5, 2.0], "area_range": [1.5, 2.0], "pad_val": [1.0, 2.0, 3.0]}, one_attempt={"aspect_ratio_range": [0.2, 1.5], "area_range": [1.0, 1.5], "max_attempts": 1})
vary("DATA-5", "DetRandomSelectAug.new", _augmenter, Own(aug_list=[new("DetHorizontalFlipAug.new", p=1.0)]), skipping={"skip_prob": 0.75})
vary("DATA-5", constructors("RandomCropAug CenterCropAug RandomSizedCropAug"), _augmenter, Own(size=[18, 14], area=[0.4, 0.9], ratio=[0.5, 2.0]), nearest_pixels={"interp": 0})
vary("DATA-5", constructors("BrightnessJitterAug ContrastJitterAug SaturationJitterAug HueJitterAug ColorJitterAug LightingAug RandomGrayAug HorizontalFlipAug DetHorizontalFlipAug"), _augmenter,
     Own(_COLOURS, p=0.4, alphastd=0.5, eigval=np.array([9, 5, 2], np.float32), eigvec=array(np.arange(9).reshape(3, 3))))

vary("DATA-5", constructors("Resize CenterCrop"), _transform, {"size": [20, 14]}, nearest_pixels={"interpolation": 0}, its_ratio={"size": 6, "keep_ratio": True})
vary("DATA-5", "CropResize.new", _transform, {"x": 1, "y": 2, "width": 7, "height": 5}, a_size={"size": [4, 3], "interpolation": 0})
vary("DATA-5", "RandomResizedCrop.new", _transform, Own(size=[5, 3]), settings={"scale": [0.4, 0.6], "ratio": [1.5, 2.0], "interpolation": 0})
vary("DATA-5", "Rotate.new", _transform, {"rotation_degrees": 30.0}, **_ZOOMS)
vary("DATA-5", "RandomRotation.new", _transform, Own(angle_limits=[20.0, 40.0]), **_ZOOMS)
vary("DATA-5", "RandomColorJitter.new", _transform, Own(), settings=_COLOURS)
vary("DATA-5", constructors("RandomBrightness RandomContrast RandomSaturation RandomHue RandomLighting"), _transform, Own(_COLOURS, alpha=0.75))
vary("DATA-5", "RandomApply.new", _transform, Own(transforms=new("CenterCrop.new", size=[2, 2])), a_probability={"p": 0.05})
vary("DATA-5", "Compose.new", _transform, Own(transforms=[Made(negating)]))
vary("DATA-5", "Normalize.new", _transform, {}, settings={"mean": [0.125, 0.25, 0.5], "std": [2.0, 3.0, 4.0]})
# fmt: on
