"""Four functions as custom operators. The functions, and loaded graphs, use built-in ones."""

from __future__ import annotations

import ast
from typing import Any

import numpy as np

from mxloom._extras.numpy.operators import apply, dtype_name, lengths
from mxloom.operator import CustomOp, CustomOpProp, register

__all__ = [
    "EmptyLike", "EmptyLikeProp", "MultivariateNormal", "MultivariateNormalProp", "Resize",
    "ResizeProp", "Unravel_index", "Unravel_indexProp", "register",
]  # fmt: skip


class _BuiltIn(CustomOp):
    def __init__(self, name: str, **settings: Any) -> None:
        super().__init__()
        self._operator, self._settings = f"_npi_{name}_fallback", settings

    def forward(self, is_train: bool, req: Any, in_data: Any, out_data: Any, aux: Any) -> None:
        self.assign(out_data[0], req[0], apply(self._operator, *in_data, **self._settings))

    def backward(self, *_: Any, **__: Any) -> None:
        raise NotImplementedError(f"a {type(self).__name__} has no gradient")


def _shape(text: str | None) -> Any:
    """A custom operator's settings are text."""
    return lengths(ast.literal_eval(text or "None"))


class EmptyLike(_BuiltIn):
    def __init__(self, dtype: Any, order: str, subok: bool, shape: Any) -> None:
        super().__init__("empty_like", dtype=dtype_name(dtype), shape=lengths(shape))


@register("empty_like_fallback")
class EmptyLikeProp(CustomOpProp):
    def __init__(self, dtype: str, order: str, subok: str, shape: str) -> None:
        super().__init__()
        self._dtype, self._shape = None if dtype == "None" else dtype, _shape(shape)

    def list_arguments(self) -> list[str]:
        return ["prototype"]

    def infer_shape(self, in_shape: Any) -> Any:
        return in_shape, [in_shape[0] if self._shape is None else self._shape], []

    def infer_type(self, in_type: Any) -> Any:
        return in_type, [self._dtype or in_type[0]], []

    def create_operator(self, ctx: Any, in_shapes: Any, in_dtypes: Any) -> CustomOp:
        return EmptyLike(self._dtype, "C", False, self._shape)


class Resize(_BuiltIn):
    def __init__(self, new_shape: Any) -> None:
        super().__init__("resize", new_shape=lengths(new_shape))


@register("resize_fallback")
class ResizeProp(CustomOpProp):
    def __init__(self, new_shape: str) -> None:
        super().__init__()
        self._shape = _shape(new_shape)

    def list_arguments(self) -> list[str]:
        return ["a"]

    def infer_shape(self, in_shape: Any) -> Any:
        return in_shape, [self._shape], []

    def create_operator(self, ctx: Any, in_shapes: Any, in_dtypes: Any) -> CustomOp:
        return Resize(self._shape)


class Unravel_index(_BuiltIn):  # noqa: N801
    def __init__(self, shape: Any) -> None:
        super().__init__("unravel_index", shape=lengths(shape))


@register("unravel_index_fallback")
class Unravel_indexProp(CustomOpProp):  # noqa: N801
    def __init__(self, shape: str) -> None:
        super().__init__()
        self._shape = _shape(shape)

    def list_arguments(self) -> list[str]:
        return ["indices"]

    def infer_shape(self, in_shape: Any) -> Any:
        return in_shape, [(len(self._shape), *in_shape[0])], []

    def create_operator(self, ctx: Any, in_shapes: Any, in_dtypes: Any) -> CustomOp:
        return Unravel_index(self._shape)


class MultivariateNormal(_BuiltIn):
    def __init__(self, size: Any = None) -> None:
        super().__init__("mvn", size=lengths(size))


@register("mvn_fallback")
class MultivariateNormalProp(CustomOpProp):
    def __init__(self, size: str | None = None) -> None:
        super().__init__()
        self._size = _shape(size) or ()

    def list_arguments(self) -> list[str]:
        return ["mean", "cov"]

    def infer_shape(self, in_shape: Any) -> Any:
        mean, covariance = map(tuple, in_shape)
        return in_shape, [self._size + np.broadcast_shapes(mean, covariance[:-1])], []

    def create_operator(self, ctx: Any, in_shapes: Any, in_dtypes: Any) -> CustomOp:
        return MultivariateNormal(self._size)
