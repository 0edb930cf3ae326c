"""Calls for which MXNet's result is wrong or undefined, and so is not recorded."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fnmatch import fnmatch

import numpy as np

from mxloom_conformance.operators.cases import Case


def is_undefined(case: Case) -> bool:
    settings = case.settings
    match case.name:
        case "Dropout":
            # MXNet takes no negative axes here, and no others are drawn.
            return "axes" in settings
        case "softmax" | "log_softmax":
            # Both refuse it, but MXNet already when it infers shapes.
            return settings.get("dtype") == "int32"
        case "SoftmaxOutput":
            # OP-1: MXNet multiplies by its own output instead of the head gradient.
            return case.training and bool(settings.get("out_grad"))
        case "SoftmaxActivation":
            # MXNet's gradient is then not the derivative of its own output.
            by_instance = settings.get("mode") != "channel"
            return case.training and by_instance and np.ndim(case.inputs["data"]) > 2
        case "Pooling" if settings.get("global_pool") and settings.get("layout"):
            # MXNet does not compare the layout with the rank here.
            return len(settings["layout"]) != np.ndim(case.inputs["data"])
        case "mp_nag_mom_update":
            # OPT-17: MXNet decays the momentum too.
            return bool(settings.get("wd"))
        case "_contrib_gradientmultiplier" | "_npi_arctan2_scalar" | "_npi_rarctan2_scalar" if (
            settings.get("is_int") is False
        ):
            # They do not promote integers as the other operators with a scalar do.
            return True
        case "_npi_rarctan2_scalar" | "_npi_where_lscalar" | "_npi_rot90" | "_npi_einsum":
            # MXNet's gradient is no derivative for some of their settings, or is not written.
            return case.training
        case "_npi_var" | "_npi_std" | "_npi_norm":
            # The same, over all axes.
            return case.training
        case "_npi_insert_slice":
            # `np.insert` never gives it a single position too.
            return "int_ind" in settings
        case "_npi_dsplit":
            # `np.dsplit` always gives the axis.
            return settings.get("axis") != 2
        case "_npi_ediff1d":
            # Nor does `np.ediff1d` give both an array and a number.
            return bool(settings.get("to_begin_arr_given")) and "to_begin_scalar" in settings
        case "_contrib_quantized_batch_norm":
            # MXNet ignores `fix_gamma` and `axis`, and adds `eps` in the scale of the integers.
            return settings.get("fix_gamma", True) or not settings.keys().isdisjoint(
                ("axis", "eps")
            )
        case "_contrib_requantize":
            # MXNet reports the range of uint8 as beginning at 0, whatever it has scaled by.
            return settings.get("out_type") == "uint8"
        case "BatchNorm_v1" | "_contrib_SyncBatchNorm" if settings.get("output_mean_var"):
            # Without a batch's statistics, MXNet leaves these outputs unwritten.
            return not case.training or bool(settings.get("use_global_stats"))
        case "stack":
            # MXNet checks only the first shape, and reads the other arrays as if they had it.
            return len(set(map(np.shape, case.inputs.values()))) > 1
    return False


def corrupts_memory(case: Case, output_shapes: Sequence[Sequence[int]]) -> bool:
    """OP-11: MXNet infers a reshape to any size."""
    return case.name == "Reshape" and math.prod(output_shapes[0]) != np.size(case.inputs["data"])


def is_undefined_for(case: Case, kind: str) -> bool:
    """Whether MXNet's result for this kind of hard values is an accident of its code."""
    operator = case.operator
    if kind == "extreme" and (not operator.formulas or case.states or "update" in case.name):
        # Whether a sum or a product overflows depends on the order of its terms.
        return True
    if is_undefined(case):
        return True
    names = (case.name, f"{operator.topic}/")
    return any(
        (kinds == "*" or kind in kinds.split())
        and any(fnmatch(name, pattern) for name in names for pattern in patterns.split())
        for kinds, patterns in _ACCIDENTS
    )


_INTEGERS = "uint8 int8 int32 int64 bool"
_ACCIDENTS = (
    # They are random, or take distributions, boxes, ranges or matrices of a certain kind.
    (
        "*",
        "sampling/ densities/ detection/ regions/ quantized/ linalg/ numpy_linalg/ _image_random_*",
    ),
    # MXNet does not check these shapes, and reads or writes past the end.
    ("single", "pixels/ attention/"),
    # It computes these in float32, or truncates in between, and converts what does not fit.
    (_INTEGERS, "*power _npi_*ldexp* _npi_*arctan2_scalar _npi_var _npi_std _npi_average _np_prod"),
    (_INTEGERS, "_contrib_div_sqrt_dim _image_resize erfinv moments _npi_norm Convolution"),
    ("int32 int64", "*hypot* _npi_power_scalar degrees radians square pixels/"),
    (f"{_INTEGERS} float16", "_contrib_arange_like"),
    ("bool", "_rdiv_scalar _npi_rcopysign_scalar _npi_pad _contrib_gradientmultiplier"),
    ("float16", "_npi_percentile ftrl_update"),
    # NaN has no place in an order, and no sign.
    ("NaN", "ordering/ _npi_percentile _npi_*copysign* ftrl_update signsgd_update"),
    # Its maxima begin at the lowest finite number or at 0, and so lose what mxloom passes on.
    ("NaN infinities", "Pooling Activation RNN"),
    # Whether a term is 0 times infinity, or is left out, depends on the algorithm.
    (
        "NaN infinities",
        "BilinearSampler SpatialTransformer _contrib_BilinearResize2D _image_resize",
    ),
    (
        "infinities",
        "bulk_updates/ _sparse_adagrad_update *BatchNorm* *norm moments CTCLoss gammaln",
    ),
    # Its gradient divides by an element, or is taken at a pole, or goes to each of equal maxima.
    ("ties", "prod nanprod _np_prod gamma gammaln Pooling_v1"),
    # It gives 0 for the product, the mean and a percentile of nothing.
    ("empty", "_np_prod _npi_mean _npi_percentile"),
)
"""Kinds of values, and patterns for the names of operators. A topic of the spec ends in a slash."""
