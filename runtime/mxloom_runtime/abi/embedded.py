"""What Python would do for a program of its own, where another language has started it."""

from __future__ import annotations

import atexit
import gc
import io
import warnings
from contextlib import suppress
from typing import Any

from mxloom_runtime.abi import caller, log

_BUFFERED_FILES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
_print_warning = warnings.showwarning


def start() -> None:
    warnings.showwarning = _show_warning


def _show_warning(message: Warning | str, category: type[Warning], *place: Any, **_: Any) -> None:
    # Some hosts take no callback on a thread of the library's own.
    if caller.current.turn:
        log.warn(f"{category.__name__}: {message}")
    else:
        _print_warning(message, category, *place)


def finish() -> None:
    """Stands in for shutting Python down, which other threads might not survive."""
    atexit._run_exitfuncs()
    for each in gc.get_objects():
        if type(each) in _BUFFERED_FILES:
            with suppress(OSError, ValueError):
                each.flush()
