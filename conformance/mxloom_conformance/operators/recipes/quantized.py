"""The operators on 8-bit integers."""

# One case a line reads better than a wrapped one.
# ruff: noqa: E501

from typing import Any

from mxloom_conformance.operators.recipes.recipe import alone, forward, within

_SIGNED, _UNSIGNED = ([-1.5], [2]), ([0], [3])
_CALIBRATED = {"min_calib_range": -3, "max_calib_range": 4.5}
_RANGES = {"int8": _SIGNED, "uint8": _UNSIGNED}


def _bytes(dtype: str, *shape: int, seed: int = 0) -> Any:
    return within(-60 if dtype == "int8" else 0, 61, *shape, seed=seed).round()


_WEIGHTS = (_bytes("int8", 2, 2, 1, 2, seed=1), _bytes("int8", 2))
_MATRIX = (_bytes("int8", 2, 3, seed=1), _bytes("int8", 2))
_NORM = (within(0.5, 1, 2), (2,), (2,), within(0.5, 2, 2, seed=1))

# fmt: off
RECIPES = [
    forward("_contrib_quantize", (2, 3), [-1.75], [2.25], out_type="int8"),
    forward("_contrib_quantize", within(0, 3, 2, 3), [0], [3.25]),
    forward("_contrib_quantize_v2", (2, 3)),
    forward("_contrib_quantize_v2", (2, 3), out_type="auto", min_calib_range=-1, max_calib_range=1.25),
    forward("_contrib_quantize_v2", (2, 3), out_type="auto", min_calib_range=0, max_calib_range=1.3),
    forward("_contrib_quantize_v2", _bytes("uint8", 2, 3), dtypes=("uint8",), out_type="uint8"),
    forward("_contrib_quantize_asym", (2, 2, 3)),
    forward("_contrib_quantize_asym", (2, 2, 3), **_CALIBRATED),
    *(forward("_contrib_requantize", within(-9000, 9000, 2, 3).round(), [-1e6], [1e6], dtypes=("int32",), **more) for more in ({}, _CALIBRATED)),
    *(forward("_contrib_dequantize", _bytes(dtype, 2, 3), *limits, dtypes=(dtype,)) for dtype, limits in _RANGES.items()),
    forward("_contrib_quantized_act", _bytes("int8", 1, 2, 2, 2), *_SIGNED, dtypes=("int8",), act_type="relu"),
    forward("_contrib_quantized_flatten", _bytes("int8", 1, 2, 2), *_SIGNED, dtypes=("int8",)),
    *(
        forward("_contrib_quantized_pooling", _bytes(dtype, 1, 2, 3, 4), *limits, dtypes=(dtype,), kernel=(2, 2), pad=(1, 0), pool_type=kind)
        for dtype, limits in _RANGES.items() for kind in ("max", "avg")
    ),
    *(
        alone(forward("_contrib_quantized_conv", _bytes(dtype, 1, 2, 2, 3), *_WEIGHTS, *limits, *_SIGNED * 2, dtypes=(dtype, "int8", "int8"), kernel=(1, 2), num_filter=2))
        for dtype, limits in _RANGES.items()
    ),
    *(
        forward("_contrib_quantized_fully_connected", _bytes(dtype, 2, 3), *_MATRIX, *limits, *_SIGNED * 2, dtypes=(dtype, "int8", "int8"), num_hidden=2)
        for dtype, limits in _RANGES.items()
    ),
    forward("_contrib_quantized_batch_norm", _bytes("int8", 1, 2, 2, 2), *_NORM, *_SIGNED, dtypes=("int8",), fix_gamma=False, **_CALIBRATED),
    *(
        forward("_contrib_quantized_concat", _bytes(dtype, 1, 1, 2, 2), _bytes("uint8", 1, 2, 2, 2), *limits, [0], [7], dtypes=(dtype, "uint8"), num_args=2)
        for dtype, limits in _RANGES.items()
    ),
    *(
        forward("_contrib_quantized_elemwise_add", _bytes(dtype, 2, 3), _bytes(dtype, 2, 3, seed=1), *limits * 2, dtypes=(dtype, dtype), **_CALIBRATED)
        for dtype, limits in _RANGES.items()
    ),
    *(
        alone(forward("_contrib_quantized_elemwise_mul", _bytes("int8", 2, 3), _bytes("int8", 2, 3, seed=1), *_SIGNED * 2, dtypes=("int8", "int8"), **more))
        for more in ({}, _CALIBRATED, {"enable_float_output": True})
    ),
    alone(forward("_contrib_quantized_rnn", _bytes("uint8", 2, 1, 1), (16,), (1, 1, 1), (1, 1, 1), [9], [30], dtypes=("uint8",), state_size=1, num_layers=1, mode="lstm")),
    forward("_contrib_quantized_embedding", [1, 0, 1], _MATRIX[0], *_SIGNED, dtypes=("float32", "int8"), input_dim=2, output_dim=3),
]
# fmt: on
