"""Elementwise functions, linear algebra, distributions and optimizer steps."""

# One call a line reads better than a wrapped one.
# ruff: noqa: E501

from typing import Any

import numpy as np

from mxloom_conformance.operators.recipes.recipe import (
    CUBE,
    FLAGS,
    call,
    forward,
    refused,
    unrivalled,
    within,
)

_ANYWHERE = (
    "arctan",
    "sinh",
    "cosh",
    "arcsinh",
    "degrees",
    "radians",
    "expm1",
    "erf",
    "cbrt",
    "rcbrt",
    "softsign",
    "gamma",
    "gammaln",
)
_STEPS = ("trunc", "fix", "rint", "logical_not", "_contrib_round_ste", "_contrib_sign_ste")
_LOGIC = ("and", "or", "xor")
_HALVES = np.array([-2.5, -1.5, -0.75, -0.5, 0, 0.25, 0.5, 1.5, 2.5])
_SQUARES = within(-1, 1, 2, 3, 3) + 3 * np.eye(3)
_SYMMETRIC = _SQUARES + _SQUARES.swapaxes(-1, -2)
_LOWER = np.tril(_SQUARES)
_COUNTS = [[0, 1, 4], [2, 3, 1]]
_RATES, _SHAPES = within(0, 1, 2), within(1, 3, 2, seed=1)
_CERTAIN: dict[str, dict[str, Any]] = {
    "uniform": {"low": 2.0, "high": 2.0},
    "normal": {"loc": 3.0, "scale": 1e-30},
    "gamma": {"alpha": 1e18, "beta": 2e-18},
    "exponential": {"lam": 1e30},
    "poisson": {"lam": 0.0},
    "negative_binomial": {"k": 3, "p": 1.0},
    "generalized_negative_binomial": {"mu": 0.0, "alpha": 1.0},
}
"""Parameters for which the distribution gives a single, known value."""
_STEP: dict[str, Any] = {"rescale_grad": 0.5, "clip_gradient": 0.625}
_NARROW = ("float16", "float16")
_WEIGHT, _SQUARED = (2, 3), within(0, 2, 2, 3)


def _narrow(step: str, operands: int) -> tuple[str, ...]:
    """The operands' dtypes in a mixed-precision update of two weights."""
    return (*_NARROW, *["float32"] * (operands - 2)) * 2 if step.startswith("mp_") else ()


