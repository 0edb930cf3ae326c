"""The base classes of custom operators, and their registry."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from mxloom_runtime.array import creation
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.arrays import Array
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.errors import MXNetError, UnimplementedError
from mxloom_runtime.core.shapes import Shape

Arrays = Sequence[NDArray]


class CustomOp:
    def forward(
        self, is_train: bool, req: Sequence[str], in_data: Arrays, out_data: Arrays, aux: Arrays
    ) -> None:
        raise UnimplementedError(f"{type(self).__name__} has no forward")

    def backward(
        self,
        req: Sequence[str],
        out_grad: Arrays,
        in_data: Arrays,
        out_data: Arrays,
        in_grad: Arrays,
        aux: Arrays,
    ) -> None:
        """Leaves the gradients at zero."""

    def assign(self, dst: NDArray, req: str, src: NDArray | Array | float) -> None:
        if req == "write":
            dst.assign(src)
        elif req == "add":
            term = creation.zeros_like(dst)
            term.assign(src)
            dst.combine_in_place("add", term)


class CustomOpProp:
    def __init__(self, need_top_grad: bool) -> None:
        self.need_top_grad = need_top_grad

    def list_arguments(self) -> list[str]:
        return ["data"]

    def list_outputs(self) -> list[str]:
        return ["output"]

    def list_auxiliary_states(self) -> list[str]:
        return []

    def infer_shape(self, in_shape: Sequence[Shape]) -> Sequence[Any]:
        first = list(in_shape[:1])
        return [shape or in_shape[0] for shape in in_shape], first * len(self.list_outputs()), []

    def infer_type(self, in_type: Sequence[str]) -> Sequence[Any]:
        first = list(in_type[:1]) or ["float32"]
        return in_type, first * len(self.list_outputs()), first * len(self.list_auxiliary_states())

    def declare_backward_dependency(
        self, out_grad: list[int], in_data: list[int], out_data: list[int]
    ) -> list[int]:
        return (out_grad if self.need_top_grad else []) + in_data + out_data

    def create_operator(
        self, ctx: Context, in_shapes: Sequence[Shape], in_dtypes: Sequence[str]
    ) -> CustomOp:
        raise UnimplementedError(f"{type(self).__name__} has no create_operator")


_factories: dict[str, Callable[[Mapping[str, str]], CustomOpProp]] = {}


def register(name: str, factory: Callable[[Mapping[str, str]], CustomOpProp]) -> None:
    _factories[name] = factory


def describe(name: str, settings: Mapping[str, str]) -> CustomOpProp:
    if name not in _factories:
        raise MXNetError(f"no custom operator is registered as '{name}'")
    return _factories[name](settings)
