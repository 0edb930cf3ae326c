"""The cells with weights: plain, LSTM and GRU."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, ClassVar

from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.training.gluon.layers import lengths
from mxloom_runtime.training.gluon.parameter_dict import ParameterDict
from mxloom_runtime.training.gluon.recurrent.base import Stepped, gate_shapes
from mxloom_runtime.training.gluon.recurrent.cells import RecurrentCell
from mxloom_runtime.training.gluon.terms import Term


class Gated(RecurrentCell):
    _gates: int
    _states = 1
    _channel_axis = 1
    _fields: ClassVar[tuple[str, ...]] = (
        *("_hidden_size", "_input_size", "_activation", "_recurrent_activation"),
    )

    def __init__(
        self,
        hidden_size: int,
        input_size: int,
        prefix: str | None,
        params: ParameterDict | None,
        activation: str = "tanh",
        recurrent_activation: str = "sigmoid",
        **initializers: Any,
    ) -> None:
        super().__init__(prefix, params)
        self._hidden_size, self._input_size = hidden_size, input_size
        self._activation, self._recurrent_activation = activation, recurrent_activation
        self._declare_gates("", self._weight_shapes(), initializers)

    def _weight_shapes(self) -> dict[str, Shape]:
        return gate_shapes(self._gates * self._hidden_size, self._input_size, self._hidden_size)

    def _hint(self) -> str:
        return {1: "rnn", 3: "gru", 4: "lstm"}[self._gates]

    def _summary(self) -> str:
        shape = lengths(self.registered_parameters["i2h_weight"])
        return f"{shape[self._channel_axis] or None} -> {shape[0]}"

    def state_shapes(self, batch_size: int) -> list[Shape]:
        return [(batch_size, self._hidden_size)] * self._states

    @property
    def _now(self) -> str:
        """What the names of this step's nodes begin with."""
        return f"t{max(self._counter, 0)}_"

    def _advance(self, x: Term, states: list[Term], weights: Mapping[str, Term]) -> Stepped:
        from_input, from_state = (
            self._weighted(side, source, weights[f"{side}_weight"], weights[f"{side}_bias"])
            for side, source in (("i2h", x), ("h2h", states[0]))
        )
        following = self._update(from_input, from_state, states)
        return following[0], following

    def _weighted(self, side: str, x: Term, weight: Term, bias: Term) -> Term:
        rows = self._gates * self._hidden_size
        return x.apply("FullyConnected", weight, bias, num_hidden=rows, name=self._now + side)

    def _update(self, from_input: Term, from_state: Term, states: list[Term]) -> list[Term]:
        raise NotImplementedError

    def _activated(self, x: Term, field: str = "_activation", name: str | None = None) -> Term:
        """A child block of the field's name takes the place of the named function."""
        if block := self.registered_children.get(field):
            return Term(block.invoke([x.value]))
        return x.apply("Activation", act_type=getattr(self, field), name=name)

    def _split(self, gates: Term) -> list[Term]:
        return gates.outputs("SliceChannel", num_outputs=self._gates, axis=self._channel_axis)


class RNNCell(Gated):
    _gates = 1

    def _summary(self) -> str:
        return f"{super()._summary()}, {self._activation}"

    def _update(self, from_input: Term, from_state: Term, states: list[Term]) -> list[Term]:
        return [self._activated(from_input + from_state, name=f"{self._now}out")]


class LSTMCell(Gated):
    _gates, _states = 4, 2
    _output_name = "out"

    def _update(self, from_input: Term, from_state: Term, states: list[Term]) -> list[Term]:
        admit, keep, candidate, reveal = self._split(from_input + from_state)
        admit, keep, reveal = (
            self._activated(gate, "_recurrent_activation") for gate in (admit, keep, reveal)
        )
        admitted = admit * self._activated(candidate)
        memory = (keep * states[1]).apply("elemwise_add", admitted, name=f"{self._now}state")
        shown = self._activated(memory)
        return [reveal.apply("elemwise_mul", shown, name=self._now + self._output_name), memory]


class LSTMPCell(LSTMCell):
    _output_name = "hidden"
    _fields = ("_projection_size",)

    def __init__(self, projection_size: int, **rest: Any) -> None:
        self._projection_size = projection_size
        super().__init__(**rest)

    def _weight_shapes(self) -> dict[str, Shape]:
        sizes = self._input_size, self._hidden_size, self._projection_size
        return gate_shapes(self._gates * self._hidden_size, *sizes)

    def _hint(self) -> str:
        return "lstmp"

    def _summary(self) -> str:
        return f"{super()._summary()} -> {self._projection_size}"

    def state_shapes(self, batch_size: int) -> list[Shape]:
        return [(batch_size, self._projection_size), (batch_size, self._hidden_size)]

    def _advance(self, x: Term, states: list[Term], weights: Mapping[str, Term]) -> Stepped:
        hidden, (_, memory) = super()._advance(x, states, weights)
        output = hidden.apply(
            "FullyConnected",
            weights["h2r_weight"],
            num_hidden=self._projection_size,
            no_bias=True,
            name=f"{self._now}out",
        )
        return output, [output, memory]


class GRUCell(Gated):
    _gates = 3

    def _update(self, from_input: Term, from_state: Term, states: list[Term]) -> list[Term]:
        (x_reset, x_keep, x_new), (h_reset, h_keep, h_new) = map(
            self._split, (from_input, from_state)
        )
        reset, keep = (x_reset + h_reset).apply("sigmoid"), (x_keep + h_keep).apply("sigmoid")
        renewed = (1 - keep) * self._activated(x_new + reset * h_new)
        return [renewed.apply("elemwise_add", keep * states[0], name=f"{self._now}out")]
