"""Finds and loads the native library."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from ctypes import c_char_p, c_int32, c_int64, c_uint64, c_void_p
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mxloom._api.errors import BY_KIND

CHECKSUM = b"@CHECKSUM@"
OK, ERROR = 1, 2


class Link:
    """The runtime, in this same interpreter, calls back through it and fills in the first four."""

    host_id: int
    own: Callable[[int], Any]
    """Converts a reference to a handle into a Python object that the collector can trace."""
    find: Callable[[int], Any]
    """The runtime's own object for a handle."""
    direct_caller: Callable[..., Callable[[Any, str, tuple[Any, ...]], Any]]
    """Makes a function that calls without tagged values, or else returns `NotImplemented`."""
    invoke: Callable[[Any, int, int, int, int], None]

    def __init__(self) -> None:
        self.lent: dict[int, Any] = {}
        """The values on their way to the runtime, by context."""


link = Link()


def _load() -> ctypes.CDLL:
    file = "libmxloom.so"
    spec = find_spec("mxloom_native")
    installed = [str(Path(spec.origin).with_name(file))] if spec and spec.origin else []
    chosen = os.environ.get("MXLOOM_LIBRARY")
    failures = []
    for path in [chosen] if chosen else [*installed, file]:
        try:
            return ctypes.CDLL(path)
        except OSError as error:
            failures.append(f"\n  {path}: {error}")
    raise BY_KIND["library"](
        f"cannot load {file}; set MXLOOM_LIBRARY to its path. Tried:{''.join(failures)}"
    )


_library = _load()
_bind = ctypes.CFUNCTYPE
open_library = _bind(c_int32, c_char_p, c_void_p)(("mxl_open", _library))
# These keep the GIL, which the runtime needs at once and releases for long work. They also raise
# what a signal handler raised inside it.
_bind_held = ctypes.PYFUNCTYPE
call = _bind_held(c_int32, c_char_p, c_char_p, c_char_p, c_int64, c_void_p)(("mxl_call", _library))
release = _bind_held(None, c_uint64)(("mxl_release", _library))
reply = _bind_held(None, c_uint64, c_int32, c_char_p)(("mxl_reply", _library))
