"""Reading and writing parts of an array."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from mxloom_runtime.abi.failure import Axis
from mxloom_runtime.array import aliasing, imperative, sparse_subscripting
from mxloom_runtime.array.autograd import tape
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.backends.numpy.summation import scattered
from mxloom_runtime.core.arrays import Array, Gradient
from mxloom_runtime.core.call import Call
from mxloom_runtime.core.errors import BadIndexError, BadValueError
from mxloom_runtime.core.memory import address, beside, contiguous, is_on_gpu
from mxloom_runtime.core.shape_convention import of_result
from mxloom_runtime.core.shapes import Shape
from mxloom_runtime.operators.kernel import Kernel
from mxloom_runtime.operators.pullback import summed_at

_MARKS = {
    "ellipsis": Ellipsis,
    "new_axis": None,
    "true_mask": np.array(True),
    "false_mask": np.array(False),
}


class _Selection(Kernel):
    """Reads its `key` from the only input, or writes there the second input over the first."""

    def backward(
        self,
        gradients: Sequence[Array],
        inputs: Sequence[Array],
        outputs: Sequence[Array],
        needed: Sequence[bool],
        call: Call,
    ) -> Sequence[Gradient]:
        key, gradient = self.settings["key"], gradients[0]
        if len(inputs) == 1:
            gradient = gradient.reshape(self.settings["shape"])
            if not _is_basic(key):
                return [scattered(inputs[0].shape, key, gradient)]
            spread = np.zeros_like(inputs[0])
            spread[key] = gradient
            return [spread]
        # Writing positions in place of values shows which value each element ended with.
        value = inputs[1]
        positions = np.arange(value.size, like=gradient).reshape(value.shape)
        origins = np.full(gradient.shape, value.size, like=gradient)
        origins[key] = _fitted(positions, self.settings["shape"])
        sums = summed_at(origins, gradient, value.size + 1)[:-1]
        return [None, sums.reshape(value.shape).astype(value.dtype)]


def _is_basic(key: tuple[Any, ...]) -> bool:
    """Whether NumPy returns a view for this key."""
    return not any(isinstance(part, np.ndarray) for part in key)


def _fitted(value: Array, part: Shape) -> Array:
    """Without the leading axes of length 1 that the part lacks."""
    extra = max(value.ndim - len(part), 0)
    return value.reshape(value.shape[extra:]) if set(value.shape[:extra]) <= {1} else value


def _key(subscripts: Sequence[Any], shape: Shape) -> tuple[Any, ...]:
    key: list[Any] = []
    for subscript in subscripts:
        if isinstance(subscript, NDArray):
            positions = subscript.to_array()
            key.append(positions.copy() if positions.dtype == bool else positions.astype(np.int64))
        elif isinstance(subscript, tuple):
            if subscript[2] == 0:
                raise BadValueError("a range cannot have a step of 0")
            key.append(slice(*subscript))
        else:
            key.append(_MARKS[subscript] if isinstance(subscript, str) else subscript)
    if all(isinstance(part, int | slice) for part in key):
        for axis, (part, length) in enumerate(zip(key, shape, strict=False)):
            if isinstance(part, int) and not -length <= part < length:
                raise BadIndexError(
                    "an index is outside ", Axis(axis, len(shape)), " of shape ", shape
                )
    return tuple(key)


def _part(values: Array, key: tuple[Any, ...]) -> Array:
    # With an ellipsis, NumPy gives a view even of one element.
    whole_key = key if any(part is Ellipsis for part in key) else (*key, Ellipsis)
    try:
        if is_on_gpu(values):
            # CuPy wraps an out-of-range index, so validate the key on a NumPy array of zero bytes.
            np.empty(values.shape, [])[whole_key]
        part: Array = values[whole_key]
    except IndexError as error:
        raise BadIndexError("cannot index shape ", values.shape, f": {error}") from None
    return part


def get_at(array: NDArray, subscripts: Sequence[Any]) -> NDArray:
    key = _key(subscripts, array.shape)
    if array.stype != "default" and (found := sparse_subscripting.get_at(array, key)):
        return found
    part = _part(array.dense(), key)
    is_view = array.stype == "default" and _is_basic(key) and part.flags.c_contiguous
    values = contiguous(part)
    if array.shape and not part.ndim:
        values = values.reshape(of_result(()))
    result = array.view(values) if is_view else NDArray(values, array.context)
    if array.stype != "default":
        result = result.duplicate()
    if tape.is_wanted([array]):
        kernel = _Selection({"key": key, "shape": part.shape})
        tape.record("indexing", kernel, imperative.new_call(array.context), [array], [result])
    return result


def set_at(array: NDArray, subscripts: Sequence[Any], value: NDArray | Array | float) -> None:
    if isinstance(value, NDArray) and value.shape == array.shape and not subscripts:
        value.copyto(array)
        return
    key = _key(subscripts, array.shape)
    if sparse_subscripting.assign_whole(array, key, value):
        return
    values = array.dense()
    part = _part(values, key)
    if isinstance(value, NDArray) and _is_view_of(value, array, part):
        # `a[key] += b` has written through the view already.
        return
    array.require_writable()
    given = beside(value.dense(), values) if isinstance(value, NDArray) else np.asarray(value)
    source = _fitted(given, part.shape)
    try:
        np.broadcast_to(source, part.shape)
    except ValueError:
        raise BadValueError(
            "cannot assign shape ", source.shape, " to shape ", part.shape
        ) from None
    array.before_write()
    overlaps = isinstance(value, NDArray) and np.may_share_memory(source, values)
    values[key] = source.astype(array.dtype, copy=overlaps)
    if array.stype != "default":
        array.write(values)
    if isinstance(value, NDArray):
        call = imperative.new_call(array.context)
        kernel = _Selection({"key": key, "shape": part.shape})
        tape.record("assignment", kernel, call, [array, value], [array])
        aliasing.record_overlaps(array, call)


def _is_view_of(value: NDArray, array: NDArray, part: Array) -> bool:
    """Whether the value is exactly that part of the array, with the same autograd history."""
    return (
        value.buffer is array.buffer is not None
        and bool(value.live_entry or not array.live_entry)
        and part.flags.c_contiguous
        and (value.shape, address(value.dense())) == (of_result(part.shape), address(part))
    )


def along(array: NDArray, axis: int, start: int, stop: int) -> NDArray:
    """A range of one axis."""
    return get_at(array, [(None, None, None)] * (axis % array.ndim) + [(start, stop, None)])
