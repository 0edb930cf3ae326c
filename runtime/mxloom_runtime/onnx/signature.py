"""Decides a model's inputs: their shapes, their dtypes, and which of their axes are dynamic."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.graph.symbol import inference
from mxloom_runtime.graph.symbol.graph import Graph, Output
from mxloom_runtime.onnx import example_shapes
from mxloom_runtime.onnx.axes import DynamicAxis, Search

T = TypeVar("T")
_WEIGHT_ENDINGS = ("weight", "bias", "gamma", "beta", "_mean", "_var", "parameters")
_OF_PARAMETERS = {"__shape__", "__lr_mult__"}
"""Gluon gives every parameter these attributes."""


@dataclass(frozen=True)
class Request:
    """What the caller says of the inputs, in their order or by name."""

    shapes: Sequence[Shape] | Mapping[str, Shape] | None = None
    dtypes: str | Sequence[str] | Mapping[str, str] | None = None
    dynamic: bool = True
    dynamic_shapes: Sequence[Sequence[int | None]] | None = None


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:8]) + f" and {len(names) - 8} more" * (len(names) > 8) or "none"


class Signature:
    """`names` are the inputs of the exported model. `with_labels` also has the unused ones."""

    def __init__(
        self,
        graph: Graph,
        weights: Mapping[str, Array],
        names: Sequence[str],
        with_labels: Sequence[str],
        request: Request,
    ) -> None:
        self.names, self._with_labels = names, with_labels
        self._require_weights(graph, request)
        given = {
            name: tuple(shape) for name, shape in self._named(request.shapes, "shapes").items()
        }
        for name, shape in given.items():
            if min(shape, default=1) < 1:
                raise BadValueError(f"'{name}' needs lengths of 1 or more, not ", shape)
        weight_shapes = {name: array.shape for name, array in weights.items()}
        self.is_guessed = len(given) < len(names)
        if self.is_guessed:
            given = example_shapes.completed(graph, weight_shapes, given, names)
        self.shapes = {name: given[name] for name in names}
        self.dtypes = self._dtypes(graph, weights, request)
        self.search = Search(graph, weight_shapes, self.shapes)
        self.axes = self._axes(request) if request.dynamic else []
        self.axis_names = self.search.names(self.axes)

    def _require_weights(self, graph: Graph, request: Request) -> None:
        shapes = request.shapes or {}
        if isinstance(shapes, Mapping):
            weights = {
                node.name
                for node in graph.variables
                if node.name.endswith(_WEIGHT_ENDINGS) or node.attributes.keys() >= _OF_PARAMETERS
            }
            lost = [name for name in self.names if name in weights and name not in shapes]
            if lost:
                raise MXNetError(f"the weights lack {_listed(lost)}")

    def _named(self, values: Sequence[T] | Mapping[str, T] | None, what: str) -> dict[str, T]:
        inputs = f"the model's inputs, which no weight gives, are {_listed(self.names)}"
        if not isinstance(values, Mapping):
            order = self.names if len(values or ()) == len(self.names) else self._with_labels
            if values and len(values) != len(order):
                raise BadValueError(f"there are {len(values)} {what}, but {inputs}")
            values = dict(zip(order, values or (), strict=False))
        for unknown in sorted(values.keys() - set(self._with_labels)):
            raise BadValueError(f"there is no input '{unknown}': {inputs}")
        return {name: values[name] for name in self.names if name in values}

    def _dtypes(
        self, graph: Graph, weights: Mapping[str, Array], request: Request
    ) -> dict[str, DType]:
        wanted = request.dtypes
        wanted = dict.fromkeys(self.names, wanted) if isinstance(wanted, str) else wanted
        known = {name: np.dtype(dtype) for name, dtype in self._named(wanted, "dtypes").items()}
        known |= {name: array.dtype for name, array in weights.items()}
        given = {node: known[node.name] for node in graph.variables if node.name in known}
        found = inference.infer_dtypes(graph, given, True)
        return {node.name: found[Output(node, 0)] for node in graph.variables}

    def _axes(self, request: Request) -> list[DynamicAxis]:
        places = [(name, axis) for name, shape in self.shapes.items() for axis in range(len(shape))]
        if request.dynamic_shapes is None:
            # A guessed size must not shut out the true one, which may be a little different.
            return self.search.dynamic_axes(places, self.is_guessed)
        patterns = self._named(request.dynamic_shapes, "dynamic shapes")
        for name, pattern in patterns.items():
            shape = self.shapes[name]
            pairs = zip(pattern, shape, strict=False)
            if len(pattern) != len(shape) or any(a not in (None, b) for a, b in pairs):
                raise BadValueError(f"the dynamic shape of '{name}' does not fit its shape ", shape)
        wanted = [(n, axis) for n, axis in places if n in patterns and patterns[n][axis] is None]
        return self.search.dynamic_axes(wanted, True)

    def dimensions(self, value: Output) -> list[int | str | None]:
        """Each length is a number, the name of a dynamic axis, or unknown."""
        dimensions: list[int | str | None] = []
        for position, length in enumerate(self.search.samples[value]):
            changes = [
                (name, each)
                for name, each in zip(self.axis_names, self.axes, strict=True)
                if each.shapes[value][position] != length
            ]
            if len(changes) != 1:
                dimensions.append(None if changes else length)
                continue
            ((name, axis),) = changes
            input_name, input_axis = axis.places[0]
            history = (self.shapes[input_name][input_axis], axis.other_length)
            # Other lengths may follow an axis in the trial alone, as through a stride.
            is_same = name == "batch" or not value.node.operation
            follows = (length, axis.shapes[value][position]) == history
            dimensions.append(name if is_same and follows else None)
        return dimensions
