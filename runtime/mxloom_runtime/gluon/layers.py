"""Containers, and the layers that have no spatial axes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mxloom_runtime import scope
from mxloom_runtime.errors import BadTypeError
from mxloom_runtime.gluon.block import Block, as_list
from mxloom_runtime.gluon.hybrid import HybridBlock
from mxloom_runtime.gluon.parameter import Parameter
from mxloom_runtime.gluon.parameter_dict import ParameterDict
from mxloom_runtime.ndarray import imperative
from mxloom_runtime.ndarray.array import NDArray
from mxloom_runtime.symbol import building
from mxloom_runtime.symbol.symbol import Symbol


class _Container(Block):
    def add(self, blocks: Sequence[Block]) -> None:
        for block in blocks:
            self.register_child(block, None)

    def layers(self) -> list[Block]:
        return list(self.registered_children.values())

    def _chain(self, args: Sequence[Any]) -> Any:
        """A block's several results are the next one's inputs."""
        result = args[0] if len(args) == 1 else args
        for block in self.layers():
            result = block.invoke(args)
            args = as_list(result)
        return result


class Sequential(_Container):
    def forward(self, args: Sequence[Any]) -> Any:
        return self._chain(args)


class HybridSequential(_Container, HybridBlock):
    def compute(self, args: Sequence[Any], params: Mapping[str, Any]) -> Any:
        return self._chain(args)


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

    def _declare(self, name: str, **settings: Any) -> Parameter:
        parameter = self.params.get(name, allow_deferred_init=True, **settings)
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
        if len(args) != 1 or not isinstance(args[0], NDArray | Symbol):
            raise BadTypeError(f"'{self.name}' takes one array, but was given {len(args)} inputs")
        inputs: list[Any] = [args[0], *map(params.get, self._own_parameters)]
        for name, value in zip(self._own_parameters, inputs[1:], strict=True):
            if not isinstance(value, Symbol if isinstance(args[0], Symbol) else NDArray):
                raise BadTypeError(
                    f"'{self.name}' needs its '{name}', of the same kind as its input"
                )
        result: Any
        if isinstance(args[0], Symbol):
            result = building.apply(self.operator, *inputs, name=self.node_name, **self.settings)
        else:
            result = imperative.apply(self.operator, *inputs, **self.settings)
        activation = self.registered_children.get("act")
        return activation.invoke([result]) if activation else result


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
        units, in_units = self.weight.shape or (0, 0)
        return f"{in_units or None} -> {units}"


class Dropout(Layer):
    operator = "Dropout"

    def __init__(self, rate: float, axes: Sequence[int], **common: Any) -> None:
        super().__init__(p=rate, axes=axes, **common)
        if not rate:
            self.operator, self.node_name = "identity", None


class Flatten(Layer):
    operator, node_name = "Flatten", None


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


class BatchNorm(Layer):
    operator = "BatchNorm"

    def __init__(
        self,
        epsilon: float,
        center: bool,
        scale: bool,
        beta_initializer: Any,
        gamma_initializer: Any,
        running_mean_initializer: Any,
        running_variance_initializer: Any,
        in_channels: int,
        **settings: Any,
    ) -> None:
        super().__init__(eps=epsilon, fix_gamma=not scale, **settings)

        def declare(name: str, init: Any, trained: bool) -> Parameter:
            return self._declare(name, shape=(in_channels,), init=init, differentiable=trained)

        self.gamma = declare("gamma", gamma_initializer, scale)
        self.beta = declare("beta", beta_initializer, center)
        self.running_mean = declare("running_mean", running_mean_initializer, False)
        self.running_var = declare("running_var", running_variance_initializer, False)

    def cast(self, dtype: str) -> None:
        # Statistics in float16 would be too coarse.
        super().cast("float32" if dtype == "float16" else dtype)
