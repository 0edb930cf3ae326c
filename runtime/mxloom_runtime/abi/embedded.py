"""Python's usual process-level duties, for when it is embedded in another language."""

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
    # Some hosts cannot run callbacks on the library's own threads.
    if caller.current.lock:
        log.warn(f"{category.__name__}: {message}")
    else:
        _print_warning(message, category, *place)


def finish() -> None:
    """Runs in place of finalizing the interpreter, which could crash other threads."""
    atexit._run_exitfuncs()
    for each in gc.get_objects():
        if type(each) in _BUFFERED_FILES:
            with suppress(OSError, ValueError):
                each.flush()
