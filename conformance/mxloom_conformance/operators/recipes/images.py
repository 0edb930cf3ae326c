"""Operators that slide over images, resize them or warp them."""

# One call a line reads better than a wrapped one.
# ruff: noqa: E501

from typing import Any

from mxloom_conformance.operators.recipes.recipe import (
    FLAGS,
    call,
    forward,
    refused,
    unrivalled,
    within,
)

_IMAGES = (2, 2, 3, 4)
_ROUNDINGS = ("to_even_down", "to_even_up", "to_odd_down", "to_odd_up")
_DEFORMED: dict[str, Any] = {"kernel": (2, 2), "num_filter": 2, "pad": (1, 0), "stride": (2, 1)}
_GROUPED: dict[str, Any] = {"kernel": (2, 1), "num_filter": 2, "dilate": (2, 1), "num_group": 2, "num_deformable_group": 2, "no_bias": True}  # fmt: skip

# fmt: off
RECIPES = [
    call("Deconvolution", (2, 2, 3), (2, 3, 2), kernel=(2,), num_filter=3, stride=(3,), adj=(2,)),
    call("Deconvolution", (1, 2, 2, 3), (2, 1, 3, 2), (1,), kernel=(3, 2), num_filter=1, stride=(2, 1), pad=(1, 0), no_bias=False),
    call("Deconvolution", (1, 4, 2, 2), (4, 1, 2, 2), kernel=(2, 2), num_filter=2, num_group=2, dilate=(2, 1)),
    call("Deconvolution", (1, 1, 2, 3), (1, 2, 3, 3), kernel=(3, 3), num_filter=2, stride=(2, 2), target_shape=(4, 5), of="float64"),
    call("Deconvolution", (1, 2, 2, 1, 2), (2, 1, 2, 2, 1), (2,), kernel=(2, 2, 1), num_filter=2, num_group=2, stride=(1, 2, 2), no_bias=False),
    unrivalled("Deconvolution", (1, 2, 2, 1, 2), (2, 1, 2, 2, 1), kernel=(2, 2, 1), num_filter=1, dilate=(2, 3, 1), stride=(1, 2, 2), adj=(0, 1, 0)),
    refused("Deconvolution", (1, 2, 3), (2, 3, 2), kernel=(2,), num_filter=3, adj=(2,)),
    unrivalled("Convolution", (2, 3, 4, 2), (4, 2, 3, 1), (4,), kernel=(2, 3), num_filter=4, num_group=2, layout="NHWC"),
    call("Convolution_v1", _IMAGES, (2, 1, 2, 3), (2,), kernel=(2, 3), num_filter=2, num_group=2, pad=(0, 1), stride=(1, 2)),
    *(call("Pooling_v1", (1, 2, 4, 5), kernel=(3, 2), stride=(2, 2), pad=(1, 0), pool_type=kind, pooling_convention="full") for kind in ("max", "avg", "sum")),
    call("Pooling_v1", _IMAGES, global_pool=True, pool_type="avg"),
    call("Pooling_v1", -within(0, 1, 1, 1, 3, 3), kernel=(2, 2), pad=(1, 1)),

    call("UpSampling", (1, 2, 2, 3), scale=2, sample_type="nearest"),
    *(call("UpSampling", (1, 1, 2, 4), (1, 1, 1, 2), scale=2, sample_type="nearest", multi_input_mode=mode) for mode in ("concat", "sum")),
    *(call("UpSampling", (1, 2, 2, 1), (2, 1, size, size), scale=scale, sample_type="bilinear", num_filter=2) for scale, size in ((2, 4), (3, 5))),
    *(call("_contrib_BilinearResize2D", _IMAGES, height=5, width=width, align_corners=flag) for flag in FLAGS for width in (1, 3)),
    *(call("_contrib_BilinearResize2D", (1, 1, 3, 4), scale_height=1.5, scale_width=0.75, mode=mode) for mode in ("size", "odd_scale")),
    *(call("_contrib_BilinearResize2D", (1, 1, 3, 4), mode=mode) for mode in _ROUNDINGS),
    call("_contrib_BilinearResize2D", (1, 2, 3, 4), (1, 1, 4, 2), mode="like"),
    *(call("_contrib_AdaptiveAvgPooling2D", (1, 2, 5, 3), output_size=size) for size in ((), (2,), (3, 4))),

    call("GridGenerator", (2, 6), transform_type="affine", target_shape=(2, 3)),
    call("GridGenerator", _IMAGES, transform_type="warp"),
    call("BilinearSampler", _IMAGES, within(-1.5, 1.5, 2, 2, 2, 3)),
    refused("BilinearSampler", _IMAGES, (2, 3, 2, 2)),
    call("SpatialTransformer", _IMAGES, within(-0.3, 0.3, 2, 6), target_shape=(2, 3), transform_type="affine", sampler_type="bilinear"),
    forward("SpatialTransformer", _IMAGES, (2, 6), target_shape=(3, 2), transform_type="affine", sampler_type="bilinear"),
    unrivalled("im2col", (2, 2, 5), kernel=(2,), dilate=(2,)),
    call("im2col", (2, 1, 3, 4), kernel=(2, 2), dilate=(1, 2)),
    call("im2col", (1, 2, 3, 4), kernel=(2, 3), stride=(1, 2), pad=(0, 1)),
    call("col2im", (1, 12, 4), output_size=(3, 4), kernel=(2, 3), stride=(1, 2), pad=(0, 1)),
    *(call("Correlation", (1, 2, 3, 4), within(-1, 1, 1, 2, 3, 4), pad_size=1, stride1=2, is_multiply=flag) for flag in FLAGS),
    call("Correlation", (1, 1, 5, 6), (1, 1, 5, 6), kernel_size=3, max_displacement=2, stride2=2, pad_size=1),
    call("_contrib_DeformableConvolution", (1, 2, 3, 4), within(-1, 1, 1, 8, 2, 3), (2, 2, 2, 2), (2,), **_DEFORMED),
    call("_contrib_DeformableConvolution", _IMAGES, within(-1, 1, 2, 8, 1, 4), (2, 1, 2, 1), **_GROUPED),
    unrivalled("_contrib_ModulatedDeformableConvolution", (1, 2, 3, 4), within(-1, 1, 1, 8, 2, 3), (1, 4, 2, 3), (2, 2, 2, 2), (2,), **_DEFORMED),
    unrivalled("_contrib_ModulatedDeformableConvolution", _IMAGES, within(-1, 1, 2, 8, 1, 4), (2, 4, 1, 4), (2, 1, 2, 1), **_GROUPED),
]
# fmt: on
