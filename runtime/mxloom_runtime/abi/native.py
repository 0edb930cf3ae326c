"""The C side of the library, which `entry.attach` fills in."""

from collections.abc import Callable
from typing import Any

ffi: Any = None
lib: Any = None
call_while_idle: Callable[..., Any]
"""Calls its first argument with the others, with the thread marked idle for forks and exits."""

OK = 1
ERROR = 2
