"""Runs an operator on values of any storage type, and says which types it gives."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from mxloom_runtime.core.arrays import Gradient, Value
from mxloom_runtime.core.call import Call
from mxloom_runtime.operators import eager
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.sparse.values import densified


class Applied(Protocol):
    """An operator with its settings: a `table.Operation`, or a step of the tape."""

    @property
    def name(self) -> str: ...

    @property
    def kernel(self) -> Kernel: ...


def storage_types(operation: Applied, input_stypes: Sequence[str]) -> list[str]:
    """Those of the outputs."""
    return ["default"] * len(operation.kernel.output_names())


def gradient_storage_types(operation: Applied, input_stypes: Sequence[str]) -> list[str]:
    """Those of the inputs' gradients, given dense gradients of the outputs."""
    sparse = operation.kernel.sparse_gradients()
    return ["row_sparse" if at in sparse else "default" for at in range(len(input_stypes))]


def forward(operation: Applied, inputs: Sequence[Value], call: Call) -> Sequence[Value]:
    """The results may share memory with the inputs."""
    return eager.forward(operation.kernel, list(map(densified, inputs)), call)


def backward(
    operation: Applied,
    gradients: Sequence[Value],
    inputs: Sequence[Value],
    outputs: Sequence[Value],
    needed: Sequence[bool],
    call: Call,
) -> Sequence[Gradient]:
    heads, before, after = (list(map(densified, each)) for each in (gradients, inputs, outputs))
    return eager.backward(operation.kernel, heads, before, after, needed, call)
