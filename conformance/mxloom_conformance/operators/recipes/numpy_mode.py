"""The operators of NumPy mode. Each has few and small calls, since there are many operators."""

# One call a line reads better than a wrapped one.
# ruff: noqa: E501

from typing import Any

import numpy as np

from mxloom_conformance.operators.recipes.recipe import (
    Recipe,
    call,
    forward,
    refused,
    unrivalled,
    within,
)

_ROWS, _STACK = (2, 3), (2, 1, 3)
_POSITIVE, _OTHER = within(0.5, 2.5, 2, 3), within(0.5, 2.5, 3, seed=1)
_TIES, _WHOLE = np.array([[1.0, 2, 3], [3, 2, 0]]), [[6, -4, 0], [5, 12, 7]]
_MATRIX, _SYMMETRIC = np.array([[2.0, 1], [0.5, -3]]), np.array([[2.0, 1], [1, 3]])
_MASK = [[1, 0, 1], [0, 0, 1]]
_COMPARISONS = ("equal", "not_equal", "greater", "greater_equal", "less", "less_equal")
_ON_INTEGERS = ("lcm", "bitwise_and", "bitwise_or", "bitwise_xor")
_ARITHMETIC = ("add", "subtract", "multiply", "true_divide", "mod", "power")
_SIGNED = ("arctan2", "copysign", "ldexp")
_REFLECTED = ("rsubtract", "rtrue_divide", "rmod", "rpower", "rldexp")


def _with_own_gradient(name: str, *inputs: Any, **settings: Any) -> list[Recipe]:
    """MXNet's gradient is missing or wrong, so it checks only the result."""
    return [make(name, *inputs, **settings) for make in (forward, unrivalled)]


