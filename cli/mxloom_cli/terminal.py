"""The command's own messages. They go to standard error, and leave standard output to results."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_lock = threading.Lock()


def as_text(text: object) -> str:
    """Escapes control characters, which a terminal would interpret."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in str(text))


def complain(message: str) -> None:
    print("mxloom:", "\n".join(map(as_text, message.split("\n"))), file=sys.stderr)


@contextmanager
def working(description: str) -> Iterator[None]:
    """Show a spinner for the extent of a block. Blocks may nest, and run in several threads."""
    if not sys.stderr.isatty():
        print(f"{description}...", file=sys.stderr, flush=True)
        yield
        return
    with _lock:
        display = _display()
        task = display.add_task(description)
        display.start()
    try:
        yield
    finally:
        with _lock:
            display.remove_task(task)
            if not display.tasks:
                display.stop()


@cache
def _display() -> Progress:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    return Progress(
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
