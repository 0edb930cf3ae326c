"""The recorded graph. It points from results to their sources only, so it has no cycles."""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from mxloom_runtime.array.autograd.versions import Version
from mxloom_runtime.backends.cpu.program import native
from mxloom_runtime.core import scope
from mxloom_runtime.core.arrays import Array, Value
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.operators import eager
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.sparse.values import densified

if TYPE_CHECKING:
    from mxloom_runtime.array.ndarray import NDArray


@dataclass(eq=False)
class Leaf:
    gradient: NDArray
    request: str
    fresh: bool = False
    """Backward has written the gradient since a trainer last used it."""
    freed: ClassVar[bool] = False


@dataclass(eq=False, slots=True)
class Step:
    name: str
    kernel: Kernel
    call: Call
    sources: Sequence[Entry | None]
    inputs: Sequence[Version]
    outputs: Sequence[Version]
    freed: bool = False

    @property
    def output_count(self) -> int:
        return len(self.outputs)

    def operands(self) -> tuple[list[Value], list[Value]]:
        """The inputs and the outputs as they were recorded, whatever has been written since."""
        inputs, outputs = [v.values for v in self.inputs], [v.values for v in self.outputs]
        if self.call.saved is not None and any(v.is_copy for v in (*self.inputs, *self.outputs)):
            before, after = list(map(densified, inputs)), list(map(densified, outputs))
            eager.move_operands(self.kernel, before, after, self.call)
        return inputs, outputs

    def free(self) -> None:
        self.freed = True
        self.sources = self.inputs = self.outputs = ()
        self.call.saved = None


Entry = tuple[Leaf | Step, int]


class Composite(Kernel):
    """Many operators that the tape records as one step."""

    def differentiate(
        self,
        step: Step,
        gradients: Sequence[Value | None],
        needed: Sequence[bool],
        targets: Sequence[Array | None],
    ) -> Sequence[Value | None]:
        """Like `backward`. It may write an input's gradient to its target, and return that."""
        raise NotImplementedError

    def replay(self, inputs: Sequence[NDArray], call: Call) -> Sequence[NDArray]:
        """Repeats the call one operator at a time, so that each is recorded."""
        raise NotImplementedError


def history(entries: Iterable[Entry], ends: Set[object] = frozenset()) -> list[Step]:
    """The steps that led to the entries, each after its sources, and none before `ends`."""
    steps: list[Step] | None = native.history(list(entries), ends)
    if steps is None:
        raise MXNetError("an earlier backward freed part of this graph; give it retain_graph")
    return steps


def is_wanted(inputs: Sequence[NDArray]) -> bool:
    return scope.current().recording and any(array.live_entry for array in inputs)


def record(
    name: str, kernel: Kernel, call: Call, inputs: Sequence[NDArray], outputs: Sequence[NDArray]
) -> None:
    if scope.current().recording and any(sources := [array.live_entry for array in inputs]):
        before, after = [each.version() for each in inputs], [each.version() for each in outputs]
        step = Step(name, kernel, call, sources, before, after)
        for position, output in enumerate(outputs):
            output.entry = (step, position)
