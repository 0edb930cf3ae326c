"""Moving, selecting, reducing and describing elements."""

# One call a line reads better than a wrapped one.
# ruff: noqa: E501

import numpy as np

from mxloom_conformance.operators.recipes.recipe import (
    CUBE,
    FLAGS,
    call,
    forward,
    refused,
    unrivalled,
)

_TIES = np.array([[2, 1, 2, 0], [1, 1, 3, 1]])
_PLACES = [[1, 0, 1], [2, 0, 2]]

# fmt: off
RECIPES = [
    *(call("repeat", CUBE, repeats=2, axis=axis) for axis in (None, 0, -2)),
    refused("repeat", CUBE, repeats=2, axis=3),
    *(call("reverse", CUBE, axis=axis) for axis in ((0, 2), (1,))),
    *(call("Pad", (1, 2, 3, 4), mode=mode, pad_width=(0, 0, 0, 0, 1, 0, 2, 1)) for mode in ("constant", "edge", "reflect")),
    *(call("Pad", (1, 1, 2, 3, 2), mode=mode, pad_width=(0, 0, 0, 0, 1, 0, 0, 2, 1, 1), constant_value=1.5) for mode in ("constant", "edge", "reflect")),
    refused("Pad", (1, 2, 3, 4), mode="edge", pad_width=(0, 0, 1, 1)),
    call("depth_to_space", (1, 8, 2, 3), block_size=2),
    refused("depth_to_space", (1, 3, 2, 2), block_size=2),
    call("space_to_depth", (1, 2, 4, 6), block_size=2),
    *(call("diag", shape, k=k) for shape in ((3,), (3, 4)) for k in (0, 1, -2)),
    call("diag", CUBE, k=1, axis1=-1, axis2=-3),
    call("broadcast_axis", (1, 3, 1), axis=(2, 0), size=(2, 4)),
    refused("broadcast_axis", (2, 3), axis=(0,), size=(4,)),
    call("broadcast_like", (1, 3, 1), CUBE),
    call("broadcast_like", (1, 2, 1), (3, 4), lhs_axes=(0, -1), rhs_axes=(-1, 0)),
    refused("broadcast_like", (2, 3), (4, 3)),
    call("reshape_like", CUBE, (4, 6)),
    call("reshape_like", (6, 2), (5, 3, 2), lhs_begin=0, lhs_end=-1, rhs_begin=-2),
    refused("reshape_like", CUBE, (5,)),
    call("slice_like", CUBE, (1, 2, 3)),
    *(call("slice_like", CUBE, (1, 2, 3), axes=axes) for axes in ((0, -1), (1,))),
    call("slice_like", CUBE, (1, 2), axes=(-2,)),
    refused("slice_like", CUBE, (3, 3, 3)),
    call("Crop", (1, 2, 4, 5), h_w=(2, 3), offset=(1, 2)),
    *(call("Crop", (1, 2, 4, 5), (1, 1, 3, 2), center_crop=flag) for flag in FLAGS),
    unrivalled("_slice_assign", (3, 4), (1, 4), begin=(1,), end=(2,)),
    unrivalled("batch_take", (3, 4), [3, 0, 1]),
    unrivalled("_sparse_retain", (4, 2), [0, 3]),
    unrivalled("_square_sum", CUBE, axis=(1,)),
    forward("_slice_assign", (3, 4), (2, 2), begin=(1, 0), end=(3, 4), step=(1, 2)),
    forward("_slice_assign_scalar", (3, 4), scalar=7.0, begin=(1, None), end=(2, -1)),
    call("_split_v2", CUBE, indices=(0, 1, 3), axis=-1),
    call("_split_v2", CUBE, indices=(), sections=3, squeeze_axis=True),
    *(call("_rnn_param_concat", (2,), (3,), (1,), dim=0, of=dtype) for dtype in ("float32", "float64")),

    *(call("sort", CUBE, axis=axis, is_ascend=flag) for axis, flag in ((-1, True), (1, False))),
    *(forward("sort", (2, 3), axis=None, of=dtype) for dtype in ("float32", "int32")),
    *(forward("argsort", _TIES, axis=axis, is_ascend=flag) for axis in (-1, 0, None) for flag in FLAGS),
    forward("argsort", CUBE, dtype="int32"),
    *(call("topk", CUBE, k=2, axis=-2, ret_typ=kind, is_ascend=flag) for kind in ("value", "both") for flag in FLAGS),
    *(forward("topk", (3, 4), k=2, axis=axis, ret_typ=kind, dtype="int32") for kind in ("indices", "mask") for axis in (0, None)),
    forward("topk", (2, 3), k=0),
    refused("topk", (2, 3), k=4),

    *(call("gather_nd", shape, _PLACES) for shape in ((2, 3), CUBE)),
    forward("gather_nd", (3, 2), [[[2, -1], [0, 1]]]),
    call("scatter_nd", (2, 4), [[1, 0], [2, 0]], shape=CUBE),
    refused("scatter_nd", (3,), [[1, 0], [2, 0]], shape=(2, 3)),
    forward("batch_take", (3, 4), [3, 0, 9], dtypes=("float32", "int32")),
    forward("fill_element_0index", (2, 3), (2,), [2, 0]),
    call("_contrib_index_copy", (4, 2), [3, 0], (2, 2)),
    forward("_ravel_multi_index", _PLACES, shape=(2, 3)),
    *(forward("_unravel_index", [5, 0, 23], shape=shape) for shape in (CUBE, (-1, 5))),
    forward("_sparse_retain", (4, 2), [0, 3]),
    forward("cast_storage", (2, 3), stype="default"),
    forward("_contrib_SparseEmbedding", [2, 0], (3, 2), input_dim=3, output_dim=2),

    *(call(name, CUBE, axis=axis, keepdims=keep) for name in ("nansum", "nanprod") for axis, keep in (((-1,), False), ((0, 1), True))),
    *(call("_np_cumsum", CUBE, axis=axis) for axis in (None, 1)),
    forward("_np_cumsum", (2, 3), axis=0, dtype="int32"),
    call("nansum", CUBE, axis=(1,), exclude=True),
    forward("_square_sum", (2, 3), axis=(1,)),
    *(call("moments", CUBE, axes=axes, keepdims=keep) for axes, keep in (((0, 2), False), ((1,), True))),
    unrivalled("moments", (2, 3)),
    *(forward("argmax_channel", shape) for shape in ((3, 4), CUBE)),
    *(forward(name, CUBE) for name in ("shape_array", "size_array")),
    forward("all_finite", (2, 3)),
    forward("multi_all_finite", (2, 3), (2,), num_arrays=2),
    forward("multi_sum_sq", (2, 3), (2,), num_arrays=2),
    *(forward("_contrib_index_array", (2, 1, 3), axes=axes) for axes in (None, (-1, 0))),
    forward("_contrib_arange_like", (2, 3), start=1.0, step=0.5, repeat=2),
    forward("_contrib_arange_like", CUBE, axis=-2),
    call("amp_cast", (2, 3), dtype="float32"),
    forward("amp_cast", (2, 3), dtype="float32", of="float16"),
    call("amp_multicast", (2, 3), (2,), num_outputs=2),
    call("_identity_with_attr_like_rhs", (2, 3), (2, 3)),
    call("_eye", N=2),
    call("_eye", N=3, M=4, k=-1, dtype="int32"),
    *(call("_linspace", start=1.0, stop=-2.0, num=4, endpoint=flag) for flag in FLAGS),
]
# fmt: on
