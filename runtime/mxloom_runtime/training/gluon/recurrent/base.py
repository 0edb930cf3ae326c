"""What recurrent layers and cells share: states beside the input and the output."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from mxloom_runtime.abi import types
from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.array import creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.array.numpy_array import in_current_mode
from mxloom_runtime.core import scope
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import BadTypeError, BadValueError, UnimplementedError
from mxloom_runtime.core.nesting import as_list, flattened
from mxloom_runtime.core.shape_convention import from_classic, to_caller
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.graph.symbol import building
from mxloom_runtime.graph.symbol.symbol import Symbol
from mxloom_runtime.training.gluon.hybrid import HybridBlock
from mxloom_runtime.training.gluon.terms import Term, values_of

Stepped = tuple[Term, list[Term]]
GATES = {"rnn_relu": 1, "rnn_tanh": 1, "lstm": 4, "gru": 3}


class RecurrentBlock(HybridBlock):
    """Takes its states as one list or one by one, and returns its output and a list of them."""

    _input_count: ClassVar[int] = 2
    _state_layout = "NC"
    _state_name = "begin_state"

    def state_shapes(self, batch_size: int) -> list[Shape]:
        if not overrides(self, "state_info"):
            raise UnimplementedError(f"{type(self).__name__} does not describe its states")
        try:
            return [types.SHAPE.convert(each.get("shape")) for each in self.state_info(batch_size)]
        except types.MismatchError as error:
            raise BadTypeError(f"the shape of a state of '{self.name}': {error}") from None

    def state_info(self, batch_size: int) -> list[dict[str, Any]]:
        shapes = self.state_shapes(batch_size)
        return [{"shape": shape, "__layout__": self._state_layout} for shape in shapes]

    def begin_state(self, batch_size: int, ctx: Context | None, dtype: str | None) -> list[NDArray]:
        shapes = self.state_shapes(batch_size)
        return in_current_mode([creation.zeros(shape, ctx, dtype) for shape in shapes])

    def reset(self) -> None:
        for child in self.registered_children.values():
            if isinstance(child, RecurrentBlock):
                child.reset()

    def call_with_states(self, x: NDArray, states: Sequence[NDArray]) -> tuple[Any, list[Any]]:
        output, following = self.step(Term(x), list(map(Term, states)))
        return output.value, values_of(following)

    def step(self, x: Term, states: list[Term]) -> Stepped:
        """Runs the block in whichever form it, or a host's subclass, was written."""
        if overrides(self, "forward_many") or overrides(self, "hybrid_forward_many"):
            output, *following = as_list(self.invoke(values_of([x, *states])))
            return Term(output), list(map(Term, following))
        match self.invoke([x.value, values_of(states)]):
            case [output, returned]:
                return Term(output), list(map(Term, as_list(returned)))
        raise BadTypeError(f"'{self.name}' must return its output and a list of states")

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        if not args:
            raise BadTypeError(f"'{self.name}' needs an input")
        return self._checked_advance(args[0], flattened(args[1:]), params)

    def _checked_advance(
        self, x: Any, states: Sequence[Any], params: Mapping[str, Any]
    ) -> tuple[Any, list[Any]]:
        self._require_states(states)
        weights = {name: Term(value) for name, value in params.items() if value is not None}
        output, following = self._advance(Term(x), list(map(Term, states)), weights)
        return output.value, values_of(following)

    def _advance(self, x: Term, states: list[Term], weights: Mapping[str, Term]) -> Stepped:
        raise UnimplementedError(f"{type(self).__name__} has no hybrid_forward")

    def _require_states(self, states: Sequence[Any]) -> None:
        if len(states) != (count := len(self.state_shapes(0))):
            raise BadValueError(f"'{self.name}' has {count} states, but was given {len(states)}")

    def _zero_states(self, x: Term, batch_axis: int, dtype: str = "float32") -> list[Term]:
        if isinstance(x.value, Symbol):
            with scope.entered(self.name_scope()):
                shapes = [to_caller(from_classic(shape)) for shape in self.state_shapes(0)]
                return [
                    Term(building.zeros(shape, dtype, f"{self._state_name}_{number}"))
                    for number, shape in enumerate(shapes)
                ]
        array = x.value
        if array.ndim <= batch_axis:
            raise BadValueError(f"the input of '{self.name}' has too few axes: ", array.shape)
        zeros = self.begin_state(array.shape[batch_axis], array.context, array.dtype.name)
        return list(map(Term, zeros))

    def _declare_gates(
        self, key: str, shapes: Mapping[str, Shape], settings: Mapping[str, Any]
    ) -> None:
        """`settings` has an initializer for each name in `shapes`."""
        for name, shape in shapes.items():
            declared = self.params.get(
                key + name,
                shape=from_classic(shape),
                init=settings[f"{name}_initializer"],
                dtype=settings.get("dtype"),
                allow_deferred_init=True,
            )
            self.register_parameter(key + name, declared)
            self._own_parameters = (*self._own_parameters, key + name)


def gate_shapes(
    rows: int, input_size: int, hidden_size: int, projection_size: int | None = None
) -> dict[str, Shape]:
    projection = {"h2r_weight": (projection_size, hidden_size)} if projection_size else {}
    return {
        "i2h_weight": (rows, input_size),
        "h2h_weight": (rows, projection_size or hidden_size),
        **projection,
        "i2h_bias": (rows,),
        "h2h_bias": (rows,),
    }
