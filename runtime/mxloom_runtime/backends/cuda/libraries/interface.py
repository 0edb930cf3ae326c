"""Loads a library by its declarations, converts arguments, and turns statuses into errors."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import cffi

from mxloom_runtime.abi import log
from mxloom_runtime.backends.cuda.array import DeviceArray
from mxloom_runtime.backends.cuda.discovery import ADVICE, survey
from mxloom_runtime.core.arrays import DType
from mxloom_runtime.core.errors import MXNetError

T = TypeVar("T")


class LibraryError(RuntimeError):
    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Declarations:
    """One of this folder's headers. Its constants are attributes."""

    def __init__(self, name: str) -> None:
        self.name, self.ffi = name, cffi.FFI()
        self.text = Path(__file__).with_name(f"{name}.h").read_text("utf-8")
        self.ffi.cdef(self.text)
        self._constants = self.ffi.dlopen(None)

    def __getattr__(self, name: str) -> int:
        return int(getattr(self._constants, name))


declarations = cache(Declarations)


class Library:
    """Functions are named without the library's prefix."""

    def __init__(self, name: str) -> None:
        self.name, self.constants = name, declarations(name)
        self.ffi: Any = self.constants.ffi
        self.symbols = self._load()

    def _load(self) -> Any:
        if survey().emulated:
            return survey().cupy.libraries[self.name]
        finder = importlib.import_module("cuda.pathfinder")
        return self.ffi.dlopen(finder.load_nvidia_dynamic_lib(self.name).abs_path)

    def call(self, function: str, *arguments: Any) -> None:
        self.call_converted(function, *map(self.converted, arguments))

    def call_converted(self, function: str, *arguments: Any) -> None:
        if status := getattr(self.symbols, self.name + function)(*arguments):
            describer = "GetStatusString" if self.name == "cublas" else "GetErrorString"
            text = self.ffi.string(getattr(self.symbols, self.name + describer)(status)).decode()
            raise LibraryError(f"{self.name}{function}: {text}", status)

    def converted(self, argument: Any) -> Any:
        if isinstance(argument, DeviceArray):
            return self.ffi.cast("void *", argument.address)
        return self.ffi.NULL if argument is None else argument

    def result(self, c_type: str, call: Callable[..., None], *arguments: Any) -> Any:
        """What the call writes through one more argument."""
        result = self.ffi.new(f"{c_type} *")
        call(*arguments, result)
        return result[0]

    def one_and_zero(self, dtype: DType) -> tuple[Any, Any]:
        """The factors of a result and of what its array held. They are float for float16 too."""
        c_type = "double *" if dtype.itemsize == 8 else "float *"
        return self.ffi.new(c_type, 1), self.ffi.new(c_type, 0)

    def stream(self, address: int) -> Any:
        return self.ffi.cast("cudaStream_t", address)


def optional(name: str, use: Callable[[Library], T], consequence: str = "") -> T | None:
    """If the library is missing, or too new for the GPU, a warning says the consequence."""
    try:
        return use(Library(name))
    except (OSError, RuntimeError, MXNetError) as error:
        if consequence:
            log.warn(f"{consequence} ({ADVICE}): {str(error).splitlines()[0]}")
        return None
