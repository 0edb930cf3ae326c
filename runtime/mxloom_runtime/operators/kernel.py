"""What an operator's implementation provides to imperative calls, autograd and executors."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from types import MappingProxyType
from typing import Any

from mxloom_runtime.core.arrays import Array, DTypes, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.shapes import (
    Shape,
    Shapes,
    is_complete,
)


class NumberedOutputs(Sequence[str]):
    """Output names that are generated lazily, since a small file may request very many."""

    def __init__(self, count: int) -> None:
        self._numbers = range(count)

    def __len__(self) -> int:
        return len(self._numbers)

    def __getitem__(self, position: Any) -> Any:
        return f"output{self._numbers[operator.index(position)]}"


class Kernel:
    """An operator with its settings. It is stateless, so nodes and threads share one instance.

    `inputs` always means the inputs that these settings require, then the auxiliary states.
    """

    needs_head_gradient = True
    """False for a loss."""
    has_gradient = True
    """False if all its gradients are zero."""
    saves_operands = False
    """`Call.saved` may refer to its operands, so forward runs again if one is overwritten."""
    keeps_operands = False
    """It is stateful: it may retain its arrays, and an executor passes `Call.saved` back to it."""
    has_dynamic_shape = False
    """An output's shape depends on the inputs' values, so a graph with it runs node by node."""
    has_variadic_states = False
    """It writes to some of its variadic inputs, which the spec cannot mark as auxiliary."""
    writes_in_inference = True
    """False if it changes its auxiliary states only in training."""
    initializers: Mapping[int, str] = MappingProxyType({})
    """The default `__init__` attribute of a variable at each of these inputs."""
    hidden_outputs = 0
    """Outputs that saved graphs count, but that are neither computed nor shown."""
    named_inputs: Sequence[str] = ()
    """The names of a variadic operator's inputs, if these settings fix them."""
    takes_inputs = True
    """False if these settings stand for all inputs, in a way that the spec cannot say."""
    always_stated: Sequence[str] = ()
    """The settings that MXNet requires in a graph, though they have a default here."""
    subgraphs: Sequence[Any] = ()
    """The graphs that it runs, which a saved graph holds in its node."""
    through_host_as = ""
    """The operator's name, if the spec says that it cannot take a GPU's arrays."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        """`settings` has every parameter of the spec, checked; lists are tuples."""
        self.settings = settings
        self.lowerings: dict[Any, Any] = {}
        """A cache of its lowerings, by back end and input signature."""

    def output_names(self) -> Sequence[str]:
        return ("output",)

    def sparse_gradients(self) -> Sequence[int]:
        """The inputs whose gradient is `Rows`."""
        return ()

    def leaves_size_open(self) -> bool:
        """For an operator without inputs, whether a dimension is inferred from its consumers."""
        return "shape" in self.settings and not is_complete(self.settings["shape"])

    def sized(self, inferred: Shape) -> Mapping[str, Any]:
        """The settings that produce the inferred shape."""
        return {"shape": inferred}

    def infer_shapes(self, inputs: Shapes, outputs: Shapes) -> None:
        """Fill in both lists as far as possible, in both directions; raise on a conflict.

        This is the operator's only validation: it runs before every imperative `forward` too.
        """
        raise NotImplementedError

    def infer_dtypes(self, inputs: DTypes, outputs: DTypes) -> None:
        """By default all inputs and outputs have one dtype."""
        known = list(dict.fromkeys(dtype for dtype in inputs + outputs if dtype is not None))
        if len(known) > 1:
            raise MXNetError(f"cannot mix the dtypes {known[0]} and {known[1]}")
        if known:
            inputs[:] = known * len(inputs)
            outputs[:] = known * len(outputs)

    def forward(self, inputs: Sequence[Array], call: Call) -> Sequence[Array]:
        """Return outputs of the inferred shapes and dtypes. They may be views of inputs.

        Only auxiliary states may be written to.
        """
        raise NotImplementedError

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        """Return one gradient for each input, in its shape and dtype, without writing to any.

        None means a gradient of zeros, and is allowed wherever `needed` is false.
        """
        return [None] * len(inputs)

    def traced_backward(
        self, functions: Any, gradient: Any, inputs: Sequence[Any], output: Any
    ) -> Sequence[Any] | None:
        """A differentiable backward pass, for second derivatives; None if that is not supported.

        The values are recorded arrays: use Python's operators, and `functions.NAME(...)` for the
        elementwise operator of that name.
        """
        return None
