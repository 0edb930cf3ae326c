"""Calls for which MXNet's result is wrong or undefined, and so is not recorded."""

from __future__ import annotations

import math
from collections.abc import Sequence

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
        case "stack":
            # MXNet checks only the first shape, and reads the other arrays as if they had it.
            return len(set(map(np.shape, case.inputs.values()))) > 1
    return False


def corrupts_memory(case: Case, output_shapes: Sequence[Sequence[int]]) -> bool:
    """OP-11: MXNet infers a reshape to any size."""
    return case.name == "Reshape" and math.prod(output_shapes[0]) != np.size(case.inputs["data"])
