"""The dense array, and what every kind of array can do."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, Literal
from weakref import ref

import numpy as np

from mxloom_runtime.abi.wire import ELEMENT_TYPES
from mxloom_runtime.array import aliasing
from mxloom_runtime.array.autograd.tape import Entry, Leaf
from mxloom_runtime.array.autograd.versions import Version
from mxloom_runtime.core import scope
from mxloom_runtime.core.arrays import Array, DType, Sparse, Value
from mxloom_runtime.core.context import HOST, Context
from mxloom_runtime.core.devices import device_of, present_or_host
from mxloom_runtime.core.errors import BadValueError, MXNetError
from mxloom_runtime.core.limits import MAX_RANK, require_possible
from mxloom_runtime.core.memory import address, as_array, on_host, placed
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.sparse.values import add_into, converted, copy_into, moved, total


class NDArray:
    """Autograd may record the spec's methods, but never `value`, `dense` or `write`.

    Call `before_write` before changing the memory that `dense` or `value` returns.
    """

    # The compiled fast path reads and fills these slots.
    __slots__ = (
        *("_values", "context", "shape", "entry", "buffer", "offset", "_version"),
        *("__dict__", "__weakref__"),
    )
    stype: Literal["default", "row_sparse", "csr"] = "default"
    is_numpy = False
    """Whether it is an array of NumPy mode."""

    def __init__(self, values: Array, context: Context) -> None:
        """Takes over contiguous, writable `values`, or copies them to the context's memory."""
        if context is not HOST or type(values) is not np.ndarray:
            values = as_array(placed(values, context))
        self._values = values
        self.context = context
        self.shape: Shape = values.shape
        self.entry: Entry | None = None
        self.buffer: aliasing.Buffer | None = None
        """None until it shares its memory."""
        self.offset = 0
        """The offset of its first element in the buffer."""
        self._version: ref[Version] | None = None
        if len(self.shape) > MAX_RANK:
            require_possible(self.shape)

    def __repr__(self) -> str:
        return f"\n{self.to_array()}\n<NDArray {'x'.join(map(str, self.shape))} @{self.context}>"

    def __getstate__(self) -> dict[str, Any]:
        """A copy has its own memory, no gradient and no recorded history."""
        return {"values": on_host(self._values), "context": self.context}

    def __setstate__(self, state: dict[str, Any]) -> None:
        values = state["values"]
        if type(values) is not np.ndarray or values.dtype not in ELEMENT_TYPES:
            raise BadValueError("the saved array does not hold numbers of a known type")
        NDArray.__init__(self, values, present_or_host(state["context"]))

    @property
    def dtype(self) -> DType:
        return self._values.dtype

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def held_bytes(self) -> int:
        return self._values.nbytes

    # Storage

    def value(self) -> Value:
        return self._values

    def dense(self) -> Array:
        return self._values

    def write(self, value: Value) -> None:
        """Copies in a value of this shape, converting its dtype and its storage."""
        self.before_write()
        copy_into(self._values, value)

    def before_write(self) -> None:
        """Copy-on-write: lets recorded steps save the current values that they need."""
        if self.buffer:
            self.buffer.preserve()
        elif self._version and (version := self._version()):
            version.preserve()

    def version(self) -> Version:
        version = self._version() if self._version else None
        if not version or version.is_copy:
            version = Version(self.value())
            self._version = ref(version)
            if self.buffer:
                self.buffer.versions.add(version)
        return version

    def view(self, values: Array, start: int | None = None) -> NDArray:
        """An array over a contiguous part of this one's memory. It is not recorded."""
        if start is None:
            start = (address(values) - address(self._values)) // self.dtype.itemsize
        view = NDArray(values, self.context)
        view.offset = self.offset + start
        view.buffer = self._shared()
        view.buffer.views.add(view)
        return view

    def _shared(self) -> aliasing.Buffer:
        if not self.buffer:
            buffer = aliasing.Buffer()
            buffer.views.add(self)
            # If two threads race here, the first wins. One that records now finds the buffer.
            buffer = self.buffer = self.buffer or buffer
            if self._version and (version := self._version()):
                buffer.versions.add(version)
        assert self.buffer
        return self.buffer

    def receive(self, gradient: Value | None, request: str) -> None:
        """Writes or adds a gradient, as `grad_req` says. None is a gradient of zeros."""
        if request == "add" and isinstance(gradient, Sparse) and self.stype == "default":
            self.before_write()
            add_into(self._values, converted(moved(gradient, self.context), self.dtype))
        elif request == "add" and gradient is not None:
            self.write(total([self.value(), gradient]))
        elif request == "write" and gradient is not None:
            self.write(gradient)
        elif request == "write":
            self.clear()

    def clear(self) -> None:
        self.before_write()
        self._values.fill(0)

    def duplicate(self, context: Context | None = None, dtype: DType | None = None) -> NDArray:
        context = context or self.context
        return NDArray(self._copy_of_values(context, dtype), context)

    def _copy_of_values(self, context: Context, dtype: DType | None) -> Array:
        values = placed(self._values, context)
        return values.astype(dtype or self.dtype, copy=values is self._values)

    # A Python host shares the interpreter, and calls these two directly.

    def shared_memory(self) -> Array:
        """The array's own memory, for code that may write to it."""
        if self.stype != "default" or self.context.is_gpu:
            raise BufferError("only a dense array on a CPU can share its memory")
        self.before_write()
        return self._values

    def adopt_memory(self, values: Array) -> None:
        """Makes a new array use these contiguous, writable values without copying them."""
        NDArray.__init__(self, values, self.context)

    # Autograd

    @property
    def live_entry(self) -> Entry | None:
        """The recorded step and output that produced it, unless that graph has been freed."""
        entry = self.entry
        return None if entry is None or entry[0].freed else entry

    @property
    def leaf(self) -> Leaf | None:
        return self.entry[0] if self.entry and isinstance(self.entry[0], Leaf) else None

    @property
    def grad(self) -> NDArray | None:
        return self.leaf.gradient if self.leaf else None

    @property
    def has_fresh_grad(self) -> bool:
        return bool(self.leaf and self.leaf.fresh)

    @has_fresh_grad.setter
    def has_fresh_grad(self, is_fresh: bool) -> None:
        if not self.leaf:
            raise MXNetError("this array has no gradient attached")
        self.leaf.fresh = is_fresh

    def attach_grad(self, grad_req: str, stype: str | None) -> None:
        gradient = creation.allocate(self.shape, self.dtype, self.context, stype or self.stype)
        self.entry = (Leaf(gradient, grad_req), 0)

    def detach(self) -> NDArray:
        view = object.__new__(type(self))
        view.alias(self)
        return view

    def alias(self, other: NDArray) -> None:
        """Makes a new array share the other's memory, but not its gradient or recorded history."""
        self.buffer, self.entry = other._shared().detached(), None
        self._values, self._version, self.offset = other._values, other._version, other.offset
        self.context, self.shape = other.context, other.shape
        vars(self).update(vars(other))
        self.buffer.views.add(self)

    def backward(self, out_grad: NDArray | None, retain_graph: bool, train_mode: bool) -> None:
        from mxloom_runtime.array.autograd.backward import backward

        backward([self], [out_grad], retain_graph, train_mode)

    def require_writable(self) -> None:
        if scope.current().recording and (
            self.live_entry or any(view.live_entry for view, *_ in aliasing.overlaps(self))
        ):
            raise MXNetError(
                "an array that is in a recorded graph, or has a gradient attached, cannot be "
                "written in place while recording, and neither can a view of it"
            )

    # Reading and converting

    def to_array(self) -> Array:
        return on_host(self.dense())

    def asscalar(self) -> int | float:
        if self.size != 1:
            raise BadValueError("an array of shape ", self.shape, " is not one number")
        number: int | float = self.to_array().item()
        return number + 0 if isinstance(number, bool) else number

    def wait_to_read(self) -> None:
        if self.context.is_gpu:
            device_of(self.context).wait()

    def astype(self, dtype: str, copy: bool) -> NDArray:
        if not copy and self.dtype == dtype:
            return self
        return views.converted(self, self.duplicate(dtype=np.dtype(dtype)))

    def copy(self) -> NDArray:
        return self.copyto(self.context)

    def copyto(self, other: NDArray | Context) -> NDArray:
        if isinstance(other, Context):
            return views.converted(self, self.duplicate(other))
        if other.shape != self.shape:
            raise MXNetError("cannot copy shape ", self.shape, " into shape ", other.shape)
        other.require_writable()
        other.write(self.value())
        views.converted(self, other)
        if other.buffer:
            aliasing.record_overlaps(other, imperative.new_call(other.context))
        return other

    def as_in_context(self, context: Context) -> NDArray:
        return self if context is self.context else self.copyto(context)

    def tostype(self, stype: str) -> NDArray:
        result = creation.allocate(self.shape, self.dtype, self.context, stype)
        return self.copyto(result)

    # Views and arithmetic

    @property
    def transposed(self) -> NDArray:
        return imperative.apply("transpose", self)

    def reshape(self, shape: Shape, reverse: bool = False) -> NDArray:
        return views.reshaped(self, shape, reverse)

    def front_view(self, shape: Shape) -> NDArray:
        return views.front(self, shape)

    def get_at(self, subscripts: Sequence[Any]) -> NDArray:
        return subscripting.get_at(self, subscripts)

    def set_at(self, subscripts: Sequence[Any], value: NDArray | Array | float) -> None:
        subscripting.set_at(self, subscripts, value)

    def assign(self, value: NDArray | Array | float) -> None:
        subscripting.set_at(self, (), value)

    def combine(self, operation: str, other: NDArray | float, reflected: bool = False) -> NDArray:
        return arithmetic.combine(operation, *((other, self) if reflected else (self, other)))

    def combine_in_place(self, operation: str, other: NDArray | float) -> None:
        self.require_writable()
        self.combine(operation, other).copyto(self)

    def combine_exactly(self, operation: str, other: NDArray | float, reflected: bool) -> NDArray:
        return arithmetic.combine_exactly(operation, self, other, reflected)

    def combine_exactly_in_place(self, operation: str, other: NDArray | float) -> None:
        arithmetic.combine_exactly_in_place(operation, self, other)


# These modules build on the class, and its methods on them.
from mxloom_runtime.array import arithmetic, creation, imperative, subscripting, views  # noqa: E402
