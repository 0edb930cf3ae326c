"""The base of layers, and those that have no spatial axes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.core import scope
from mxloom_runtime.core.errors import BadTypeError
from mxloom_runtime.core.shape_convention import from_classic, to_classic
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.training.gluon.hybrid import HybridBlock
from mxloom_runtime.training.gluon.parameter import Parameter
from mxloom_runtime.training.gluon.parameter_dict import ParameterDict
from mxloom_runtime.training.gluon.terms import Term


class Layer(HybridBlock):
    """One operator, applied to one input and the layer's parameters in their order."""

    operator: str
    node_name: str | None = "fwd"

    def __init__(self, prefix: str | None, params: ParameterDict | None, **settings: Any) -> None:
        self.settings = settings
        self._own_parameters: list[str] = []
        super().__init__(prefix, params)

    def _summary(self) -> str:
        return ", ".join(f"{key}={value}" for key, value in self.settings.items())

    def _declare(self, name: str, shape: Shape, **settings: Any) -> Parameter:
        """A length of 0 is unknown in either shape convention, as `in_units=0` is."""
        lengths = from_classic(shape)
        parameter = self.params.get(name, shape=lengths, allow_deferred_init=True, **settings)
        self.register_parameter(name, parameter)
        self._own_parameters.append(name)
        return parameter

    def _activate_with(self, activation: str | None) -> None:
        if activation:
            with scope.entered(self.name_scope()):
                self.register_child(
                    Activation(activation, prefix=f"{activation}_", params=None), "act"
                )

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        for missing in (name for name in self._own_parameters if name not in params):
            raise BadTypeError(f"'{self.name}' needs its '{missing}'")
        own = [Term(params[name]) for name in self._own_parameters]
        result = self._applied(self.sole(args), own).value
        activation = self.registered_children.get("act")
        return activation.invoke([result]) if activation else result

    def _applied(self, x: Term, own: Sequence[Term]) -> Term:
        return x.apply(self.operator, *own, name=self.node_name, **self.settings)


class Activation(Layer):
    operator = "Activation"

    def __init__(self, activation: str, **common: Any) -> None:
        super().__init__(act_type=activation, **common)

    def _hint(self) -> str:
        return str(self.settings["act_type"])


class Dense(Layer):
    operator = "FullyConnected"

    def __init__(
        self,
        units: int,
        activation: str | None,
        use_bias: bool,
        flatten: bool,
        dtype: str,
        weight_initializer: Any,
        bias_initializer: Any,
        in_units: int,
        **common: Any,
    ) -> None:
        super().__init__(num_hidden=units, no_bias=not use_bias, flatten=flatten, **common)
        self.weight = self._declare(
            "weight", shape=(units, in_units), init=weight_initializer, dtype=dtype
        )
        self.bias = (
            self._declare("bias", shape=(units,), init=bias_initializer, dtype=dtype)
            if use_bias
            else None
        )
        self._activate_with(activation)

    def _summary(self) -> str:
        units, in_units = to_classic(self.weight.known_shape) or (0, 0)
        return f"{in_units or None} -> {units}"


class Dropout(Layer):
    operator = "Dropout"

    def __init__(self, rate: float, axes: Sequence[int], **common: Any) -> None:
        super().__init__(p=rate, axes=axes, **common)
        self.rate = rate

    @property
    def rate(self) -> float:
        return float(self.settings["p"])

    @rate.setter
    def rate(self, rate: float) -> None:
        self.settings = {**self.settings, "p": rate}
        self.operator, self.node_name = ("Dropout", "fwd") if rate else ("identity", None)
        self.structure_changed()


class Flatten(Layer):
    operator, node_name = "Flatten", None


class Identity(HybridBlock):
    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        return self.sole(args).value


class Embedding(Layer):
    operator = "Embedding"

    def __init__(self, weight_initializer: Any, **settings: Any) -> None:
        super().__init__(**settings)
        self.weight = self._declare(
            "weight",
            shape=(settings["input_dim"], settings["output_dim"]),
            init=weight_initializer,
            dtype=settings["dtype"],
            grad_stype="row_sparse" if settings["sparse_grad"] else "default",
        )
