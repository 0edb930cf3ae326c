"""The cells with weights of their own. Their gates' formulas serve the convolutional ones too."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mxloom import initializer, sym
from mxloom._extras.rnn.base import BaseRNNCell, RNNParams, Step

__all__ = ["GRUCell", "LSTMCell", "RNNCell"]

GATES = {"lstm": ("_i", "_f", "_c", "_o"), "gru": ("_r", "_z", "_o")}


class GatedCell(BaseRNNCell):
    """It projects the input and the hidden state, and a formula combines the two."""

    _formula = "rnn"
    _channel_axis = 1

    def _declare(self, num_hidden: int, activation: Any, **initializers: Any) -> None:
        self._num_hidden, self._activation = num_hidden, activation
        self._iW, self._iB, self._hW, self._hB = (
            self.params.get(name, init=initializers.get(name))
            for name in ("i2h_weight", "i2h_bias", "h2h_weight", "h2h_bias")
        )

    @property
    def _gate_names(self) -> Sequence[str]:
        return GATES.get(self._formula, ("",))

    @property
    def _num_gates(self) -> int:
        return len(self._gate_names)

    def _one_state(self) -> dict[str, Any]:
        return {"shape": (0, self._num_hidden), "__layout__": "NC"}

    @property
    def state_info(self) -> list[dict[str, Any]]:
        return [self._one_state() for _ in range(2 if self._formula == "lstm" else 1)]

    def _projected(self, inputs: Any, states: Sequence[Any], name: str) -> tuple[Any, Any]:
        width = self._num_hidden * self._num_gates
        name += "_" * (self._formula == "gru")  # As in the graphs that MXNet saves.
        return (
            sym.FullyConnected(inputs, self._iW, self._iB, num_hidden=width, name=f"{name}i2h"),
            sym.FullyConnected(states[0], self._hW, self._hB, num_hidden=width, name=f"{name}h2h"),
        )

    def _gates(self, joined: Any, name: str) -> Any:
        return sym.split(joined, num_outputs=self._num_gates, axis=self._channel_axis, name=name)

    def __call__(self, inputs: Any, states: Sequence[Any]) -> Step:
        name = self._next_name()
        i2h, h2h = self._projected(inputs, states, name)
        if self._formula == "lstm":
            return self._lstm(i2h + h2h, states[1], name)
        if self._formula == "gru":
            output = self._gru(i2h, h2h, states[0], name)
        else:
            output = self._get_activation(i2h + h2h, self._activation, name=f"{name}out")
        return output, [output]

    def _lstm(self, joined: Any, memory: Any, name: str) -> Step:
        kinds = ("sigmoid", "sigmoid", self._activation, "sigmoid")
        admit, forget, candidate, emit = (
            self._get_activation(gate, kind, name=name + letter)
            for gate, kind, letter in zip(
                self._gates(joined, f"{name}slice"), kinds, "ifco", strict=True
            )
        )
        memory = sym.elemwise_add(forget * memory, admit * candidate, name=f"{name}state")
        shown = self._get_activation(memory, self._activation)
        output = sym.elemwise_mul(emit, shown, name=f"{name}out")
        return output, [output, memory]

    def _gru(self, i2h: Any, h2h: Any, hidden: Any, name: str) -> Any:
        given, kept = self._gates(i2h, f"{name}_i2h_slice"), self._gates(h2h, f"{name}_h2h_slice")
        reset, update = (
            self._get_activation(given[at] + kept[at], "sigmoid", name=f"{name}_{letter}_act")
            for at, letter in enumerate("rz")
        )
        mixed = given[2] + reset * kept[2]
        candidate = self._get_activation(mixed, self._activation, name=f"{name}_h_act")
        return sym.elemwise_add((1.0 - update) * candidate, update * hidden, name=f"{name}out")


class RNNCell(GatedCell):
    """Elman's cell."""

    def __init__(
        self,
        num_hidden: int,
        activation: Any = "tanh",
        prefix: str = "rnn_",
        params: RNNParams | None = None,
    ) -> None:
        super().__init__(prefix, params)
        self._declare(num_hidden, activation)


class LSTMCell(GatedCell):
    """Long short-term memory. The forget gate's bias begins at `forget_bias`."""

    _formula = "lstm"

    def __init__(
        self,
        num_hidden: int,
        prefix: str = "lstm_",
        params: RNNParams | None = None,
        forget_bias: float = 1.0,
    ) -> None:
        super().__init__(prefix, params)
        self._declare(num_hidden, "tanh", i2h_bias=initializer.LSTMBias(forget_bias))


class GRUCell(GatedCell):
    """A gated recurrent unit, whose reset gate applies after the projection, as in cuDNN."""

    _formula = "gru"

    def __init__(
        self, num_hidden: int, prefix: str = "gru_", params: RNNParams | None = None
    ) -> None:
        super().__init__(prefix, params)
        self._declare(num_hidden, "tanh")
