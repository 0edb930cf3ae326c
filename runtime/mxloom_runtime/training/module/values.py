"""Computes a module's new parameter values first, so that they can be written atomically."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from mxloom_runtime.array import creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core import scope
from mxloom_runtime.core.errors import BadValueError, MXNetError, StateError
from mxloom_runtime.graph.symbol.graph import Node
from mxloom_runtime.training.initializer import registry as initializers
from mxloom_runtime.training.initializer.base import Initializer
from mxloom_runtime.training.module.checkpoint import Given, Values
from mxloom_runtime.training.module.replicas import Replicas


def prepare(
    replicas: Replicas,
    nodes: Sequence[Node],
    given: Given,
    initializer: Initializer | None,
    allow_missing: bool,
    fresh: bool,
) -> Values:
    """Without an initializer, a value that is not given is left out.

    Values are copied, since they may be the module's own in another order, unless they are `fresh`.
    """
    values = {}
    for node in nodes:
        model = replicas.copies(node.name)[0]
        if given is not None and node.name in given:
            values[node.name] = _fitted(node.name, given[node.name], model, fresh)
        elif given is not None and not allow_missing:
            raise StateError(f"no value was given for '{node.name}'; set allow_missing to go on")
        elif initializer:
            values[node.name] = _drawn(node, initializer, model)
    return values


def refuse_extras(given: Given, known: Mapping[str, NDArray], what: str) -> None:
    if extra := [name for name in given or () if name not in known]:
        raise BadValueError(f"'{extra[0]}' is none of the graph's {what}; set allow_extra to go on")


def _fitted(name: str, value: NDArray, model: NDArray, fresh: bool) -> NDArray:
    if value.shape != model.shape:
        raise MXNetError(f"'{name}' has shape ", model.shape, ", but was given ", value.shape)
    if fresh and (value.dtype, value.stype) == (model.dtype, model.stype):
        return value
    fitted = creation.allocate(model.shape, model.dtype, model.context, model.stype)
    fitted.write(value.value())
    return fitted


def _drawn(node: Node, default: Initializer, model: NDArray) -> NDArray:
    value, written = creation.zeros_like(model), node.attributes.get("__init__")
    own = initializers.resolve(written) if written and not node.initializer else node.initializer
    assert own is None or isinstance(own, Initializer)
    with scope.entered(scope.changed(recording=False)):
        if own:
            own.fill_instead_of(default, node.name, value)
        else:
            default.fill(node.name, value)
    return _fitted(node.name, value, model, fresh=False)
