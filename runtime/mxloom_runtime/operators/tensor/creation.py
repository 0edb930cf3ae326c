"""Operators without inputs."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.backends.numpy.arithmetic import cast, narrow
from mxloom_runtime.core import memory
from mxloom_runtime.core.arrays import Array, DTypes
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import (
    UNKNOWN,
    Shape,
    Shapes,
    is_complete,
    product,
    unify,
)
from mxloom_runtime.operators.inference import fix_dtype
from mxloom_runtime.operators.kernel import Kernel


class _Source(Kernel):
    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        fix_dtype(outputs, 0, np.dtype(self.settings["dtype"]))


class Full(_Source):
    """If a graph infers a dimension, run a kernel whose `shape` is the inferred one."""

    def value(self) -> float:
        value: float = self.settings["value"]
        return value

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        unify(outputs, 0, self.settings["shape"])

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        shape, dtype = self.settings["shape"], np.dtype(self.settings["dtype"])
        if not is_complete(shape):
            raise MXNetError("the shape ", shape or (), " is not fully known")
        value, output = cast(self.value(), dtype), memory.zeros(shape, dtype, call.context)
        output.fill(value)
        return [output]


class Zeros(Full):
    def value(self) -> float:
        return 0


class Ones(Full):
    def value(self) -> float:
        return 1


class Arange(_Source):
    def leaves_size_open(self) -> bool:
        return bool(self.settings["infer_range"] and self.settings["stop"] is None)

    def sized(self, inferred: Shape) -> Mapping[str, Any]:
        count, rest = divmod(inferred[0], self.settings["repeat"])
        if rest:
            raise MXNetError(f"repeat {self.settings['repeat']} does not divide ", inferred)
        # Half a step short, so that rounding cannot add a value.
        return {"stop": self.settings["start"] + (count - 0.5) * self.settings["step"]}

    def _progression(self) -> tuple[float, float, int]:
        """The first value, the step and the number of distinct values."""
        start, stop, step = (self.settings[name] for name in ("start", "stop", "step"))
        if stop is None:
            start, stop = 0, start
        if step == 0:
            raise MXNetError("step cannot be 0")
        count = (stop - start) / step
        if not 0 < count < math.inf:
            raise MXNetError(
                f"the range from {start} to {stop} in steps of {step} is empty or endless"
            )
        return start, step, math.ceil(count)

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        count = UNKNOWN if self.leaves_size_open() else self._progression()[2]
        unify(outputs, 0, (product((count, self.settings["repeat"])),))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        start, step, count = self._progression()
        dtype = np.dtype(self.settings["dtype"])
        values = cast(start, dtype) + cast(step, dtype) * np.arange(count)
        return [narrow(values, dtype).repeat(self.settings["repeat"])]


class Eye(_Source):
    def _shape(self) -> tuple[int, int]:
        return self.settings["N"], self.settings["M"] or self.settings["N"]

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        unify(outputs, 0, self._shape())

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return [np.eye(*self._shape(), self.settings["k"], self.settings["dtype"])]


class Linspace(_Source):
    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        unify(outputs, 0, (self.settings["num"],))

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        values = np.linspace(
            *(self.settings[name] for name in ("start", "stop", "num", "endpoint"))
        )
        return [narrow(values, np.dtype(self.settings["dtype"]))]
