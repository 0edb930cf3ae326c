"""The iterators, datasets and samplers."""

# One group of arguments a line reads better than a wrapped one.
# ruff: noqa: E501

from __future__ import annotations

import functools
import struct
from pathlib import Path
from typing import Any

import numpy as np

from mxloom_conformance.probes.families.images import OBJECTS, PHOTO, negating
from mxloom_conformance.probes.inputs import text_file, values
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
from mxloom_conformance.scenarios.image_files import IMAGES, frame, header, png, write_records

_SAMPLES = 3
_SEED = 2
"""One with which even three samples are shuffled into another order."""


def see_descriptions(notes: Notes, descriptions: list[Any] | None) -> None:
    for each in descriptions or ():
        # In Python a description is a pair too, and crosses as one.
        if isinstance(each, Handle):
            notes.get("DataDesc.name", each)
            notes.get("DataDesc.shape", each)
        else:
            notes.see("an input's name", each[0])
            notes.see("an input's shape", each[1])


def _iterator(notes: Notes, key: str, args: Args, epochs: int = 1) -> None:
    notes.call("random.seed", seed_state=_SEED)
    batches = notes.make(key, **args)
    for part in ("data", "label"):
        see_descriptions(notes, notes.call(f"DataIter.provide_{part}", batches))
    for epoch in range(epochs):
        if epoch:
            notes.call("DataIter.reset", batches)
        while batch := notes.call("DataIter.next", batches):
            for field in ("data", "label", "pad"):
                notes.get(f"DataBatch.{field}", batch)
            if "pin_memory" in args:
                (data,) = notes.call("DataBatch.data", batch)
                notes.properties(notes.make("NDArray.context", data), "Context")
        notes.see("the end of an epoch", None)


_twice = functools.partial(_iterator, epochs=2)


