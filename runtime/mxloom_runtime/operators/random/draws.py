"""Random draws on the device where an operator runs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from mxloom_runtime.backends.selection import back_end_of
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.call import Call


def uniform(call: Call, shape: Sequence[int], dtype: DTypeLike) -> Array:
    """From 0 up to but not including 1."""
    return back_end_of(call.context).uniform(call.random, tuple(shape), np.dtype(dtype))
