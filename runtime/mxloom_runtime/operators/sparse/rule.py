"""What an operator does with sparse values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from mxloom_runtime.core.arrays import Array, Gradient, Value
from mxloom_runtime.core.call import Call
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.sparse.values import densified


@dataclass(frozen=True)
class Rule:
    """An operator of one output, for inputs of given storage types. By default all is dense.

    The storage types that it reports are MXNet's. It may compute a result in any other, which is
    then converted, so a dense result need not cost a dense copy of the input.
    """

    name: str
    kernel: Kernel
    stypes: Sequence[str]

    def output_stype(self) -> str:
        return "default"

    def gradient_stypes(self, head: str) -> list[str]:
        """The storage types of the inputs' gradients, given that of the output's gradient."""
        return ["default"] * len(self.stypes)

    def forward(self, inputs: Sequence[Value], call: Call) -> Value | None:
        """None falls back to the dense kernel."""
        return None

    def gradient(
        self, position: int, head: Value, inputs: Sequence[Value], output: Value, call: Call
    ) -> Gradient:
        """One input's gradient, given the output's. None falls back to the dense kernel."""
        return None


class SparseAware(Kernel):
    """A kernel whose `backward` takes values of any storage type."""


class OwnStorage(Kernel):
    """A kernel on the host for any storage type. If its first input is csr, so are some outputs."""

    def matrices(self) -> Sequence[int]:
        """The outputs that are then csr."""
        return ()

    def compute(self, inputs: Sequence[Value], call: Call) -> Sequence[Value]:
        raise NotImplementedError

    def storage_types(self, inputs: Sequence[str]) -> list[str]:
        sparse = self.matrices() if inputs[0] == "csr" else ()
        return ["csr" if at in sparse else "default" for at in range(len(self.output_names()))]

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        return list(map(densified, self.compute(inputs, call)))
