"""The methods and operators of NumPy mode's array and symbol."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from mxloom._extras.numpy import (
    arrays,
    creation,
    elementwise,
    products,
    protocol,
    reductions,
    selection,
    shapes,
)
from mxloom._extras.numpy.operators import Tensor, apply, is_number, is_tensor, require_c_order
from mxloom._extras.numpy.symbol_indexing import indexed
from mxloom._support.calls import call
from mxloom._support.objects import Object

__all__ = ["ArrayMethods", "SymbolMethods"]


def _is_operand(value: Any) -> bool:
    return is_tensor(value) or is_number(value) or isinstance(value, np.ndarray | list | tuple)


def _forward(function: Callable[..., Tensor]) -> Any:
    return lambda self, other: function(self, other) if _is_operand(other) else NotImplemented


def _reflected(function: Callable[..., Tensor]) -> Any:
    return lambda self, other: function(other, self) if _is_operand(other) else NotImplemented


def _in_place(function: Callable[..., Tensor]) -> Any:
    return lambda self, other: function(self, other, self) if _is_operand(other) else NotImplemented


class _Methods(Object):
    __hash__ = Object.__hash__

    __add__ = __radd__ = _forward(elementwise.add)
    __sub__, __rsub__ = _forward(elementwise.subtract), _reflected(elementwise.subtract)
    __mul__ = __rmul__ = _forward(elementwise.multiply)
    __truediv__, __rtruediv__ = _forward(elementwise.divide), _reflected(elementwise.divide)
    __mod__, __rmod__ = _forward(elementwise.mod), _reflected(elementwise.mod)
    __pow__, __rpow__ = _forward(elementwise.power), _reflected(elementwise.power)
    __and__, __rand__ = _forward(elementwise.bitwise_and), _reflected(elementwise.bitwise_and)
    __or__, __ror__ = _forward(elementwise.bitwise_or), _reflected(elementwise.bitwise_or)
    __xor__, __rxor__ = _forward(elementwise.bitwise_xor), _reflected(elementwise.bitwise_xor)
    __matmul__, __rmatmul__ = _forward(products.matmul), _reflected(products.matmul)
    __eq__, __ne__ = _forward(elementwise.equal), _forward(elementwise.not_equal)
    __gt__, __ge__ = _forward(elementwise.greater), _forward(elementwise.greater_equal)
    __lt__, __le__ = _forward(elementwise.less), _forward(elementwise.less_equal)
    # As `Any`, these may take the place of classic methods with other signatures.
    __abs__: Any = elementwise.abs
    __invert__: Any = elementwise.invert
    __ceil__: Any = elementwise.ceil
    __floor__: Any = elementwise.floor
    __trunc__: Any = elementwise.trunc
    __round__: Any = elementwise.around

    all: Any = reductions.all
    any: Any = reductions.any
    argmax: Any = reductions.argmax
    argmin: Any = reductions.argmin
    cumsum: Any = reductions.cumsum
    max: Any = reductions.max
    mean: Any = reductions.mean
    min: Any = reductions.min
    prod: Any = reductions.prod
    std: Any = reductions.std
    sum: Any = reductions.sum
    trace: Any = reductions.trace
    var: Any = reductions.var
    diagonal: Any = shapes.diagonal
    ravel: Any = shapes.ravel
    repeat: Any = shapes.repeat
    squeeze: Any = shapes.squeeze
    swapaxes: Any = shapes.swapaxes
    argsort: Any = selection.argsort
    sort: Any = selection.sort
    take: Any = selection.take
    dot: Any = products.dot
    round: Any = elementwise.round
    broadcast_to: Any = creation.broadcast_to
    T: Any = property(shapes.transpose, doc="A copy with the axes reversed.")

    def __neg__(self) -> Tensor:
        return elementwise.multiply(self, -1.0)

    def __pos__(self) -> Tensor:
        return self

    def reshape(self, *args: Any, **kwargs: Any) -> Tensor:
        """The elements in a shape that is given as one tuple or as several lengths."""
        if not args:
            raise TypeError("reshape needs a shape")
        return shapes.reshape(self, args[0] if len(args) == 1 else args, **kwargs)

    def transpose(self, *args: Any, **kwargs: Any) -> Tensor:
        """Permutes the axes, which are given as one tuple or one by one."""
        return shapes.transpose(self, args[0] if len(args) == 1 else args or kwargs.get("axes"))

    def _flatten(self, order: str = "C") -> Tensor:
        """A copy of the elements as a vector."""
        require_c_order(order)
        return apply("_np_reshape", self, newshape=(-1,))

    def _clip(self, min: Any = None, max: Any = None, out: Tensor = None) -> Tensor:
        """Limits each element. One bound may be None."""
        return elementwise.clip(self, min, max, out)

    clip: Any = _clip
    flatten: Any = _flatten


class ArrayMethods(_Methods):
    __iadd__ = _in_place(elementwise.add)
    __isub__ = _in_place(elementwise.subtract)
    __imul__ = _in_place(elementwise.multiply)
    __itruediv__ = _in_place(elementwise.divide)
    __imod__ = _in_place(elementwise.mod)
    __ipow__ = _in_place(elementwise.power)
    __iand__ = _in_place(elementwise.bitwise_and)
    __ior__ = _in_place(elementwise.bitwise_or)
    __ixor__ = _in_place(elementwise.bitwise_xor)
    __imatmul__ = _in_place(products.matmul)
    nonzero: Any = arrays.nonzero

    @property
    def dtype(self) -> Any:
        """The type of the elements, as a NumPy dtype."""
        return np.dtype(call("NDArray.dtype", self))

    def _values(self) -> Any:
        return call("NDArray.to_array", self)

    def _gpu(self) -> Any:
        context = call("NDArray.context", self)
        return context if context.device_type == "gpu" else None

    def __repr__(self) -> str:
        if self._disposed:
            return super().__repr__()
        values = self._values()
        details = [f"shape={values.shape}"] if not values.size and values.ndim != 1 else []
        details += [f"dtype={values.dtype}"] * (values.dtype not in (np.float32, np.bool_))
        details += [f"ctx={context}"] if (context := self._gpu()) else []
        text = np.array2string(values, separator=", ", prefix="array(", suffix=")")
        return f"array({', '.join([text, *details])})"

    def __str__(self) -> str:
        values, context = self._values(), self._gpu()
        return f"{values} @{context}" if context and values.ndim else values.__str__()

    def __format__(self, format_spec: str) -> str:
        values = self._values()
        if values.ndim and format_spec:
            raise TypeError(f"only a scalar has a format, not an array of shape {values.shape}")
        return str(self) if values.ndim else format(values.item(), format_spec)

    def __len__(self) -> int:
        if not (shape := call("NDArray.shape", self)):
            raise TypeError("a scalar has no length")
        return shape[0]

    def _number(self) -> Any:
        if (size := call("NDArray.size", self)) != 1:
            raise TypeError(f"only an array of one element is a number, not one of {size}")
        return call("NDArray.asscalar", self)

    def __float__(self) -> float:
        return float(self._number())

    def __int__(self) -> int:
        return int(self._number())

    def __index__(self) -> int:
        return operator.index(self._values())

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(value, list | tuple | range):
            value = np.array(value, self.dtype)
        super().__setitem__(key, value)  # type: ignore[misc]

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
        return protocol.call_ufunc(ufunc, method, inputs, kwargs)

    def __array_function__(
        self, func: Any, types: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> Any:
        return protocol.call_function(func, args, kwargs)

    def item(self, *args: Any) -> Any:
        """One element as a Python number."""
        return self._values().item(*args)

    def tolist(self) -> Any:
        """The elements as nested lists."""
        return self._values().tolist()

    def _astype(
        self,
        dtype: Any,
        order: str = "K",
        casting: Any = "unsafe",
        subok: bool = True,
        copy: bool = True,
    ) -> Tensor:
        """The array converted to a dtype."""
        if casting != "unsafe" and not np.can_cast(self.dtype, dtype, casting):
            raise TypeError(f"cannot convert {self.dtype} to {dtype} with casting={casting!r}")
        return call("NDArray.astype", self, np.dtype(dtype).name, copy)

    astype: Any = _astype

    def copy(self, order: str = "C") -> Tensor:
        """A copy on the same context."""
        require_c_order(order)
        return call("NDArray.copy", self)

    def _as_in_ctx(self, ctx: Any) -> Tensor:
        """The array itself if it is on that context, and else a copy there."""
        return call("NDArray.as_in_context", self, ctx)

    as_in_ctx: Any = _as_in_ctx

    def reshape_view(self, *shape: Any) -> Tensor:
        """A view with another shape."""
        return self.reshape(*shape)


class SymbolMethods(_Methods):
    def __getitem__(self, key: Any) -> Tensor:
        """One of several outputs, or else a part of the only one."""
        if isinstance(key, str) or call("Symbol.num_outputs", self) > 1:
            return list(self)[key] if isinstance(key, slice) else call("Symbol.output", self, key)
        return indexed(self, key)

    def __iter__(self) -> Iterator[Tensor]:
        return (call("Symbol.output", self, n) for n in range(call("Symbol.num_outputs", self)))

    def astype(self, dtype: Any, *_: Any, **__: Any) -> Tensor:
        """The value converted to a dtype."""
        return apply("Cast", self, dtype=np.dtype(dtype).name)

    def as_in_ctx(self, ctx: Any) -> Tensor:
        """The symbol itself, since a graph runs where its inputs are."""
        return self