# fmt: off
RECIPES = [
    *(call(f"_npi_{name}", _POSITIVE + 0.01, _OTHER) for name in (*_ARITHMETIC, "hypot")),
    *(call(f"_npi_{name}", _ROWS, (3,)) for name in _SIGNED),
    *(call(f"_npi_{name}_scalar", _POSITIVE, scalar=1.75) for name in (*_ARITHMETIC, "arctan2", "ldexp", *_REFLECTED)),
    *_with_own_gradient("_npi_copysign_scalar", _ROWS, scalar=-1.75),
    *_with_own_gradient("_npi_rcopysign_scalar", _ROWS, scalar=-1.75),
    *_with_own_gradient("_npi_rarctan2_scalar", _ROWS, scalar=1.75),
    forward("_npi_add", _WHOLE, (3,), dtypes=("int32",)),
    forward("_npi_true_divide", _WHOLE, [4, 3, 2], of="int32"),
    refused("_npi_add", _ROWS, (2,)),
    *(forward(f"_npi_{name}", _TIES, [1, 2, 2]) for name in _COMPARISONS),
    *(forward(f"_npi_{name}_scalar", _TIES, scalar=2.0) for name in _COMPARISONS),
    *(forward(f"_npi_{name}", _WHOLE, [4, 3, 2], of="int32") for name in _ON_INTEGERS),
    *(forward(f"_npi_{name}_scalar", _WHOLE, scalar=6.0, of="int32") for name in _ON_INTEGERS),
    forward("_npi_bitwise_not", _WHOLE, of="int32"),
    *(forward(f"_npi_{name}", _TIES) for name in ("logical_not", "isnan", "isinf", "isfinite", "isposinf", "isneginf")),
    forward("_npi_around", _ROWS, decimals=1),
    call("_npi_nan_to_num", _ROWS, nan=1.0),

    *(call(name, (2, 3, 2), axis=(0, -1)) for name in ("_np_sum", "_np_prod", "_npi_mean", "_np_max", "_np_min")),
    refused("_np_sum", _ROWS, axis=(2,)),
    *(forward(name, _ROWS, axis=1, keepdims=True) for name in ("_npi_argmax", "_npi_argmin")),
    *(forward(name, _MASK, axis=(0,)) for name in ("_np_all", "_np_any")),
    *_with_own_gradient("_npi_var", _ROWS, axis=(1,), ddof=1),
    *_with_own_gradient("_npi_std", _ROWS, axis=(1,), ddof=1),
    call("_npi_average", _ROWS, _OTHER, axis=(1,)),
    forward("_npi_percentile", _ROWS, [25, 60], axis=(1,)),
    call("_npi_norm", _ROWS, ord=3.0, axis=(1,), flag=-1),
    *(unrivalled("_npi_norm", within(-1.3, 1.5, 2, 3, 2) ** 3, ord=order, axis=(2, 1), flag=flag) for order, flag in ((2.0, 2), (-2.0, 0), (1.0, 0), (2.0, 1))),
    call("_npi_diff", (2, 4), n=2),
    call("_npi_ediff1d", _ROWS, (2,), to_begin_arr_given=True, to_end_scalar=3.0),
    call("_npi_polyval", (3,), (2, 2)),

    call("_np_reshape", _ROWS, newshape=(3, -1)),
    refused("_np_reshape", _ROWS, newshape=(4,)),
    call("_npx_reshape", (2, 1, 4), newshape=(-2, -3, -6, 2, -1)),
    call("_np_squeeze", _STACK, axis=(1,)),
    *(forward(f"_np_atleast_{rank}d", (3,), num_args=1) for rank in (1, 2, 3)),
    call("_np_transpose", (2, 3, 2), axes=(1, 2, 0)),
    call("_np_moveaxis", (2, 3, 2), source=(0,), destination=(-1,)),
    call("_npi_broadcast_to", (2, 1), shape=(2, 2, 3)),
    call("_npi_flip", _ROWS, axis=(1,)),
    *_with_own_gradient("_npi_rot90", _ROWS, k=3, axes=(0, 1)),
    call("_np_roll", _ROWS, shift=(1, 2), axis=(0, 1)),
    *(call(name, (2, 3, 2), offset=1) for name in ("_np_diagonal", "_np_trace")),
    *(call(name, (2,), k=-1) for name in ("_np_diag", "_np_diagflat")),
    call("_npi_tril", _ROWS, k=1),
    call("_npi_pad", _ROWS, pad_width="((1, 0), (0, 2))"),
    forward("_npi_pad", _ROWS, pad_width="((1, 0), (0, 2))", mode="reflect"),
    *(unrivalled("_npi_pad", _ROWS, pad_width="((1, 0), (1, 2))", mode=mode) for mode in ("symmetric", "maximum")),
    forward("_npi_diag_indices_from", (2, 2)),
    unrivalled("_npi_resize_fallback", _ROWS, new_shape=(2, 4)),
    unrivalled("_npi_unravel_index_fallback", [1, 5], shape=(2, 3), of="int32"),

    call("_npi_concatenate", _ROWS, (2, 1), axis=-1),
    refused("_npi_concatenate", _ROWS, (3, 1), axis=1),
    call("_npi_vstack", (3,), _ROWS),
    call("_npi_column_stack", _ROWS, (2, 1)),
    *(unrivalled(f"_npi_{name}", (2,), (2,)) for name in ("hstack", "dstack")),
    call("_npi_hsplit", _ROWS, indices=(0,)),
    call("_npi_dsplit", _STACK, indices=(0,), axis=2),
    unrivalled("_npi_delete", (2, 4), start=0, step=3, axis=1),
    unrivalled("_npi_delete", _ROWS, int_ind=-1, axis=1),
    forward("_npi_insert_scalar", _ROWS, (1, 2), int_ind=1, axis=1),
    forward("_npi_insert_slice", _ROWS, (2, 1), start=0, stop=3, step=2, axis=1),
    forward("_npi_insert_tensor", _ROWS, (2, 1), [2, 0], axis=1, dtypes=("float32", "float32", "int64")),
    unrivalled("_npi_insert_scalar", _ROWS, (2,), int_ind=1, axis=1),

    call("_npi_where", _MASK, _ROWS, (3,)),
    *_with_own_gradient("_npi_where_lscalar", _MASK, (3,), scalar=7.0),
    call("_npi_where_rscalar", _MASK, (3,), scalar=7.0),
    forward("_npi_where_scalar2", _MASK, x=2.0, y=7.0),
    unrivalled("_npi_boolean_mask_assign_scalar", _ROWS, [1, 0, 1], value=7.0, start_axis=1),
    unrivalled("_npi_boolean_mask_assign_tensor", _ROWS, [0, 1], (3,)),
    unrivalled("_npi_share_memory", [1], [1]),
    unrivalled("_npx_constraint_check", [1, 1]),
    *(unrivalled(name, [2, 0, 2], of="int32") for name in ("_npx_nonzero", "_npi_unique", "_npi_bincount")),

    forward("_npi_arange", start=1.0, stop=-1.0, step=-0.5),
    forward("_npi_eye", N=2, M=3, k=1),
    forward("_npi_identity", shape=(2, 2)),
    forward("_npi_indices", dimensions=(2, 3)),
    forward("_npi_logspace", start=0.0, stop=2.0, num=4, endpoint=False, base=3.0),
    *(forward(f"_npi_{name}", M=5) for name in ("hanning", "hamming", "blackman")),
    forward("_npi_full_like", _ROWS, fill_value=3.0, dtype="int32"),
    unrivalled("_npi_empty_like_fallback", [1, 2]),

    call("_np_dot", _STACK, (2, 3, 2)),
    refused("_np_dot", _ROWS, _ROWS),
    call("_npi_matmul", _STACK, (3, 2)),
    call("_npi_tensordot", (2, 3, 2), (2, 3), a_axes_summed=(1, 0), b_axes_summed=(1, 0)),
    call("_npi_tensordot_int_axes", _ROWS, (3, 2), axes=1),
    call("_npi_einsum", _ROWS, (3, 2), subscripts="ij,jk->ki"),
    unrivalled("_npi_einsum", (2, 2, 3), (1, 3), subscripts="iij,...j"),
    call("_npi_solve", _MATRIX, _ROWS),
    call("_npi_tensorinv", _MATRIX.reshape(2, 1, 2), ind=1),
    call("_npi_tensorsolve", _MATRIX.reshape(2, 1, 2), (2,)),
    forward("_npi_pinv", (1, 2, 3), [0.001]),
    forward("_npi_pinv_scalar_rcond", _ROWS),
    unrivalled("_npi_svd", _ROWS),
    forward("_npi_eigvals", np.triu(_MATRIX)),
    forward("_npi_eigvalsh", _SYMMETRIC),
    *(unrivalled(name, _SYMMETRIC.tolist()) for name in ("_npi_eig", "_npi_eigh")),

    # The draws differ from MXNet's, so the spec's examples check these, with degenerate parameters.
    *(unrivalled(f"_npi_{name}", [1, 2], high=3.0, size=(3, 2)) for name in ("uniform", "uniform_n")),
    *(unrivalled(f"_npi_{name}", [-1, 2], [1, 2], size=(3, 2)) for name in ("normal", "normal_n", "logistic", "gumbel")),
    *(unrivalled(f"_npi_{name}", [1, 2, 3], size=(2, 3)) for name in ("exponential", "rayleigh", "weibull", "pareto")),
    *(unrivalled(f"_npi_{name}", [0.5, 1]) for name in ("powerd", "bernoulli")),
    unrivalled("_npi_gamma", [1, 2], scale=2.0),
    unrivalled("_npi_choice", [0.5, 0.5], a=2, weighted=True, size=(3,)),
    unrivalled("_npi_multinomial", [0.5, 0.5], n=4),
    unrivalled("_npi_mvn_fallback", [1, 2], _SYMMETRIC.tolist()),
]
# fmt: on
