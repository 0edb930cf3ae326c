"""The interface through which operators run on a device."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np

from mxloom_runtime.backends.arguments import Formula, UpdateOperands
from mxloom_runtime.backends.program import Program
from mxloom_runtime.core.arrays import Array, DType, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.shapes import Shape


class Reference(Protocol):
    """An operator's implementation in NumPy's functions."""

    through_host_as: str

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]: ...

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]: ...


class BackEnd(ABC):
    is_gpu = False
    dtypes: tuple[DType, ...] = ()
    """The dtypes that its compiled kernels support."""

    # Memory

    @abstractmethod
    def empty(self, shape: Shape, dtype: DType) -> Array: ...

    def aligned(self, size: int) -> Array:
        """Uninitialized bytes that start on a cache line."""
        return self.empty((size,), np.dtype(np.uint8))

    @abstractmethod
    def uniform(self, random: np.random.Generator, shape: Shape, dtype: DType) -> Array: ...

    # Reference implementations

    def forward(self, kernel: Reference, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return kernel.forward(inputs, call)

    def backward(
        self,
        kernel: Reference,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        return kernel.backward(gradients, inputs, outputs, needed, call)

    # Compiled kernels, of which a back end may have none

    def offers(self, primitive: str) -> bool:
        return False

    def offers_formula(self, formula: Formula, inputs: int) -> bool:
        return False

    def is_plain(self, array: Array) -> bool:
        """Whether its compiled kernels can use the array's memory as it is."""
        return False

    def program(self, scratch: dict[str, Array] | None = None) -> Program:
        """Programs that never run at the same time may share their `scratch` memory."""
        raise NotImplementedError

    def batched_updates(
        self, formula: Formula, weights: Sequence[UpdateOperands], settings: Array
    ) -> Callable[[], None] | None:
        """One optimizer step for all the weights. Each run reads their rows of `settings` again."""
        return None
