"""The executor of a graph in which some shapes depend on values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from mxloom_runtime.array.autograd import backward
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.graph.executor.executor import Executor
from mxloom_runtime.graph.stepwise import run_dynamic


class DynamicExecutor(Executor):
    """It runs on the tape, and each pass makes new output arrays."""

    def _prepare(self, earlier_outputs: Sequence[NDArray]) -> None:
        self.outputs = []
        self._recorded: list[NDArray] | None = None

    def planned_bytes(self) -> int:
        return 0

    def forward(self, is_train: bool, inputs: Mapping[str, NDArray | Array]) -> list[NDArray]:
        self._feed(inputs)
        leaves = {node: self.arrays[node].detach() for node in self._graph.variables}
        for node, request in self.requests.items():
            backward.mark_variables([leaves[node]], [self.gradients[node]], [request])
        with scope.entered(scope.changed(recording=bool(self.requests), training=is_train)):
            self._recorded = run_dynamic(
                self._graph, list(leaves.values()), self.context, self.observer
            )
        self.outputs = [output.detach() for output in self._recorded]
        return self.outputs

    def backward(self, out_grads: Sequence[NDArray] | None, is_train: bool = True) -> None:
        if self._recorded is None:
            self.forward(is_train, {})
        assert self._recorded
        given = out_grads or ()
        seeds = [
            (head, given[at].duplicate() if at < len(given) else None)
            for at, head in enumerate(self._recorded)
            if head.live_entry
        ]
        for node, request in self.requests.items():
            self.gradients[node].receive(None, request)
        if seeds:
            backward.backward([head for head, _ in seeds], [g for _, g in seeds], True, is_train)
