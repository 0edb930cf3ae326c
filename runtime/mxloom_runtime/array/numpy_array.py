"""The array of NumPy mode. Its class is what gives it NumPy's methods in Python."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeVar

from mxloom_runtime.abi.host import python_hosts
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.array_convention import is_np_array
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.context import Context
from mxloom_runtime.core.nesting import mapped
from mxloom_runtime.core.shape_convention import under_np_shape

T = TypeVar("T")


class NumpyNDArray(NDArray):
    """Its views, copies and gradient are of this class, as are an operator's results for it."""

    is_numpy = True

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Only Python has the class, so another language reads it as a classic array."""
        super().__setstate__(state)
        marked(self, bool(python_hosts))

    @property
    def is_number(self) -> bool:
        """A scalar, such as a sum, can be passed wherever a number is due."""
        return not self.shape

    def __float__(self) -> float:
        return float(self.asscalar())

    def view(self, values: Array, start: int | None = None) -> NDArray:
        return marked(super().view(values, start))

    def duplicate(self, context: Context | None = None, dtype: DType | None = None) -> NDArray:
        return marked(super().duplicate(context, dtype))

    @property
    def grad(self) -> NDArray | None:
        leaf = self.leaf
        return leaf.gradient if leaf and leaf.request != "null" else None

    def attach_grad(self, grad_req: str, stype: str | None) -> None:
        super().attach_grad(grad_req, stype)
        assert self.leaf
        marked(self.leaf.gradient)

    def get_at(self, subscripts: Sequence[Any]) -> NDArray:
        with under_np_shape():
            return marked(super().get_at(subscripts))


def marked(array: NDArray, is_numpy: bool = True) -> NDArray:
    """Sets the class of a new array, which no host has seen yet. A sparse one stays classic."""
    if array.stype == "default":
        array.__class__ = NumpyNDArray if is_numpy else NDArray
    return array


def shared(array: NDArray, is_numpy: bool = True) -> NDArray:
    """The array, or one of the other class with its memory, gradient and recorded history."""
    if array.is_numpy == is_numpy or array.stype != "default":
        return array
    view = marked(array.view(array.dense()), is_numpy)
    view.entry = array.entry
    return view


def in_current_mode(value: T) -> T:
    """In NumPy mode, the same nesting of lists with arrays of that mode."""
    converted: T = mapped(value, NDArray, shared) if is_np_array() else value
    return converted
