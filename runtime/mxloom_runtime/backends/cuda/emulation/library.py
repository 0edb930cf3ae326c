"""Mocks of the module `cupy` and of its arrays."""

from __future__ import annotations

import importlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any, NoReturn

import numpy as np

from mxloom_runtime.backends.cuda.emulation import MisuseError, signatures
from mxloom_runtime.backends.cuda.emulation.cublas import MockCublas
from mxloom_runtime.backends.cuda.emulation.cudnn import MockCudnn
from mxloom_runtime.backends.cuda.emulation.devices import Allocation, Devices
from mxloom_runtime.backends.cuda.emulation.launching import EmulatedKernel
from mxloom_runtime.backends.cuda.emulation.nccl import MockNccl
from mxloom_runtime.backends.cuda.emulation.streams import Stream
from mxloom_runtime.core.arrays import Array

_OPERAND_NAMES = {
    *("a", "a_max", "a_min", "A", "args", "arr", "array", "ary", "arys", "b", "condition"),
    *("indices", "m", "max", "min", "out", "prototype", "tup", "v", "values", "x", "x1", "x2", "y"),
}
"""CuPy reads every other argument on the host."""
_ARRAY_NAMES = {"a", "arr", "array", "ary", "condition", "indices"}
_WAITING = {"allclose", "argwhere", "bincount", "flatnonzero", "nonzero", "unique"}
_ADDED_ATOMICALLY = {"float16", "float32", "float64", "int32", "uint32", "uint64"}


class MockArray:
    """A `cupy.ndarray`. It has no operators, since the back end calls ufuncs by name."""

    def __init__(self, values: Array, allocation: Allocation, library: Library) -> None:
        self.values, self.allocation, self._library = values, allocation, library
        self.shape, self.dtype = values.shape, values.dtype
        self.size, self.ndim = values.size, values.ndim

    @property
    def data(self) -> SimpleNamespace:
        return SimpleNamespace(ptr=self.values.ctypes.data, mem=self.allocation)

    @property
    def flags(self) -> SimpleNamespace:
        return SimpleNamespace(c_contiguous=self.values.flags.c_contiguous)

    def __len__(self) -> int:
        return len(self.values)

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise MisuseError("an array was converted for the host without `get`")

    __bool__ = __float__ = __int__ = __index__ = __array__

    def __getattr__(self, name: str) -> Callable[..., Any]:
        declared = getattr(self._library.real.ndarray, name)

        def method(*arguments: Any, **named: Any) -> Any:
            given = signatures.bound(name, declared, arguments, named)
            _require_host_settings(name, given)
            # By name, since the order of the options is not always NumPy's.
            if not given.keys() & {"shape", "axes", "axis1", "value"}:
                arguments, named = (), dict(given)
            return self._library.compute(getattr(np.ndarray, name), (self, *arguments), named)

        return method

    def get(self) -> Array:
        self._library.devices.wait()
        return np.array(self._library.unwrapped(self), order="C")

    def set(self, values: Array) -> None:
        self._library.devices.wait()
        self._library.unwrapped(self)[...] = values

    def __getitem__(self, key: tuple[Any, ...]) -> Any:
        self._count_masks(key)
        # CuPy gives a view even of one element.
        key = key if any(part is ... for part in key) else (*key, ...)
        return self._library.compute(np.ndarray.__getitem__, (self, key), {})

    def __setitem__(self, key: tuple[Any, ...], value: Any) -> None:
        self._count_masks(key)
        self._library.compute(np.ndarray.__setitem__, (self, key, value), {})

    def _count_masks(self, key: tuple[Any, ...]) -> None:
        if any(isinstance(part, MockArray) and part.dtype == bool for part in key):
            self._library.devices.wait()


class _Function:
    def __init__(self, library: Library, name: str, declared: Any, reference: Any) -> None:
        self._library, self._name, self._declared, self._reference = (
            library,
            name,
            declared,
            reference,
        )

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        given = signatures.bound(self._name, self._declared, arguments, named)
        _require_host_settings(self._name, given)
        if self._name in _WAITING:
            self._library.devices.wait()
        result = self._library.compute(self._reference, arguments, named)
        if signatures.is_ufunc(self._declared) and "out" not in named:
            first = result[0] if isinstance(result, tuple) else result
            signatures.require_loop(self._name, self._declared, first.dtype)
        return result

    def at(self, target: MockArray, key: Any, values: MockArray) -> None:
        signatures.bound(f"{self._name}.at", self._declared.at, (target, key, values), {})
        if target.dtype.name not in _ADDED_ATOMICALLY:
            raise MisuseError(f"CuPy has no atomic operations on {target.dtype}")
        self._library.compute(self._reference.at, (target, key, values), {})


class _Namespace:
    """A mock of a CuPy module, whose functions run those of its NumPy or SciPy counterpart."""

    def __init__(self, library: Library, real: Any, reference: Any) -> None:
        self._library, self.real, self._reference = library, real, reference

    def __getattr__(self, name: str) -> _Function:
        if not hasattr(self.real, name):
            raise MisuseError(f"{self.real.__name__} has no {name}")
        found = _Function(
            self._library, name, getattr(self.real, name), getattr(self._reference, name)
        )
        setattr(self, name, found)
        return found


