"""What all cells share: their variables, their states, and unrolling."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mxloom import nd, sym

__all__ = ["BaseRNNCell", "RNNParams"]

Step = tuple[Any, list[Any]]
"""An output, or the outputs of all steps, and the states after it."""


class RNNParams:
    """Variables by name, which cells share by sharing this."""

    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self._params: dict[str, Any] = {}

    def get(self, name: str, **settings: Any) -> Any:
        """The variable with the prefix and this name, which is made if it is new."""
        if (name := self._prefix + name) not in self._params:
            self._params[name] = sym.var(name, **settings)
        return self._params[name]


def as_steps(sequence: Any, length: int, layout: str) -> list[Any]:
    if isinstance(sequence, sym.Symbol):
        if len(sequence.list_outputs()) != 1:
            raise AssertionError("a sequence is one symbol with one output, or a list of steps")
        return list(
            sym.split(sequence, num_outputs=length, axis=layout.find("T"), squeeze_axis=True)
        )
    if len(sequence) != length:
        raise AssertionError(f"a sequence of length {length} was given {len(sequence)} steps")
    return list(sequence)


def as_merged(sequence: Any, layout: str) -> Any:
    if isinstance(sequence, sym.Symbol):
        return sequence
    axis = layout.find("T")
    return sym.Concat(*(sym.expand_dims(step, axis=axis) for step in sequence), dim=axis)


def as_wanted(sequence: Any, length: int, layout: str, merge: bool | None) -> Any:
    if merge is None:
        return sequence
    return as_merged(sequence, layout) if merge else as_steps(sequence, length, layout)


class BaseRNNCell:
    """A subclass has `state_info`, and a `__call__` that adds one step to a graph."""

    def __init__(self, prefix: str = "", params: RNNParams | None = None) -> None:
        self._prefix = prefix
        self._params = RNNParams(prefix) if params is None else params
        self._modified = False
        self.reset()

    def reset(self) -> None:
        """Restarts the numbering of steps and states, for a new graph."""
        self._init_counter = self._counter = -1

    def __call__(self, inputs: Any, states: Sequence[Any]) -> Step:
        raise NotImplementedError(f"{type(self).__name__} cannot be stepped; use unroll")

    @property
    def params(self) -> RNNParams:
        return self._params

    @property
    def state_info(self) -> list[dict[str, Any]]:
        """The shape and the layout of each state. A length of 0 is the batch's."""
        raise NotImplementedError(f"{type(self).__name__} has no state_info")

    @property
    def state_shape(self) -> list[tuple[int, ...]]:
        return [info["shape"] for info in self.state_info]

    @property
    def _gate_names(self) -> Sequence[str]:
        return ()

    def _next_name(self) -> str:
        self._counter += 1
        return f"{self._prefix}t{self._counter}_"

    def _get_activation(self, inputs: Any, activation: Any, **settings: Any) -> Any:
        if isinstance(activation, str):
            settings, activation = {**settings, "act_type": activation}, sym.Activation
        return activation(inputs, **settings)

    def begin_state(self, func: Callable[..., Any] = sym.zeros, **settings: Any) -> list[Any]:
        """The states before the first step, which `func` makes from a name and a shape."""
        if self._modified:
            raise AssertionError("this cell is inside a modifier; use the modifier instead")
        states = []
        for info in self.state_info:
            self._init_counter += 1
            name = f"{self._prefix}begin_state_{self._init_counter}"
            given = {**settings, **(info or {})}
            # Only a variable needs its layout, by which a module slices it.
            layout = given.pop("__layout__", None)
            if layout and func in (sym.var, sym.Variable):
                given["attr"] = {**given.get("attr", {}), "__layout__": layout}
            states.append(func(name=name, **given))
        return states

    def _packed_names(self) -> list[tuple[str, list[str]]]:
        stems = [f"{self._prefix}{source}" for source in ("i2h", "h2h") if self._gate_names]
        return [
            (f"{stem}_{kind}", [f"{stem}{gate}_{kind}" for gate in self._gate_names])
            for stem in stems
            for kind in ("weight", "bias")
        ]

    def unpack_weights(self, args: Mapping[str, Any]) -> dict[str, Any]:
        """The values with an array for each gate, as fused and unfused cells both read them."""
        values = dict(args)
        for name, gates in self._packed_names():
            packed = values.pop(name)
            rows = len(packed) // len(gates)
            values |= {g: packed[at * rows : (at + 1) * rows].copy() for at, g in enumerate(gates)}
        return values

    def pack_weights(self, args: Mapping[str, Any]) -> dict[str, Any]:
        """Undoes `unpack_weights`."""
        values = dict(args)
        for name, gates in self._packed_names():
            values[name] = nd.concatenate([values.pop(gate) for gate in gates])
        return values

    def unroll(
        self,
        length: int,
        inputs: Any,
        begin_state: Sequence[Any] | None = None,
        layout: str = "NTC",
        merge_outputs: bool | None = None,
    ) -> Step:
        """The graph of a whole sequence. Its outputs are one symbol, or a list of steps."""
        self.reset()
        steps, outputs = as_steps(inputs, length, layout), []
        states = list(self.begin_state() if begin_state is None else begin_state)
        for step in steps:
            output, states = self(step, states)
            outputs.append(output)
        return as_wanted(outputs, length, layout, merge_outputs), states
