"""Cells, which compute one time step, and their unrolling over a sequence."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.core.nesting import as_list
from mxloom_runtime.core.shape_convention import to_classic
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.gluon.block import Block
from mxloom_runtime.training.gluon.parameter_dict import ParameterDict
from mxloom_runtime.training.gluon.recurrent.base import RecurrentBlock, Stepped, gate_shapes
from mxloom_runtime.training.gluon.terms import Term, optional, values_of

Unrolled = tuple[list[Term], list[Term]]


def stacked(steps: Sequence[Term], axis: int = 0) -> Term:
    return steps[0].apply("stack", *steps[1:], axis=axis)


def unstacked(sequence: Term, length: int, axis: int = 0) -> list[Term]:
    return sequence.outputs("SliceChannel", num_outputs=length, axis=axis, squeeze_axis=True)


def within_lengths(operator: str, steps: Sequence[Term], lengths: Term) -> Term:
    return stacked(steps).apply(operator, lengths, use_sequence_length=True)


class RecurrentCell(RecurrentBlock):
    def __init__(self, prefix: str | None, params: ParameterDict | None) -> None:
        super().__init__(prefix, params)
        self._time = 0

    def register_child(self, block: Block, name: str | None) -> None:
        # A cell that is never hybridized may have any block as a child.
        Block.register_child(self, block, name)
        self._trace = None

    def reset(self) -> None:
        self._time = 0
        super().reset()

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
            self._require_states(states)
        outputs, states = self.run(steps, states, lengths)
        if lengths:
            outputs = unstacked(within_lengths("SequenceMask", outputs, lengths), length)
        merged = bool(lengths) if merge_outputs is None else merge_outputs
        return stacked(outputs, time_axis).value if merged else values_of(outputs), values_of(
            states
        )

    def unroll_array(self, inputs: NDArray, layout: str, **rest: Any) -> tuple[Any, list[Any]]:
        length = (*inputs.shape, 1)[layout.index("T")]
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


class _Gated(RecurrentCell):
    _gates: int
    _states = 1

    def __init__(
        self,
        hidden_size: int,
        input_size: int,
        prefix: str | None,
        params: ParameterDict | None,
        **settings: Any,
    ) -> None:
        super().__init__(prefix, params)
        self._size, self._settings = hidden_size, settings
        shapes = gate_shapes(self._gates * hidden_size, input_size, hidden_size)
        self._declare_gates("", shapes, settings)

    def _hint(self) -> str:
        return {1: "rnn", 3: "gru", 4: "lstm"}[self._gates]

    def _summary(self) -> str:
        inputs = (to_classic(self.registered_parameters["i2h_weight"].known_shape) or (0, 0))[1]
        return f"{inputs or None} -> {self._size}"

    def state_shapes(self, batch_size: int) -> list[Shape]:
        return [(batch_size, self._size)] * self._states

    def _advance(self, x: Term, states: list[Term], weights: Mapping[str, Term]) -> Stepped:
        now, self._time = f"t{self._time}_", self._time + 1
        from_input, from_state = (
            source.apply(
                "FullyConnected",
                weights[f"{side}_weight"],
                weights[f"{side}_bias"],
                num_hidden=self._gates * self._size,
                name=now + side,
            )
            for side, source in (("i2h", x), ("h2h", states[0]))
        )
        following = self._update(from_input, from_state, states, now)
        return following[0], following

    def _update(
        self, from_input: Term, from_state: Term, states: list[Term], now: str
    ) -> list[Term]:
        raise NotImplementedError

    def _activated(self, x: Term, setting: str, name: str | None = None) -> Term:
        return x.apply("Activation", act_type=self._settings[setting], name=name)

    def _split(self, gates: Term) -> list[Term]:
        return gates.outputs("SliceChannel", num_outputs=self._gates)


class RNNCell(_Gated):
    _gates = 1

    def _update(
        self, from_input: Term, from_state: Term, states: list[Term], now: str
    ) -> list[Term]:
        return [self._activated(from_input + from_state, "activation", f"{now}out")]


class LSTMCell(_Gated):
    _gates, _states = 4, 2

    def _update(
        self, from_input: Term, from_state: Term, states: list[Term], now: str
    ) -> list[Term]:
        admit, keep, candidate, reveal = self._split(from_input + from_state)
        admit, keep, reveal = (
            self._activated(gate, "recurrent_activation") for gate in (admit, keep, reveal)
        )
        admitted = admit * self._activated(candidate, "activation")
        memory = (keep * states[1]).apply("elemwise_add", admitted, name=f"{now}state")
        shown = self._activated(memory, "activation")
        return [reveal.apply("elemwise_mul", shown, name=f"{now}out"), memory]


class GRUCell(_Gated):
    _gates = 3

    def _update(
        self, from_input: Term, from_state: Term, states: list[Term], now: str
    ) -> list[Term]:
        (x_reset, x_keep, x_new), (h_reset, h_keep, h_new) = map(
            self._split, (from_input, from_state)
        )
        reset, keep = (x_reset + h_reset).apply("sigmoid"), (x_keep + h_keep).apply("sigmoid")
        candidate = (x_new + reset * h_new).apply("tanh")
        return [((1 - keep) * candidate).apply("elemwise_add", keep * states[0], name=f"{now}out")]


class DropoutCell(RecurrentCell):
    def __init__(self, rate: float, axes: Sequence[int], **common: Any) -> None:
        super().__init__(**common)
        self._rate, self._axes = rate, axes

    def _hint(self) -> str:
        return "dropout"

    def state_shapes(self, batch_size: int) -> list[Shape]:
        return []

    def _advance(self, x: Term, states: list[Term], weights: Mapping[str, Term]) -> Stepped:
        return x.apply("Dropout", p=self._rate, axes=self._axes) if self._rate else x, []
