"""Cells, which compute one time step, and their unrolling over a sequence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, ClassVar

from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError, UnimplementedError
from mxloom_runtime.core.nesting import as_list
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.parameter_dict import ParameterDict
from mxloom_runtime.training.gluon.recurrent.base import RecurrentBlock, Stepped
from mxloom_runtime.training.gluon.terms import Term, optional, values_of

Unrolled = tuple[list[Term], list[Term]]


def stacked(steps: Sequence[Term], axis: int = 0) -> Term:
    return steps[0].apply("stack", *steps[1:], axis=axis)


def unstacked(sequence: Term, length: int, axis: int = 0) -> list[Term]:
    return sequence.outputs("SliceChannel", num_outputs=length, axis=axis, squeeze_axis=True)


def within_lengths(operator: str, steps: Sequence[Term], lengths: Term) -> Term:
    return stacked(steps).apply(operator, lengths, use_sequence_length=True)


class RecurrentCell(RecurrentBlock):
    _fields: ClassVar[tuple[str, ...]] = ("_counter",)

    def __init__(self, prefix: str | None, params: ParameterDict | None) -> None:
        super().__init__(prefix, params)
        self._counter = -1

    def register_child(self, block: Block, name: str | None) -> None:
        # A cell that is never hybridized may have any block as a child.
        Block.register_child(self, block, name)
        self._trace = None

    def reset(self) -> None:
        self._counter = -1
        super().reset()

    def forward(self, args: Sequence[Any]) -> Any:
        self._counter += 1
        return super().forward(args)

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Any,
        layout: str,
        merge_outputs: bool | None,
        valid_length: Any,
    ) -> tuple[Any, list[Any]]:
        self.reset()
        time_axis, lengths = layout.index("T"), optional(valid_length)
        steps = self._steps(inputs, length, time_axis)
        if begin_state is None:
            states = self._zero_states(steps[0], 0)
        else:
            states = list(map(Term, as_list(begin_state)))
            with suppress(UnimplementedError):  # A cell need not describe states that it is given.
                self._require_states(states)
        outputs, states = self.run(steps, states, lengths)
        if lengths:
            outputs = unstacked(within_lengths("SequenceMask", outputs, lengths), length)
        merged = bool(lengths) if merge_outputs is None else merge_outputs
        return stacked(outputs, time_axis).value if merged else values_of(outputs), values_of(
            states
        )

    def unroll_array(self, inputs: NDArray, layout: str, **rest: Any) -> tuple[Any, list[Any]]:
        if (time_axis := layout.index("T")) >= inputs.ndim:
            raise BadValueError("inputs of shape ", inputs.shape, f" do not fit {layout}")
        length = inputs.shape[time_axis]
        return self.unroll(length, inputs, layout=layout, merge_outputs=True, **rest)

    def unroll_graph(self, **arguments: Any) -> tuple[Any, list[Any]]:
        return self.unroll(merge_outputs=True, **arguments)

    def _steps(self, inputs: Any, length: int, time_axis: int) -> list[Term]:
        if isinstance(inputs, Symbol):
            return unstacked(Term(inputs), length, time_axis)
        if isinstance(inputs, NDArray):
            if inputs.ndim < 3 or inputs.shape[time_axis] != length:
                raise BadValueError("shape ", inputs.shape, f" holds no batch of {length} steps")
            return unstacked(Term(inputs), length, time_axis)
        if len(as_list(inputs)) != length:
            raise BadValueError(f"{len(as_list(inputs))} inputs were given for {length} steps")
        return list(map(Term, as_list(inputs)))

    def run_as_child(self, steps: list[Term], states: list[Term], lengths: Term | None) -> Unrolled:
        """Like `run`, but through a host subclass's override of unrolling, if there is one."""
        rest: dict[str, Any] = {
            "begin_state": values_of(states),
            "layout": "NTC",
            "valid_length": lengths.value if lengths else None,
        }
        if overrides(self, "unroll"):
            outputs, last = self.unroll(len(steps), values_of(steps), merge_outputs=False, **rest)
        elif overrides(self, "unroll_array") and isinstance(steps[0].value, NDArray):
            outputs, last = self.unroll_array(stacked(steps, 1).value, **rest)
        else:
            return self.run(steps, states, lengths)
        return self._steps(outputs, len(steps), 1), list(map(Term, last))

    def run(self, steps: list[Term], states: list[Term], lengths: Term | None) -> Unrolled:
        """The output of each step, and the states after each sample's last one."""
        outputs, history = [], []
        for x in steps:
            output, states = self.step(x, states)
            outputs.append(output)
            history.append(states)
        if lengths:
            over_time = zip(*history, strict=True)
            states = [within_lengths("SequenceLast", each, lengths) for each in over_time]
        return outputs, states


class DropoutCell(RecurrentCell):
    _fields = ("_rate", "_axes")

    def __init__(self, rate: float, axes: Sequence[int], **common: Any) -> None:
        super().__init__(**common)
        self._rate, self._axes = rate, tuple(axes)

    def _hint(self) -> str:
        return "dropout"

    def _summary(self) -> str:
        return f"rate={self._rate:g}, axes={self._axes}"

    def state_shapes(self, batch_size: int) -> list[Shape]:
        return []

    def _advance(self, x: Term, states: list[Term], weights: Mapping[str, Term]) -> Stepped:
        return x.apply("Dropout", p=self._rate, axes=self._axes) if self._rate else x, []
