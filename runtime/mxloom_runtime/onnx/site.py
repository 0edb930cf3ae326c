"""What a form is told about the node that it translates."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mxloom_runtime.core.arrays import DType
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.graph.symbol.graph import Graph
from mxloom_runtime.onnx.builder import Builder
from mxloom_runtime.onnx.values import Size, Value


class NoFormError(Exception):
    """ONNX cannot express the operator with these settings. The message says which."""


@dataclass(frozen=True)
class Site:
    graph: Builder
    kernel: Any
    dtype: DType
    """That of the first output. Each result is cast to its output's dtype."""
    sample: Shape
    """The first output's shape for the example inputs. Only its rank holds for all inputs."""
    inferred_sizes: Callable[[], list[Size]]
    """The shape of an operator without inputs, which may follow from the model's inputs."""
    translate: Callable[[Graph, Sequence[Value]], list[Value]]
    """Adds a subgraph's nodes, given a value for each of its variables."""

    def __getitem__(self, setting: str) -> Any:
        return self.kernel.settings[setting]

    def get(self, setting: str) -> Any:
        return self.kernel.settings.get(setting)

    def without(self, value: Value, axes: Sequence[int], rank: int) -> Value:
        """Drops axes of length 1. Where none is left, a classic operator gives the shape (1,)."""
        return value.squeeze(*axes[len(axes) == rank and len(self.sample) == 1 :])


Form = Callable[..., Value | Sequence[Value]]
"""Takes a `Site` and the operator's inputs, and returns at least its visible outputs."""
