"""What the mocks of NVIDIA's libraries share. Calls reach them through C, as declared."""

from __future__ import annotations

import math
import re
import threading
from collections.abc import Callable, Sequence
from functools import cache
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from mxloom_runtime.backends.cuda.emulation import MisuseError
from mxloom_runtime.backends.cuda.emulation.devices import Devices
from mxloom_runtime.backends.cuda.libraries.interface import declarations
from mxloom_runtime.core.arrays import Array, DType
from mxloom_runtime.core.shapes import Shape

BYTE = np.dtype(np.uint8)


class Prototype(NamedTuple):
    result: str
    parameters: str


@cache
def prototypes(library: str) -> dict[str, Prototype]:
    found = re.findall(r"^(\w[\w ]* \*?)(\w+)\(([^)]*)\);", declarations(library).text, re.M)
    return {name: Prototype(result, parameters) for result, name, parameters in found}


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise MisuseError(otherwise)


class Region(NamedTuple):
    """An array in a device's memory."""

    pointer: Any
    shape: Shape
    dtype: DType


class MockLibrary:
    """A function such as `cudnnSetRNNDescriptor_v8` is the method `set_rnn_descriptor`."""

    name: str

    def __init__(self, devices: Devices) -> None:
        self.devices, self.c = devices, declarations(self.name)
        self.ffi: Any = self.c.ffi
        self.objects: dict[int, SimpleNamespace] = {}
        self._thread, self._error_text = threading.local(), self.ffi.new("char[]", b"refused")

    def __getattr__(self, symbol: str) -> Callable[..., Any]:
        if symbol not in prototypes(self.name):
            raise AttributeError(symbol)
        name = re.sub(r"_v\d$", "", symbol.removeprefix(self.name))
        method = self.method(re.sub(r"(?<=.)([A-Z][a-z]|RNN)", r"_\1", name).lower())
        c_type = "{}(*)({})".format(*prototypes(self.name)[symbol])
        callback = self.ffi.callback(c_type, lambda *given: method(*given) or 0, onerror=self._keep)

        def function(*arguments: Any) -> Any:
            self.devices.events[symbol] += 1
            result = callback(*arguments)
            if error := vars(self._thread).pop("error", None):
                raise error
            return result

        setattr(self, symbol, function)
        return function

    def _keep(self, _: object, error: BaseException, __: object) -> None:
        self._thread.error = error

    def method(self, name: str) -> Any:
        return getattr(self, name)

    def get_error_string(self, status: int) -> Any:
        return self._error_text

    def address(self, pointer: Any) -> int:
        return int(self.ffi.cast("size_t", pointer))

    def new_object(self, result: Any, **fields: Any) -> None:
        made = SimpleNamespace(**fields)
        self.objects[id(made)] = made
        result[0] = self.ffi.cast(self.ffi.typeof(result).item, id(made))

    def object_at(self, pointer: Any) -> Any:
        require(self.address(pointer) in self.objects, "an object was used after it was destroyed")
        return self.objects[self.address(pointer)]

    def create(self, result: Any) -> None:
        self.devices.forbid_in_capture("making a handle")
        self.new_object(result, device=self.devices.current, stream=0)

    def set_stream(self, handle: Any, stream: Any) -> None:
        self.object_at(handle).stream = self.address(stream)

    def require_overwriting(self, alpha: Any, beta: Any, dtype: DType) -> None:
        c_type = "double *" if dtype == np.float64 else "float *"
        factors = [self.ffi.cast(c_type, each)[0] for each in (alpha, beta)]
        require(factors == [1, 0], f"the factors are {factors}")

    def view(self, region: Region, device: int) -> Array:
        size, address = (
            math.prod(region.shape) * region.dtype.itemsize,
            self.address(region.pointer),
        )
        self.devices.holder_of(address, device, size)
        memory: memoryview = self.ffi.buffer(self.ffi.cast("char *", address), size)
        return np.frombuffer(memory, region.dtype).reshape(region.shape)

    def enqueue(self, handle: Any, work: Callable[..., None], *regions: Region | None) -> None:
        """`work` gets an array for each region, or None for a null pointer."""
        state, devices = self.object_at(handle), self.devices
        require(state.device == devices.current, f"a handle of device {state.device} was used")
        arrays = [self.view(r, state.device) if r and r.pointer else None for r in regions]
        given: Sequence[Array] = [each for each in arrays if each is not None]
        touched = [devices.holder_of(each.ctypes.data, state.device) for each in given]
        devices.enqueue(state.stream, lambda: work(*arrays), touched)