def _photo(number: int, channels: int = 3) -> Any:
    pixels = np.roll(PHOTO, number, 1)
    return np.dstack([pixels, pixels[..., 0] // 2])[..., :channels]


def _records(labels: list[Any], channels: int = 3, count: int = _SAMPLES) -> Made:
    def write(notes: Notes) -> object:
        frames = [
            frame(header(labels[key], key) + png(_photo(key, channels))) for key in range(count)
        ]
        # The index has the records in another order, and so shows whether it is read.
        index = [f"{key}\t{sum(map(len, frames[:key]))}\n" for key in range(count)]
        (notes.folder / "images.idx").write_text("".join(index[1:] + index[:1]))
        (file := notes.folder / "größe.rec").write_bytes(b"".join(frames))
        return file

    return Made(write)


def _folder_of_images(notes: Notes) -> Path:
    (folder := notes.folder / "root" / "größe").mkdir(parents=True, exist_ok=True)
    for key in range(_SAMPLES):
        (folder / f"{key}.png").write_bytes(png(_photo(key)[:2, :2]))
    return folder


def _digits(labels: bool) -> Made:
    def write(notes: Notes) -> object:
        content = (
            struct.pack(">2i", 2049, 4) + b"\7\5\3\1"
            if labels
            else struct.pack(">4i", 2051, 4, 1, 2) + bytes(range(0, 240, 30))
        )
        (file := notes.folder / f"digits{labels:d}").write_bytes(content)
        return file

    return Made(write)


def _mean_image(notes: Notes) -> object:
    notes.call(
        "nd.save",
        fname=(file := notes.folder / "mean.nd"),
        data=[notes.api.array(values(3, 1, 2) * 8)],
    )
    return file


def _sampler(notes: Notes, key: str, args: Args) -> None:
    notes.get(
        "Sampler.batches" if key.startswith("Batch") else "Sampler.indices", notes.make(key, **args)
    )


def _dataset(notes: Notes, key: str, args: Args) -> None:
    if "root" not in args and "filename" not in args:
        args["root"] = notes.folder
        (notes.folder / "t10k-images-idx3-ubyte").write_bytes(
            struct.pack(">4i", 2051, 1, 4, 6) + IMAGES[0, ..., 0].tobytes()
        )
        (notes.folder / "t10k-labels-idx1-ubyte").write_bytes(struct.pack(">2i", 2049, 1) + b"\7")
        for name, labels in (("test_batch.bin", b"\4"), ("test.bin", b"\2\11")):
            (notes.folder / name).write_bytes(labels + np.resize(IMAGES, 3072).tobytes())
    fetch = "Dataset.arrays" if notes.session.supports("static_members") else "Dataset.item"
    notes.get("NDArray.shape", notes.call(fetch, notes.make(key, **args), idx=0)[0])


def _flattening(notes: Notes) -> object:
    def flattened(*fields: Any) -> object:
        # Python passes a sample's fields one by one.
        image = fields[0] if fields[1:] else fields[0][0]
        return [notes.make("NDArray.reshape", image, shape=[-1]), 0]

    return flattened


@probe("LIB-4", own=True)
def a_transform_runs_at_once_or_on_demand(notes: Notes) -> None:
    calls: list[object] = []
    pairs = notes.make(
        "ArrayDataset.new", columns=[notes.api.array(values(2, 1)), values(2, 1).astype(np.float32)]
    )
    keys = (
        ("transform_arrays", "transform_first_array")
        if notes.session.supports("static_members")
        else ("transform", "transform_first")
    )

    def counting(*fields: object) -> object:
        calls.append(fields)
        return list(fields) if fields[1:] else fields[0]

    for key in keys:
        for more in ({}, {"lazy": False}):
            notes.make(f"Dataset.{key}", pairs, fn=counting, **more)
            notes.see("the number of calls", len(calls))
    mixed = notes.make("ArrayDataset.new", columns=[pairs, [5, 6]])
    notes.get("Dataset.length", mixed)


@probe("LIB-4")
def an_iterator_and_a_batch_keep_their_fields(notes: Notes) -> None:
    notes.get("DataIter.batch_size", notes.make("DataIter.new", batch_size=3))
    notes.get("DataBatch.pad", notes.api.batch([[1]], pad=2))


@probe("DATA-1", own=True)
def a_record_has_a_name_for_its_key(notes: Notes) -> None:
    files = {"idx_path": notes.folder / "größe.idx", "uri": notes.folder / "größe.rec"}
    files["idx_path"].write_text("007\t0\n")
    files["uri"].write_bytes(frame(b"a"))
    for kind in ("whole_number", "text"):
        reader = notes.make("MXIndexedRecordIO.new", **files, flag="r", key_type=kind)
        notes.see("its keys", list(map(str, notes.call("MXIndexedRecordIO.keys", reader))))


@probe("DATA-6", own=True)
def readers_check_the_shapes_that_they_are_given(notes: Notes) -> None:
    files = {
        "image": _digits(False).make(notes),
        "label": _digits(True).make(notes),
        "batch_size": 2,
    }
    for name in ("input_shape", "data_shape"):
        for shape in ([2, 1], [3, 1]):
            notes.attempt("MNISTIter.new", **files, **{name: shape})
    given = {"path_imgrec": _records(_BOXES).make(notes), "data_shape": [3, 1, 2], "batch_size": 2}
    notes.attempt("ImageDetRecordIter.new", **given, label_width=7)


@probe("DATA-6", own=True)
def an_unknown_setting_of_a_reader_gives_a_warning(notes: Notes) -> None:
    for key in constructors(
        "ImageRecordIter ImageRecordUInt8Iter ImageRecordInt8Iter ImageDetRecordIter"
    ):
        file = _records(_BOXES if "Det" in key else [5, 6, 7]).make(notes)
        with notes.check.warns():
            notes.make(
                key, path_imgrec=file, data_shape=[3, 1, 2], batch_size=2, ignored={"colour": 1}
            )


@probe("LIB-4", own=True)
def a_simple_dataset_holds_its_items(notes: Notes) -> None:
    numbers = notes.make("SimpleDataset.new", data=[4, 7, 9])
    notes.get(
        "Sampler.indices",
        notes.make("FilterSampler.new", fn=lambda number: number == 9, dataset=numbers),
    )


@probe("DATA-8", own=True)
def a_file_is_fetched_again_if_asked_or_if_it_is_wrong(notes: Notes) -> None:
    """This is no address, so each attempt fails at once, and nothing is fetched."""
    (notes.folder / "a.bin").write_bytes(b"abc")
    given = {"url": "nowhere/a.bin", "path": notes.folder}
    for more in ({"overwrite": True}, {"sha1_hash": "0" * 40}, {"retries": -1}):
        notes.attempt("gluon.utils.download", **given, **more)
    with notes.check.warns():
        notes.call("gluon.utils.download", **given, verify_ssl=False)


@probe("DATA-6")
def a_detection_iterator_gets_another_shape(notes: Notes) -> None:
    file = _records([[2, 5, *OBJECTS[0].tolist()]] * _SAMPLES).make(notes)
    batches = notes.make("ImageDetIter.new", path_imgrec=file, batch_size=1, data_shape=[3, 2, 2])
    notes.call("ImageDetIter.reshape", batches, data_shape=[3, 4, 1])
    notes.get("BaseImageIter.data_shape", batches)
    notes.attempt("ImageDetIter.check_label_shape", batches, label_shape=[1, 4])
    notes.attempt("ImageDetIter.check_label_shape", batches, label_shape=[1, 5])


_NAMES = {"data_name": "größe", "label_name": "答え"}
_PART = {"num_parts": 2, "part_index": 1}
_ROWS, _LABELS = values(5, 1).astype(np.float32), array(np.arange(5))
_SOURCE = new("NDArrayIter.new", data=array(_ROWS[:3]), label=array([1, 2, 3]), batch_size=1)
_INDEX = Made(lambda notes: notes.folder / "images.idx")
_BOXES = [
    [2, 5, *OBJECTS.ravel().tolist()],
    [2, 5, *OBJECTS[0].tolist()],
    [2, 5, *OBJECTS[1].tolist()],
]
_MEANS = {
    "mean_r": 10.0,
    "mean_g": 20.0,
    "mean_b": 30.0,
    "std_r": 2.0,
    "std_g": 4.0,
    "std_b": 8.0,
    "scale": 0.5,
}
_READING: dict[str, Args] = {
    "names_and_means": {**_NAMES, **_MEANS, "preprocess_threads": 1, "prefetch_buffer": 1},
    # MXNet cuts a file into parts by its bytes, and mxloom by its records.
    "a_part": Own(_PART),
    "shuffling": Own(shuffle=True, seed=3),
    "an_index": Own(path_imgidx=_INDEX),
    "doubles": Own(dtype="float64"),
    "no_rounding": Own(round_batch=False),
    "a_mean_image": Own(mean_img=Made(_mean_image)),
    "resizing": {"resize": 4, "inter_method": 0},
}

# fmt: off
vary("MOD-12", "NDArrayIter.new", _twice, {"data": _ROWS, "label": _LABELS, "batch_size": 2}, names={**_NAMES, "last_batch_handle": "discard"}, shuffling=Own(shuffle=True, last_batch_handle="pad"),
     lists={"data": [_ROWS], "label": {"答え": _LABELS}})
vary("LIB-5", "CSVIter.new", _twice, {"data_csv": text_file("größe.csv", "1,2\n3,4\n5,6\n"), "data_shape": [2], "batch_size": 2},
     settings={**_NAMES, "label_csv": text_file("labels.csv", "1,0\n2,0\n3,1\n"), "label_shape": [2], "dtype": "int32", "prefetch_buffer": 1}, no_rounding=Own(round_batch=False), a_part=Own(_PART))
vary("DATA-6", "LibSVMIter.new", _twice, {"data_libsvm": text_file("größe.txt", "1 0:0.5\n-2 1:3\n3 1:2\n"), "data_shape": [2], "batch_size": 2},
     settings={**_NAMES, "label_libsvm": text_file("labels.txt", "0 0:1\n0 2:2\n0 1:3\n"), "label_shape": [3], "prefetch_buffer": 1}, doubles=Own(dtype="float64"), no_rounding=Own(round_batch=False), a_part=Own(_PART, batch_size=1))
vary("FMT-10", "MNISTIter.new", _iterator, {"image": _digits(False), "label": _digits(True), "batch_size": 2, "shuffle": False, "silent": True},
     settings={**_NAMES, "flat": True}, shuffling=Own(shuffle=True, seed=3), a_part=_PART)
vary("DATA-7", "ResizeIter.new", _twice, {"data_iter": _SOURCE, "size": 2}, no_reset={"reset_internal": False})
vary("DATA-7", "PrefetchingIter.new", _iterator, {"iters": [_SOURCE]}, names={"rename_data": [{"data": "größe"}], "rename_label": [{"softmax_label": "答え"}]})
_PAIRS = new("ArrayDataset.new", columns=[array(_ROWS[:4]), array(_ROWS[1:])])
vary("DATA-7", "DataLoaderIter.new", _iterator, {"loader": new("DataLoader.new", dataset=_PAIRS, batch_size=2)}, settings=Own(_NAMES, dtype="float64"))
vary("LIB-4", "DataLoader.new", _iterator, Own(dataset=_PAIRS, batch_size=3), shuffling={"shuffle": True}, batching={"batchify_fn": lambda samples: samples[-1]},
     tuning={"pin_memory": True, "pin_device_id": 1, "auto_reload": True, "last_batch": "keep"})
vary("LIB-4", "IntervalSampler.new", _sampler, {"length": 5, "interval": 2}, no_rollover={"rollover": False})
vary("LIB-4", "BatchSampler.new", _sampler, {"sampler": new("SequentialSampler.new", length=5), "batch_size": 2}, discarding={"last_batch": "discard"}, rolling_over={"last_batch": "rollover"})
vary("DATA-8", constructors("MNIST FashionMNIST CIFAR10 CIFAR100"), _dataset, Own(train=False), a_transform={"transform": Made(_flattening)})
vary("DATA-8", constructors("ImageRecordDataset ImageFolderDataset"), _dataset, Own(filename=Made(lambda notes: write_records(notes.folder)), root=Made(lambda notes: _folder_of_images(notes).parent)), grey={"flag": 0}, a_transform={"transform": Made(_flattening)})

vary("DATA-6", constructors("ImageRecordIter ImageRecordUInt8Iter ImageRecordInt8Iter"), _iterator, {"path_imgrec": _records([5, 6, 7]), "data_shape": [3, 1, 2], "batch_size": 2}, **_READING,
     listed_labels={"label_width": 2, "path_imglist": text_file("a.lst", "0\t1\t2\ta\n1\t3\t4\tb\n2\t5\t6\tc\n"), "mirror": True},
     transparency=Own(path_imgrec=_records([5, 6, 7], 4), data_shape=[4, 1, 1], mean_a=40.0, std_a=16.0),
     a_border={"pad": 1, "fill_value": 9, "resize": 1, "data_shape": [3, 3, 2], "batch_size": 3, "inter_method": 0},
     random_colours=Own(brightness=0.125, contrast=0.25, saturation=0.375, pca_noise=0.5, random_h=20, random_s=30, random_l=40, max_random_contrast=0.2, max_random_illumination=9.0, seed_aug=5),
     random_places=Own(rand_crop=True), random_mirroring=Own(rand_mirror=True),
     random_areas=Own(random_resized_crop=True, min_random_area=0.2, max_random_area=0.6, min_aspect_ratio=0.5, max_aspect_ratio=1.5),
     random_squares=Own(min_crop_size=3, max_crop_size=9),
     random_warps=Own(min_random_scale=0.4, max_random_scale=1.6, min_img_size=13.0, max_img_size=15.0, max_rotate_angle=30, max_shear_ratio=0.25), a_rotation=Own(rotate=30))
_CROPPING = Own(rand_crop_prob=0.9, min_crop_scales=[0.3], max_crop_scales=[0.8], min_crop_aspect_ratios=[0.5], max_crop_aspect_ratios=[2.0])
vary("DATA-6", "ImageDetRecordIter.new", _iterator, {"path_imgrec": _records(_BOXES), "data_shape": [3, 1, 2], "batch_size": 2}, **_READING,
     wide_labels={"label_pad_width": 13, "label_pad_value": -7.0}, listed_labels=Own(label_width=7, path_imglist=text_file("a.lst", "".join(f"{n}\t2\t5\t{n}\t0\t0\t1\t1\ta\n" for n in range(3)))),
     transparency=Own(path_imgrec=_records(_BOXES, 4), data_shape=[4, 1, 1], mean_a=40.0, std_a=16.0),
     shrinking=Own(resize_mode="shrink", data_shape=[3, 2, 2]), fitting=Own(resize_mode="fit", data_shape=[3, 2, 2]), stretching={"resize_mode": "force"},
     random_borders=Own(rand_pad_prob=0.9, max_pad_scale=3.0, fill_value=9, rand_mirror_prob=0.5, seed_aug=5),
     random_colours=Own(random_hue_prob=0.9, max_random_hue=20, random_saturation_prob=0.8, max_random_saturation=30, random_illumination_prob=0.7, max_random_illumination=40, random_contrast_prob=0.95, max_random_contrast=0.25),
     crops_by_overlap=Own(_CROPPING, min_crop_overlaps=[0.25], max_crop_overlaps=[0.35], crop_emit_mode="center"),
     crops_by_their_coverage=Own(_CROPPING, min_crop_sample_coverages=[0.5], max_crop_sample_coverages=[0.6]),
     crops_by_object_coverage=Own(_CROPPING, min_crop_object_coverages=[0.5], max_crop_object_coverages=[0.65]),
     few_trials=Own(_CROPPING, min_crop_overlaps=[0.5], num_crop_sampler=2, max_crop_trials=[1, 2]),
     overlapping_objects=Own(_CROPPING, crop_emit_mode="overlap", emit_overlap_thresh=0.05))

_LISTED = {"path_root": Made(_folder_of_images), "path_imgrec": None}
_TAKING: dict[str, Args] = {"names": {**_NAMES, "last_batch_handle": "discard", "dtype": "int32"}, "a_part": Own(_PART, path_imgidx=_INDEX, batch_size=1), "shuffling": Own(shuffle=True, path_imgidx=_INDEX), "settings": {"settings": {"mean": True}}}
vary("DATA-6", "ImageIter.new", _iterator, {"path_imgrec": _records([5, 6, 7]), "data_shape": [3, 1, 2], "batch_size": 2}, **_TAKING,
     a_list={**_LISTED, "label_width": 2, "imglist": [[1, 2, "0.png"], [3, 4, "2.png"]]}, augmenters={"aug_list": [new("ForceResizeAug.new", size=[2, 1], interp=0), Made(negating)]})
vary("DATA-6", "ImageDetIter.new", _iterator, Own(path_imgrec=_records(_BOXES), data_shape=[3, 1, 2], batch_size=2), **_TAKING,
     a_list={**_LISTED, "imglist": [[*_BOXES[1], "0.png"], [*_BOXES[2], "2.png"]]}, a_listing={**_LISTED, "path_imglist": text_file("a.lst", "0\t2\t5\t1\t0\t0\t1\t1\t1.png\n"), "batch_size": 1},
     augmenters={"aug_list": [new("DetBorrowAug.new", augmenter=new("ForceResizeAug.new", size=[2, 1], interp=0))]})
# fmt: on
