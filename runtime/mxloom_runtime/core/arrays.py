"""The plain values that operators compute on, and their element types."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mxloom_runtime.core.shapes import Shape

Array = NDArray[Any]
DType = np.dtype[Any]
DTypes = list[DType | None]


@dataclass(frozen=True)
class Rows:
    """A row_sparse value: sorted, distinct int64 row numbers, and those rows.

    The numbers are always on the host, since they decide shapes.
    """

    indices: Array
    values: Array
    shape: Shape


Gradient = Array | Rows | None
