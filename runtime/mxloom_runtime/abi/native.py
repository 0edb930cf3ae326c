"""The C side of the library, which `entry.attach` fills in."""

from collections.abc import Callable
from typing import Any

ffi: Any = None
lib: Any = None
call_while_idle: Callable[..., Any]
"""Calls its first argument with the others, with the thread marked idle for forks and exits."""
direct_caller: Callable[..., Any]
"""Binds the engine's way of calling without tagged values to the parts of a Python binding."""

OK = 1
ERROR = 2
