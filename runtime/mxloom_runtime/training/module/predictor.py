"""Inference on fixed weights, for many threads at once."""

from __future__ import annotations

import io
import threading
from collections.abc import Mapping, Sequence

from mxloom_runtime.array import files
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import Context, current_context
from mxloom_runtime.core.devices import require_present
from mxloom_runtime.core.errors import BadValueError, PreconditionError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.graph.executor import binding
from mxloom_runtime.graph.executor.executor import Executor
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.graph import Graph, Node
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.module import checkpoint
from mxloom_runtime.training.module.checkpoint import Given

_MOST_IDLE_EXECUTORS = 32


class Predictor:
    """Each call borrows an executor from a pool. The executors share the weights."""

    def __init__(
        self,
        symbol: Symbol,
        arg_params: Given,
        aux_params: Given,
        input_names: Sequence[str],
        ctx: Context | None,
    ) -> None:
        self._symbol, self._context = symbol, ctx or current_context()
        require_present(self._context)
        self.input_names, self.output_names = list(input_names), symbol.list_outputs()
        values = {**(arg_params or {}), **(aux_params or {})}
        _require_values(symbol.graph, self.input_names, values)
        self._weights = {
            name: values[name].duplicate(self._context)
            for name in symbol.list_inputs()
            if name in values and name not in self.input_names
        }
        self._idle: list[tuple[dict[str, Shape], Executor]] = []
        self._idle_lock = threading.Lock()

    @classmethod
    def load(
        cls, prefix: str, epoch: int, input_names: Sequence[str], ctx: Context | None
    ) -> Predictor:
        return cls(*checkpoint.load_checkpoint(prefix, epoch), input_names, ctx)

    @classmethod
    def from_bytes(
        cls, symbol_json: bytes, params: bytes, input_names: Sequence[str], ctx: Context | None
    ) -> Predictor:
        label = "the parameters"
        named = files.require_names(files.read(io.BytesIO(params), len(params), label), label)
        values = checkpoint.by_tag(named, label, skip_other_tags=True)
        return cls(building.load_frombuffer(symbol_json), *values, input_names, ctx)

    def predict(self, data: NDArray | Array) -> NDArray:
        if len(self.input_names) != 1 or len(self.output_names) != 1:
            raise PreconditionError(
                f"the graph maps {', '.join(self.input_names)} to {', '.join(self.output_names)}; "
                "with several inputs or outputs, give the inputs by name"
            )
        return self.predict_many({self.input_names[0]: data})[0]

    def predict_many(self, inputs: Mapping[str, NDArray | Array]) -> list[NDArray]:
        if inputs.keys() != set(self.input_names):
            expected, given = ", ".join(self.input_names), ", ".join(inputs) or "none"
            raise BadValueError(f"the inputs are {expected}, but the call gives {given}")
        shapes = {name: tuple(value.shape) for name, value in inputs.items()}
        executor = self._borrow(shapes) or self._bind(shapes)
        outputs = [output.duplicate() for output in executor.forward(False, inputs)]
        with self._idle_lock:
            self._idle.append((shapes, executor))
            del self._idle[:-_MOST_IDLE_EXECUTORS]
        return outputs

    def _borrow(self, shapes: Mapping[str, Shape]) -> Executor | None:
        with self._idle_lock:
            for position in reversed(range(len(self._idle))):
                if self._idle[position][0] == shapes:
                    return self._idle.pop(position)[1]
        return None

    def _bind(self, shapes: Mapping[str, Shape]) -> Executor:
        graph, weights = self._symbol.graph, self._weights
        known = {name: weight.shape for name, weight in weights.items()} | dict(shapes)
        dtypes = {name: weight.dtype.name for name, weight in weights.items()}
        slots = binding.plan(graph, self._context, None, known, dtypes)
        arguments, states = (
            [weights[n.name] if n.name in weights else slots[n].allocate("default") for n in nodes]
            for nodes in (graph.arguments, graph.auxiliary)
        )
        return binding.bind(self._symbol, self._context, arguments, None, "null", states)


def _require_values(graph: Graph, inputs: Sequence[str], values: Mapping[str, NDArray]) -> None:
    """Fails at load time, rather than answer requests with zeros for a missing weight."""
    used = _used_in_inference(graph)
    lacking = [n.name for n in graph.variables if n in used and n.name not in values]
    listed = ", ".join(lacking[:8]) or "none"
    for unknown in sorted(set(inputs) - {node.name for node in graph.variables}):
        raise BadValueError(
            f"the graph has no input '{unknown}'; its variables without a value are {listed}"
        )
    if missing := [name for name in lacking if name not in inputs]:
        raise BadValueError(
            f"{', '.join(missing[:8])}: neither among the parameters nor named as an input"
        )


def _used_in_inference(graph: Graph) -> set[Node]:
    """Leaves out what only feeds the label of a loss layer, which affects only its gradient."""
    used = {head.node for head in graph.heads}
    for node, operation in reversed(graph.steps):
        if node in used:
            has_label = [each.name for each in operation.inputs] == ["data", "label"]
            is_loss = has_label and not operation.kernel.needs_head_gradient
            used.update(source.node for source in node.inputs[: 1 if is_loss else None])
    return used
