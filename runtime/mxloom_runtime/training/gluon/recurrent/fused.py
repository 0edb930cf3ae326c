"""Recurrent layers that run a whole sequence through one operator."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.core.nesting import flattened
from mxloom_runtime.core.shape_convention import to_classic
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.training.gluon.parameter_dict import ParameterDict
from mxloom_runtime.training.gluon.recurrent.base import GATES, RecurrentBlock, Stepped, gate_shapes
from mxloom_runtime.training.gluon.terms import Term, values_of


class _Fused(RecurrentBlock):
    _state_layout, _state_name = "LNC", "h0"

    def __init__(
        self,
        mode: str,
        hidden_size: int,
        num_layers: int,
        layout: str,
        dropout: float,
        bidirectional: bool,
        input_size: int,
        prefix: str | None,
        params: ParameterDict | None,
        projection_size: int | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(prefix, params)
        self._layout, self._dtype = layout, settings["dtype"]
        self._directions = "lr" if bidirectional else "l"
        output_size = projection_size or hidden_size
        self._state_sizes = [output_size, hidden_size] if mode == "lstm" else [output_size]
        self._settings = {
            "mode": mode,
            "state_size": hidden_size,
            "num_layers": num_layers,
            "bidirectional": bidirectional,
            "p": dropout,
            "projection_size": projection_size,
            "state_outputs": True,
            "use_sequence_length": settings["use_sequence_length"],
            **{f"lstm_{key}": value for key, value in settings.items() if "state_clip" in key},
        }
        self._keys = [f"{d}{layer}_" for layer in range(num_layers) for d in self._directions]
        for number, key in enumerate(self._keys):
            is_first = number < len(self._directions)
            inputs = input_size if is_first else output_size * len(self._directions)
            shapes = gate_shapes(GATES[mode] * hidden_size, inputs, output_size)
            if projection_size:
                shapes["h2r_weight"] = (projection_size, hidden_size)
            self._declare_gates(key, shapes, settings)

    def _summary(self) -> str:
        inputs = (to_classic(self.registered_parameters["l0_i2h_weight"].known_shape) or (0, 0))[1]
        return f"{inputs or None} -> {self._state_sizes[0]}, {self._layout}"

    def _saved_key(self, registered_name: str) -> str:
        """The path that the same weight has in a stack of cells."""
        key, _, name = registered_name.partition("_")
        if f"{key}_" not in self._keys:
            return registered_name
        cell = f"{key[0]}_cell." if len(self._directions) == 2 else ""
        return f"_unfused.{key[1:]}.{cell}{name}"

    def state_shapes(self, batch_size: int) -> list[Shape]:
        return [(len(self._keys), batch_size, size) for size in self._state_sizes]

    def begin_state(self, batch_size: int, ctx: Any, dtype: str | None) -> list[NDArray]:
        return super().begin_state(batch_size, ctx, dtype or self._dtype)

    def cast(self, dtype: str) -> None:
        super().cast(dtype)
        self._dtype = dtype

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        if not args:
            return super().compute(args, params)
        states = [each for each in flattened(args[1:]) if each is not None]
        if self._settings["use_sequence_length"]:
            if len(states) not in (1, len(self._state_sizes) + 1):
                raise BadValueError(f"'{self.name}' needs the sequences' lengths after its states")
            params = {**params, "lengths": states.pop()}
        if states:
            return self._checked_advance(args[0], states, params)
        zeros = self._zero_states(Term(args[0]), self._layout.index("N"), self._dtype)
        return self._checked_advance(args[0], values_of(zeros), params)[0]

    def _advance(self, x: Term, states: list[Term], weights: Mapping[str, Term]) -> Stepped:
        if isinstance(x.value, NDArray) and x.value.ndim == 3:
            wanted = self.state_shapes(x.value.shape[self._layout.index("N")])
            for state, shape in zip(values_of(states), wanted, strict=True):
                if state.shape != shape:
                    cause = f"a state of '{self.name}' must have shape "
                    raise BadValueError(cause, shape, ", not ", state.shape)
        first, *rest = (
            weights[name].apply("Reshape", shape=(-1,))
            for kind in ("weight", "bias")
            for key in self._keys
            for source in ("i2h", "h2h", "h2r")
            if (name := f"{key}{source}_{kind}") in weights
        )
        packed = first.apply("_rnn_param_concat", *rest, dim=0)
        operands = [packed, *states, *([weights["lengths"]] if "lengths" in weights else [])]
        output, *following = self._time_first(x).outputs("RNN", *operands, **self._settings)
        return self._time_first(output), following

    def _time_first(self, x: Term) -> Term:
        return x.apply("SwapAxis", dim1=0, dim2=1) if self._layout == "NTC" else x


class RNN(_Fused):
    def __init__(self, activation: str, **settings: Any) -> None:
        super().__init__(f"rnn_{activation}", **settings)


class LSTM(_Fused):
    def __init__(self, **settings: Any) -> None:
        super().__init__("lstm", **settings)


class GRU(_Fused):
    def __init__(self, **settings: Any) -> None:
        super().__init__("gru", **settings)
