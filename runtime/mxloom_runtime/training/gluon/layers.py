"""The base of layers, and those that have no spatial axes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime.core import scope
from mxloom_runtime.core.shape_convention import from_classic, to_classic
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.training.gluon import fields
from mxloom_runtime.training.gluon.fields import parameter
from mxloom_runtime.training.gluon.hybrid import HybridBlock
from mxloom_runtime.training.gluon.parameter import Parameter
from mxloom_runtime.training.gluon.parameter_dict import ParameterDict
from mxloom_runtime.training.gluon.terms import Term


def lengths(weight: Parameter, rank: int = 2) -> Shape:
    """Its shape, with 0 for what is unknown."""
    return to_classic(weight.known_shape) or (0,) * rank


class Layer(HybridBlock):
    """One operator, applied to one input and the layer's parameters in their order."""

    operator: str
    node_name: str | None = "fwd"
    _kwargs, act = fields.alias("settings"), fields.child("act", optional=True)

    def __init__(self, prefix: str | None, params: ParameterDict | None, **settings: Any) -> None:
        self.settings = settings
        super().__init__(prefix, params)

    def _declare(self, name: str, shape: Shape, **settings: Any) -> Parameter:
        """A length of 0 is unknown in either shape convention, as `in_units=0` is."""
        known = from_classic(shape)
        declared = self.params.get(name, shape=known, allow_deferred_init=True, **settings)
        self.register_parameter(name, declared)
        self._own_parameters = (*self._own_parameters, name)
        return declared

    def _activate_with(self, activation: str | None) -> None:
        if activation:
            with scope.entered(self.name_scope()):
                self.register_child(
                    Activation(activation, prefix=f"{activation}_", params=None), "act"
                )

    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        own = [Term(params[name]) for name in self._own_parameters]
        result = self._applied(self.sole(args), own).value
        return self.act.invoke([result]) if self.act else result

    def _applied(self, x: Term, own: Sequence[Term]) -> Term:
        return x.apply(self.operator, *own, name=self.node_name, **self.settings)


class Activation(Layer):
    operator = "Activation"
    _fields = ("_act_type",)
    _act_type = fields.setting("act_type")

    def __init__(self, activation: str, **common: Any) -> None:
        super().__init__(act_type=activation, **common)

    def _hint(self) -> str:
        return str(self._act_type)

    def _summary(self) -> str:
        return self._hint()


class Dense(Layer):
    operator = "FullyConnected"
    weight, bias = parameter("weight"), parameter("bias", optional=True)
    _fields = ("_units", "_in_units", "_flatten", "act")
    _units, _flatten = fields.setting("num_hidden"), fields.setting("flatten")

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
        self._in_units = in_units
        self._declare("weight", shape=(units, in_units), init=weight_initializer, dtype=dtype)
        if use_bias:
            self._declare("bias", shape=(units,), init=bias_initializer, dtype=dtype)
        self._activate_with(activation)

    def _summary(self) -> str:
        units, in_units = lengths(self.weight)
        return f"{in_units or None} -> {units}, {self.act or 'linear'}"


class Dropout(Layer):
    operator = "Dropout"
    _fields = ("_axes",)
    _axes = fields.setting("axes")

    def __init__(self, rate: float, axes: Sequence[int], **common: Any) -> None:
        super().__init__(p=rate, axes=tuple(axes), **common)
        self.rate = rate

    def _summary(self) -> str:
        return f"p = {self.rate:g}, axes={self._axes}"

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

    def __repr__(self) -> str:
        return type(self).__name__


class Identity(HybridBlock):
    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        return self.sole(args).value


class Embedding(Layer):
    operator = "Embedding"
    weight = parameter("weight")
    _fields = ("_kwargs", "_input_dim", "_output_dim")
    _input_dim, _output_dim = fields.setting("input_dim"), fields.setting("output_dim")

    def __init__(self, weight_initializer: Any, **settings: Any) -> None:
        super().__init__(**settings)
        self._declare(
            "weight",
            shape=(settings["input_dim"], settings["output_dim"]),
            init=weight_initializer,
            dtype=settings["dtype"],
            grad_stype="row_sparse" if settings["sparse_grad"] else "default",
        )

    def _summary(self) -> str:
        return "{input_dim} -> {output_dim}, {dtype}".format_map(self.settings)