class Library(_Namespace):
    ndarray = MockArray

    def __init__(self, cupy: Any, count: int) -> None:
        super().__init__(self, cupy, np)
        devices = self.devices = Devices(count, cupy.cuda.memory.OutOfMemoryError)
        runtime: dict[str, Callable[..., Any]] = {
            "getDevice": lambda: devices.current,
            "setDevice": devices.select,
            "deviceSynchronize": devices.synchronize,
            "deviceCanAccessPeer": lambda device, peer: device != peer,
            "deviceEnablePeerAccess": lambda peer: devices.events.update(["peer access"]),
            "memcpyPeer": devices.copy_across,
        }
        checked = {
            name: partial(_checked, name, getattr(cupy.cuda.runtime, name), function)
            for name, function in runtime.items()
        }
        self.cuda = SimpleNamespace(
            runtime=SimpleNamespace(**checked),
            compiler=cupy.cuda.compiler,
            Stream=partial(Stream, devices),
            get_current_stream=lambda: SimpleNamespace(ptr=devices.stream),
        )
        self.libraries = {mock.name: mock(devices) for mock in (MockCublas, MockCudnn, MockNccl)}
        self.RawKernel = partial(_checked, "RawKernel", cupy.RawKernel, self._kernel)
        self.asarray = partial(_checked, "asarray", cupy.asarray, self._upload)
        self.empty = partial(_checked, "empty", cupy.empty, self._empty)
        self.zeros = partial(_checked, "zeros", cupy.zeros, self._zeros)
        self.empty_like = partial(_checked, "empty_like", cupy.empty_like, self._empty_like)

    @cached_property
    def special(self) -> _Namespace:
        names = ("cupyx.scipy.special", "scipy.special")
        return _Namespace(self, *map(importlib.import_module, names))

    def _kernel(self, code: str, name: str, options: tuple[str, ...]) -> Callable[..., None]:
        kernel = EmulatedKernel(self.devices, code, name, options)
        return partial(_checked, name, self.real.RawKernel.__call__, kernel.launch)

    def _empty(self, shape: Any, dtype: Any = float) -> MockArray:
        shape = tuple(map(int, np.atleast_1d(shape)))
        return MockArray(*self.devices.allocate(shape, np.dtype(dtype)), self)

    def _empty_like(self, prototype: MockArray) -> MockArray:
        return self._empty(prototype.shape, prototype.dtype)

    def _zeros(self, shape: Any, dtype: Any = float) -> MockArray:
        result = self._empty(shape, dtype)
        result.values.fill(0)
        return result

    def _upload(self, values: Array) -> MockArray:
        self.devices.events["upload"] += 1
        return self._mock_of(values)

    def _mock_of(self, values: Array) -> MockArray:
        """Copies values to a mock array.

        As in CuPy it keeps their memory order, even if not C's.
        """
        order = np.argsort(np.negative(np.abs(values.strides)), kind="stable")
        result = self._empty(values.transpose(order).shape, values.dtype)
        result.values[...] = values.transpose(order)
        return MockArray(result.values.transpose(np.argsort(order)), result.allocation, self)

    def compute(self, function: Any, arguments: Sequence[Any], named: Mapping[str, Any]) -> Any:
        self.devices.forbid_in_capture("a function of CuPy, which may allocate,")
        options = {name: self.unwrapped(value) for name, value in named.items()}
        result = function(*self.unwrapped(arguments), **options)
        return self._wrapped(result, list(_arrays_in([*arguments, *named.values()])))

    def unwrapped(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            raise MisuseError("CuPy does not take the host's arrays as operands")
        if isinstance(value, list | tuple):
            return type(value)(map(self.unwrapped, value))
        if not isinstance(value, MockArray):
            return value
        if (device := value.allocation.device) != self.devices.current:
            raise MisuseError(f"an array of device {device} was used on {self.devices.current}")
        return value.values

    def _wrapped(self, result: Any, operands: Sequence[MockArray]) -> Any:
        if isinstance(result, list | tuple):
            return type(result)(self._wrapped(each, operands) for each in result)
        if result is None:
            return None
        values = np.asarray(result)
        for operand in operands:
            if values is operand.values:
                return operand
            if np.may_share_memory(values, operand.allocation.bytes):
                return MockArray(values, operand.allocation, self)
        return self._mock_of(values)


def _checked(name: str, declared: Any, function: Any, *arguments: Any, **named: Any) -> Any:
    signatures.bound(name, declared, arguments, named)
    return function(*arguments, **named)


def _arrays_in(value: Any) -> Iterator[MockArray]:
    if isinstance(value, MockArray):
        yield value
    elif isinstance(value, list | tuple):
        for each in value:
            yield from _arrays_in(each)


def _require_host_settings(function: str, given: Mapping[str, Any]) -> None:
    for name, value in given.items():
        if name not in _OPERAND_NAMES and list(_arrays_in(value)):
            raise MisuseError(f"CuPy's {function} reads '{name}' on the host")
        if name in _ARRAY_NAMES and not isinstance(value, MockArray | np.generic):
            raise MisuseError(f"CuPy's {function} needs an array for '{name}'")