# fmt: off
RECIPES = [
    *(call(name, (2, 3), of=dtype) for name in _ANYWHERE for dtype in ("float32", "float64")),
    *(call(name, within(-1, 1, 2, 3)) for name in ("tan", "arcsin", "arccos", "arctanh", "erfinv", "log1p")),
    *(call(name, within(1, 5, 2, 3)) for name in ("arccosh", "log2", "log10")),
    *(make(name, values) for name in _STEPS for make, values in ((forward, _HALVES), (call, (2, 3)))),
    call("hard_sigmoid", within(-4, 4, 2, 4)),
    call("hard_sigmoid", (2, 3), alpha=-0.75, beta=0.25),
    *(call("smooth_l1", (2, 4), scalar=scalar) for scalar in (1.0, 1.5)),
    call("_contrib_quadratic", (2, 3), a=2.0, b=-1.0, c=0.5),
    call("_contrib_gradientmultiplier", (2, 3), scalar=-0.5),
    *(call(f"_logical_{name}", [0, 0, 2, -1], [0, 3, 0, 0.5]) for name in _LOGIC),
    *(call(f"broadcast_logical_{name}", [[0], [2]], [0, 3, -1], of=dtype) for name in _LOGIC for dtype in ("float32", "int32")),
    *(call(f"_logical_{name}_scalar", [0, 2], scalar=scalar) for name in _LOGIC for scalar in (0.0, 2.0)),
    call("_hypot", (2, 3), (2, 3)),
    call("broadcast_hypot", (2, 1), (3,)),
    refused("broadcast_hypot", (2,), (3,)),
    call("_hypot_scalar", (2, 3), scalar=1.5),

    *(call("_linalg_gemm", (2, 3, 3), (2, 3, 3), (2, 3, 3), transpose_a=a, transpose_b=b, alpha=2.0, beta=0.5) for a in FLAGS for b in FLAGS),
    call("_linalg_gemm", (3, 2, 4), (4, 2, 1), (3, 2, 1), axis=0),
    call("_linalg_gemm2", (2, 3), (3, 4)),
    call("_linalg_gemm2", (2, 2, 1, 3), (4, 2, 1, 3), axis=-4, transpose_b=True, alpha=0.5),
    refused("_linalg_gemm2", (2, 3), (2, 3)),
    *(call("_linalg_syrk", CUBE, transpose=flag, alpha=0.5) for flag in FLAGS),
    *(
        call(f"_linalg_{name}", _SQUARES, (2, 2, 3) if right else (2, 3, 2), transpose=flip, rightside=right, lower=lower, alpha=2.0)
        for name in ("trmm", "trsm") for flip in FLAGS for right in FLAGS for lower in FLAGS
    ),
    *(call(f"_linalg_{name}", matrices) for name in ("inverse", "det", "slogdet", "sumlogdiag") for matrices in (_SQUARES, _SQUARES[0])),
    call("_linalg_slogdet", -_SQUARES, of="float64"),
    refused("_linalg_inverse", (2, 3)),
    call("_linalg_potrf", _SYMMETRIC),
    call("_linalg_potri", _LOWER),
    call("_linalg_syevd", _SYMMETRIC, of="float64"),
    *(call("_linalg_gelqf", shape, of="float64") for shape in (CUBE, (2, 2))),
    *(call(f"_linalg_{name}", shape, offset=offset) for name, shape in (("extractdiag", (2, 3, 3)), ("makediag", (2, 2))) for offset in (0, 1, -2)),
    *(
        call(f"_linalg_{name}", shape, offset=offset, lower=lower)
        for name, shape in (("extracttrian", (2, 3, 3)), ("maketrian", (2, 6))) for offset, lower in ((0, True), (0, False), (1, True), (-1, False))
    ),
    *(make("khatri_rao", (2, 3), (1, 3), (3, 3)) for make in (forward, unrivalled)),

    *(call(f"_random_{name}", shape=(2, 3), dtype=dtype, **given) for name, given in _CERTAIN.items() for dtype in ("float32", "float64")),
    *(forward(f"_random_{name}_like", (2, 3), **given) for name, given in _CERTAIN.items()),
    *(forward(f"_sample_{name}", *([[v, v]] for v in given.values()), shape=shape) for name, given in _CERTAIN.items() for shape in ((), (3,))),
    forward("_sample_uniform", [1, 2], [1, 2], shape=(3, 1), dtype="float64"),
    *(call("_random_randint", low=-3, high=-2, shape=(2, 3), dtype=dtype) for dtype in ("int32", "int64")),
    forward("_sample_multinomial", [[0, 0, 1], [1, 0, 0]], get_prob=False),
    forward("_sample_multinomial", [0, 1], shape=(2, 3), dtype="float32", get_prob=False),
    forward("_sample_multinomial", [[0, 0, 1], [1, 0, 0]], shape=(3,), get_prob=True),
    forward("_shuffle", [[1, 2, 3], [1, 2, 3]]),
    *(
        call(f"_random_pdf_{name}", *inputs, is_log=is_log, of="float64")
        for is_log in FLAGS
        for name, inputs in {
            "uniform": (within(0, 1, 2, 3), _RATES - 1, _SHAPES),
            "normal": ((2, 3), (2,), _SHAPES),
            "gamma": (within(0, 2, 2, 3), _SHAPES, _RATES),
            "exponential": (within(0, 2, 2, 3), _RATES),
            "poisson": (_COUNTS, _SHAPES),
            "negative_binomial": (_COUNTS, _SHAPES, _RATES),
            "generalized_negative_binomial": (_COUNTS, _SHAPES, _RATES),
            "dirichlet": (within(0, 1, 2, 2, 3), within(1, 3, 2, 3)),
        }.items()
    ),

    forward("_sparse_adagrad_update", _WEIGHT, _WEIGHT, _SQUARED, lr=0.25, **_STEP),
    forward("ftml_update", _WEIGHT, _WEIGHT, _SQUARED, _SQUARED, _WEIGHT, lr=0.25, t=3, wd=0.25, beta2=0.75, rescale_grad=0.5, clip_grad=0.625),
    *(forward("lamb_update_phase1", _WEIGHT, _WEIGHT, _WEIGHT, _SQUARED, t=2, wd=0.25, beta2=0.75, bias_correction=flag, **_STEP) for flag in FLAGS),
    forward("mp_lamb_update_phase1", _WEIGHT, _WEIGHT, _WEIGHT, _SQUARED, _WEIGHT, t=2, wd=0.25, beta2=0.75, dtypes=_NARROW, **_STEP),
    *(forward("lamb_update_phase2", _WEIGHT, _WEIGHT, [norm], [2], lr=0.25, lower_bound=low, upper_bound=4.0) for norm, low in ((0, -1.0), (1, 3.0), (9, 1.0))),
    forward("mp_lamb_update_phase2", _WEIGHT, _WEIGHT, [3], [2], _WEIGHT, lr=0.25, dtypes=_NARROW[:1]),
    forward("multi_lars", [1, 2, 3], [4, 0, 1], [9, 1, 0], [0.5, 0.5, 0.5], eta=0.5, eps=0.25, rescale_grad=0.5),
    forward("mp_sgd_update", *[_WEIGHT] * 3, dtypes=_NARROW, lr=0.25, wd=0.25, **_STEP),
    forward("mp_sgd_mom_update", *[_WEIGHT] * 4, lr=0.25, wd=0.25, momentum=0.75, **_STEP),
    forward("mp_nag_mom_update", *[_WEIGHT] * 4, lr=0.25, momentum=0.75, **_STEP),
    *(
        recipe
        for name, count, more in (("sgd", 2, {}), ("mp_sgd", 3, {}), ("sgd_mom", 3, {"momentum": 0.75}), ("mp_sgd_mom", 4, {"momentum": 0.75}))
        for recipe in (
            forward(f"multi_{name}_update", *[(3,)] * count, *[(1, 2)] * count, dtypes=_narrow(name, count), lrs=(0.5, 0.25), wds=(0.0, 0.5), num_weights=2, **_STEP | more),
            forward(f"preloaded_multi_{name}_update", *[(3,)] * count, *[(1, 2)] * count, [0.5, 0.25], [0, 0.5], dtypes=_narrow(name, count), num_weights=2, **_STEP | more),
        )
    ),
]
# fmt: on
