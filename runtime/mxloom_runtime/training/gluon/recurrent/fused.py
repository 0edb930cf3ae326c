"""Recurrent layers that run a whole sequence through one operator."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.errors import BadValueError
from mxloom_runtime.core.nesting import flattened
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.training.gluon import fields
from mxloom_runtime.training.gluon.building import new
from mxloom_runtime.training.gluon.layers import lengths
from mxloom_runtime.training.gluon.parameter import Parameter
from mxloom_runtime.training.gluon.parameter_dict import ParameterDict
from mxloom_runtime.training.gluon.recurrent.base import GATES, RecurrentBlock, Stepped, gate_shapes
from mxloom_runtime.training.gluon.terms import Term, values_of


class _Fused(RecurrentBlock):
    _state_layout, _state_name = "LNC", "h0"
    _fields = (
        *("_mode", "_hidden_size", "_projection_size", "_num_layers", "_dir", "_dropout"),
        *("_input_size", "_layout", "_dtype"),
    )
    _mode, _dropout = fields.setting("mode"), fields.setting("p")
    _hidden_size, _num_layers = fields.setting("state_size"), fields.setting("num_layers")
    _projection_size = fields.setting("projection_size")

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
        self._layout, self._dtype, self._input_size = layout, settings["dtype"], input_size
        self._directions = "lr" if bidirectional else "l"
        output_size = projection_size or hidden_size
        self._state_sizes = [output_size, hidden_size] if mode == "lstm" else [output_size]
        self.settings = {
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
            shapes = gate_shapes(GATES[mode] * hidden_size, inputs, hidden_size, projection_size)
            if projection_size:
                shapes["h2r_weight"] = shapes.pop("h2r_weight")  # MXNet's layers have it last.
            self._declare_gates(key, shapes, settings)

    @property
    def _dir(self) -> int:
        return len(self._directions)

    def _summary(self) -> str:
        inputs = lengths(self.registered_parameters["l0_i2h_weight"])[1]
        parts = {
            f"{inputs or None} -> {self._hidden_size}, {self._layout}": True,
            f"num_layers={self._num_layers}": self._num_layers > 1,
            f"dropout={self._dropout}": self._dropout,
            "bidirectional": self._dir == 2,
        }
        return ", ".join(text for text, is_shown in parts.items() if is_shown)

    def unfuse(self) -> Any:
        """A stack of cells that share the layer's parameters."""
        kind, _, activation = self._mode.partition("_")
        name = "LSTMPCell" if self._projection_size else f"{kind.upper()}Cell"
        settings = {"hidden_size": self._hidden_size}
        settings |= {"activation": activation} if activation else {}
        settings |= {"projection_size": self._projection_size} if self._projection_size else {}
        # No initializers are stated, since the shared parameters have theirs.
        settings |= dict.fromkeys(("i2h_bias_initializer", "h2h_bias_initializer"))
        stack = new("HybridSequentialRNNCell", prefix=self.prefix, params=self.params)
        with scope.entered(stack.name_scope()):
            for layer in range(self._num_layers):
                if layer and self._dropout:
                    stack.add(new("DropoutCell", rate=self._dropout))
                first, *second = (
                    new(name, prefix=f"{direction}{layer}_", **settings)
                    for direction in self._directions
                )
                both = second and new("BidirectionalCell", l_cell=first, r_cell=second[0])
                stack.add(both or first)
        return stack

    def parameters_by_key(self) -> dict[str, Parameter]:
        return {self._saved_key(name): each for name, each in self.registered_parameters.items()}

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

    def hybrid_forward(self, F: str, args: Sequence[Any], params: Mapping[str, Any]) -> Any:  # noqa: N803
        """An override may pass the states and the lengths on by name."""
        named = [params[key] for key in ("states", "sequence_length") if key in params]
        self._complete(params)
        weights = {name: params[name] for name in self._own_parameters}
        return self.compute([*args, *named], weights)

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        if not args:
            return super().compute(args, params)
        states = [each for each in flattened(args[1:]) if each is not None]
        if self.settings["use_sequence_length"]:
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
        output, *following = self._time_first(x).outputs("RNN", *operands, **self.settings)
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
