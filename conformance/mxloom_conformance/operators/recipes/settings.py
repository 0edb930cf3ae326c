"""Calls in which a setting changes the result, where varying the other cases finds none."""

# One call a line reads better than a wrapped one.
# ruff: noqa: E501

import numpy as np

from mxloom_conformance.operators.recipes.recipe import CUBE, alone, call, forward, refused, within

_ODD = [1, np.nan, np.inf, -np.inf]
_SQUARE = [[2, 0.5], [-1, 3]]
_BYTES = within(-100, 100, 2, 1, 3).round()
_RANGE = ([-2], [2])
_MOMENTS = [(3,), (3,), (3,), within(0.5, 1, 3)]
_TWO = {"wds": (0.25, 0.5), "epsilon": 0.5}
_LAMB = {**_TWO, "learning_rates": (0.5, 0.25), "step_count": (2, 3), "num_tensors": 2}
_ADAMW = {**_TWO, "lrs": (0.5, 0.25), "etas": (1, 0.5), "num_weights": 2}
_STATISTICS = ((3,), (3,), [0.5, -1, 0], [0.5, 1, 2])

# fmt: off
RECIPES = [
    *(call(name, (1, 2, 1, 3), axis=(-2,)) for name in ("squeeze", "_np_squeeze")),
    call("reshape_like", (2, 6), (3, 2, 5), lhs_begin=1, rhs_end=2),
    alone(forward("norm", (2, 3), out_dtype="float64")),
    *(call(f"{name}RegressionOutput", (2, 3), [[1, 0, 1], [0, 0, 1]], grad_scale=0.25) for name in ("Linear", "Logistic", "MAE")),
    call("FullyConnected", (2, 3), (2, 3), (2,), num_hidden=2),
    call("Pooling", (1, 1, 2, 3), kernel=(2, 2), pad=(1, 0), pool_type="avg", count_include_pad=False),
    alone(call("Pooling", (1, 1, 5), kernel=(2,), stride=(2,), pooling_convention="same")),
    call("take", (3, 2), [2, 0], mode="raise"),
    call("col2im", (1, 4, 4), output_size=(3, 4), kernel=(2, 2), dilate=(1, 2)),
    call("_linalg_gemm2", (3, 2), (3, 4), transpose_a=True),
    alone(forward("amp_multicast", (2,), (2,), num_outputs=2, cast_narrow=True, dtypes=("float16",))),
    forward("_rdiv_scalar", [2, -5], scalar=1.5, is_int=False, of="int32"),
    forward("_contrib_allclose", [1, np.nan], [1, np.nan], equal_nan=False),
    forward("signsgd_update", (4,), (4,), lr=0.5, rescale_grad=-1.0),
    alone(call("_contrib_BatchNormWithReLU", (2, 3, 3), *_STATISTICS, momentum=0.5, axis=-1)),
    alone(call("_contrib_BatchNormWithReLU", CUBE, *_STATISTICS, use_global_stats=True)),
    alone(forward("RNN", (1, 1, 1), (16,), (1, 1, 1), [[[np.nan]]], mode="lstm", state_size=1, num_layers=1, lstm_state_clip_min=-0.5, lstm_state_clip_max=0.25, lstm_state_clip_nan=True)),
    alone(forward("_contrib_quantized_rnn", [[[9]]], (16,), (1, 1, 1), [[[np.nan]]], [9], [30], dtypes=("uint8",), mode="lstm", state_size=1, num_layers=1, lstm_state_clip_min=-0.5, lstm_state_clip_max=0.25, lstm_state_clip_nan=True)),
    alone(call("_contrib_SyncBatchNorm", CUBE, *_STATISTICS, key="c")),
    forward("_contrib_MultiBoxTarget", [[[0, 0, 0.5, 0.5], [0.1, 0.1, 0.6, 0.6], [0.5, 0.5, 1, 1]]], [[[0, 0, 0, 0.5, 0.5]]], [[[-1, -2, 3], [1, 2, 0]]], negative_mining_ratio=1.0, negative_mining_thresh=0.25),
    *(alone(forward(f"_multi_{kind}lamb_update", *(_MOMENTS + more) * 2, **_LAMB)) for kind, more in (("", []), ("mp_", [(3,)]))),
    *(alone(forward(f"_multi_{kind}adamw_update", *(_MOMENTS + more) * 2, [1], **_ADAMW)) for kind, more in (("", []), ("mp_", [(3,)]))),

    alone(forward("_contrib_quantized_concat", _BYTES, -_BYTES, *_RANGE * 2, dtypes=("int8", "int8"), num_args=2, dim=2)),
    alone(forward("_contrib_quantized_fully_connected", _BYTES, _BYTES[:, 0], [9, -50], *_RANGE * 3, dtypes=("int8",) * 3, num_hidden=2, flatten=False)),

    forward("_npi_eigvalsh", _SQUARE, UPLO="U"),
    alone(forward("_npi_eigh", _SQUARE, UPLO="U")),
    forward("_npi_nan_to_num", _ODD, nan=2.0, posinf=3.0, neginf=-4.0),
    forward("_npi_percentile", (2, 3), q_scalar=30.0, interpolation="higher"),
    forward("_npi_ediff1d", (3,), (2,), to_end_arr_given=True, to_begin_scalar=0.5),
    alone(forward("_npi_insert_scalar", (2, 3), int_ind=1, val=0.5)),
    alone(forward("_npi_insert_slice", (2, 3), step=2, val=0.5)),
    alone(forward("_npi_insert_tensor", (2, 3), [0, 2], val=0.5, dtypes=("float32", "int64"))),
    forward("_npi_average", (2, 3), weighted=False),
    forward("_npx_reshape", CUBE, newshape=(-1, -2), reverse=True),
    *(alone(forward(name, (2, 2, 2), indices=(0,), sections=2, squeeze_axis=True)) for name in ("_npi_hsplit", "_npi_dsplit")),
    alone(forward("_npi_unique", [[1, 2], [1, 2], [0, 2]], axis=0)),
    alone(forward("_npi_bincount", [0, 2, 2], (3,), has_weights=True, dtypes=("int64",))),
    alone(forward("_npi_boolean_mask_assign_tensor", (2, 2), [1, 0], (1,), start_axis=1, dtypes=("float32", "bool"))),
    alone(forward("_npi_choice", a=6, size=(6,), replace=False)),
    alone(forward("_npi_bernoulli", (12,), is_logit=True)),
    alone(forward("_npi_normal_n", loc=2.0, scale=0.5, size=(3,))),
    alone(forward("_npi_uniform_n", low=-2.0, high=0.5, size=(3,))),
    refused("_np_reshape", (2, 3), newshape=(3, 2), order="F"),
    refused("_npx_reshape", (2, 3), newshape=(3, 2), order="F"),
    refused("_npi_pad", (2,), pad_width="((1, 1),)", mode="reflect", reflect_type="odd"),
]
# fmt: on
