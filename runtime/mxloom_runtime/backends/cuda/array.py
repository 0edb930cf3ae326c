"""A CuPy array that implements NumPy's dispatch protocols, so that NumPy kernels run on a GPU.

Unlike CuPy's own, it accepts host arrays as operands, selects its own device, and is never copied
to the host except through `memory.on_host`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.memory import OnGpu

if TYPE_CHECKING:
    from mxloom_runtime.backends.cuda.gpu import Gpu

_ADDED_ATOMICALLY = tuple(map(np.dtype, ("float32", "float64", "int32")))


class _Flags(NamedTuple):
    c_contiguous: bool
    writeable: bool = True


def _method(name: str) -> Callable[..., Any]:
    def method(self: DeviceArray, *arguments: Any, **named: Any) -> Any:
        return self._apply(getattr(self.raw, name), arguments, named)

    return method


class DeviceArray(OnGpu, NDArrayOperatorsMixin):
    __slots__ = ("dtype", "gpu", "ndim", "raw", "shape", "size")
    gpu: Gpu

    def __init__(self, raw: Any, gpu: Gpu) -> None:
        self.raw, self.gpu = raw, gpu
        self.shape, self.dtype, self.size, self.ndim = raw.shape, raw.dtype, raw.size, raw.ndim

    def __repr__(self) -> str:
        return f"<{self.dtype} array of shape {self.shape} on {self.gpu.context}>"

    def __len__(self) -> int:
        return len(self.raw)

    def __iter__(self) -> Iterator[Any]:
        return (self[position] for position in range(len(self)))

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(f"{self!r} would have to be copied to the host")

    __bool__ = __float__ = __int__ = __array__

    @property
    def nbytes(self) -> int:
        return int(self.size * self.dtype.itemsize)

    @property
    def address(self) -> int:
        return int(self.raw.data.ptr)

    @property
    def base(self) -> object:
        """The allocation, which all its views share."""
        return self.raw.data.mem

    @property
    def flags(self) -> _Flags:
        return _Flags(self.raw.flags.c_contiguous)

    @property
    def T(self) -> Any:  # noqa: N802
        return self.transpose()

    all, any, argmax, argmin = map(_method, ("all", "any", "argmax", "argmin"))
    max, mean, min, prod, sum, var = map(_method, ("max", "mean", "min", "prod", "sum", "var"))
    _astype, clip, copy, cumsum, fill = map(_method, ("astype", "clip", "copy", "cumsum", "fill"))
    diagonal, ravel, repeat, reshape = map(_method, ("diagonal", "ravel", "repeat", "reshape"))
    swapaxes, take, transpose, view = map(_method, ("swapaxes", "take", "transpose", "view"))

    def astype(self, dtype: Any, **options: Any) -> Any:
        return self._castable_to(np.dtype(dtype))._astype(dtype, **options)

    def _castable_to(self, dtype: np.dtype[Any]) -> Any:
        """CUDA clamps a float that an integer cannot hold. An x86 CPU wraps it, through int32."""
        if self.dtype.kind != "f" or dtype.kind not in "iu":
            return self
        wide = np.iinfo(np.int32 if dtype.itemsize <= 4 else np.int64)
        values: Any = self._astype(np.promote_types(self.dtype, np.float32), copy=False)
        fitting: Any = np.where(values < -float(wide.min), values, float(wide.min))
        return np.maximum(fitting, float(wide.min))._astype(wide.dtype)

    def __getitem__(self, key: Any) -> Any:
        return self._apply(self.raw.__getitem__, (_without_masks(key),), {})

    def __setitem__(self, key: Any, value: Any) -> None:
        if not isinstance(value, DeviceArray):
            value = np.asarray(value).astype(self.dtype, copy=False)
        elif (value := value._castable_to(self.dtype)).base is self.base:
            value = value.copy()  # Threads would overwrite what others have yet to read.
        self._apply(self.raw.__setitem__, (_without_masks(key), value), {})

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **named: Any) -> Any:
        if (ufunc, method) == (np.add, "at") and operands[0] is self:
            return self._add_at(*operands[1:])
        if method != "__call__":
            return NotImplemented
        if ufunc is np.remainder and not named:
            return _remainder(*operands)
        library = self.gpu.cupy if hasattr(np, ufunc.__name__) else self.gpu.special
        function = getattr(library, ufunc.__name__)
        if "out" not in named:
            return self._apply(function, operands, named)
        (target,) = named.pop("out")
        if not isinstance(target, DeviceArray):
            self.__array__()
        self._apply(function, operands, {**named, "out": target})
        return target

    def __array_function__(self, function: Any, types: Any, arguments: Any, named: Any) -> Any:
        if function in _ANSWERED_HERE:
            return _ANSWERED_HERE[function](*arguments, **named)
        named.pop("device", None)  # NumPy adds it to a call with `like`.
        return self._apply(getattr(self.gpu.cupy, function.__name__), arguments, named)

    def _add_at(self, key: Any, values: Any) -> None:
        sums: Any = self
        if self.dtype == np.int64:
            sums = self.view(np.uint64)
        elif self.dtype not in _ADDED_ATOMICALLY:
            sums = self.astype(np.float32 if self.dtype.kind == "f" else np.int32)
        operands = (sums, _without_masks(key), values.astype(sums.dtype, copy=False))
        self._apply(self.gpu.cupy.add.at, operands, {})
        if sums.base is not self.base:
            self[...] = sums

    def _apply(self, function: Callable[..., Any], arguments: Any, named: dict[str, Any]) -> Any:
        named = {name: self._for_cupy(value) for name, value in named.items()}
        return self._from_cupy(self.gpu.call(function, *self._for_cupy(arguments), **named))

    def _for_cupy(self, value: Any) -> Any:
        if isinstance(value, DeviceArray):
            if value.gpu is not self.gpu:
                raise MXNetError(f"cannot mix arrays on {self.gpu.context} and {value.gpu.context}")
            return value.raw
        if isinstance(value, np.ndarray):
            return self.gpu.fetch(value).raw if value.ndim else value[()]
        if isinstance(value, list | tuple):
            return type(value)(map(self._for_cupy, value))
        return value

    def _from_cupy(self, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return type(value)(map(self._from_cupy, value))
        if value is self.raw:
            return self
        return DeviceArray(value, self.gpu) if isinstance(value, self.gpu.cupy.ndarray) else value


def _without_masks(key: Any) -> Any:
    """Converts host masks to indices, since CuPy would synchronize to count a mask on the GPU."""
    parts: list[Any] = []
    for part in key if isinstance(key, tuple) else (key,):
        part = np.asarray(part) if isinstance(part, list) else part
        is_mask = isinstance(part, np.ndarray) and part.dtype == bool
        parts += part.nonzero() if is_mask else (part,)
    return tuple(parts)


def _remainder(dividend: Any, divisor: Any) -> Any:
    """NumPy's remainder. CuPy computes `a - floor(a / b) * b`, which has rounding errors."""
    rest = np.fmod(dividend, divisor)
    return np.where((rest != 0) & ((rest < 0) != (divisor < 0)), rest + divisor, rest)


def _shares_memory(first: Any, second: Any) -> bool:
    return first.base is second.base


def _result_type(*values: Any) -> Any:
    return np.result_type(*(v.dtype if isinstance(v, DeviceArray) else v for v in values))


_ANSWERED_HERE: dict[Any, Callable[..., Any]] = {
    np.may_share_memory: _shares_memory,
    np.ndim: lambda array: array.ndim,
    np.result_type: _result_type,
    np.shape: lambda array: array.shape,
}
