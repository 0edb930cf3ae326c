"""The C side of the library, which `entry.attach` fills in."""

from typing import Any

ffi: Any = None
lib: Any = None

OK = 1
ERROR = 2
