"""How MXNet spells the members for data, and the rarer ones for training."""

from __future__ import annotations

import importlib
from typing import Any

from driver_server import Call

mx = importlib.import_module("mxnet")

RENAMED = {
    "image.copy_make_border": "image.copyMakeBorder",
    "image.interpolation_for": "image.image._get_interp_method",
    "image.create_augmenter": "image.CreateAugmenter",
    "image.create_det_augmenter": "image.CreateDetAugmenter",
    "image.create_multi_rand_crop_augmenter": "image.CreateMultiRandCropAugmenter",
    "TestOptimizer.new": "optimizer.Test",
    "GroupAdaGrad.eps": "float_stable_eps",
    "TorchLoss.new": "metric.Torch",
    "CaffeLoss.new": "metric.Caffe",
    "MCC.average": "_average",
    "BucketingModule.buckets": "_buckets",
    "BucketingModule.default_bucket_key": "_default_bucket_key",
    "BucketingModule.current_bucket_key": "_curr_bucket_key",
    "Augmenter.apply": "__call__",
    "DetAugmenter.apply": "__call__",
    "ImageFolderDataset.flag": "_flag",
    "ImageFolderDataset.root": "_root",
    "ImageRecordDataset.flag": "_flag",
    "gluon.utils.repository_url": "gluon.utils._get_repo_url",
    "gluon.utils.repository_file_url": "gluon.utils._get_repo_file_url",
}

importlib.import_module("mxnet.contrib.io")


def _float_tuples(args: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(a) if isinstance(a, list) else a for name, a in args.items()}


def _apply_to_copy(augmenter: Any, args: dict[str, Any]) -> Any:
    return augmenter(args["src"], args["label"].copy())


CALLS: dict[str, Call] = {
    # MXNet takes one transform.
    "RandomApply.new": lambda _, args: mx.gluon.data.vision.transforms.RandomApply(
        *args["transforms"], args["p"]
    ),
    "Initializer.init_weight": lambda initializer, args: initializer._init_weight(
        mx.init.InitDesc(args["name"]), args["array"]
    ),
    "DetAugmenter.apply": _apply_to_copy,
    "DataLoaderIter.new": lambda _, args: mx.contrib.io.DataLoaderIter(args["loader"]._loader),
    "DataDesc.get_list": lambda _, args: mx.io.DataDesc.get_list(
        args["shapes"], args["dtypes"].items()
    ),
    "Normalize.new": lambda _, a: mx.gluon.data.vision.transforms.Normalize(**_float_tuples(a)),
}
