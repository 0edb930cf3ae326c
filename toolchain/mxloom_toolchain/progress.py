"""Progress reporting for long tasks. Nothing is shown unless a front end installs a display."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

Display = Callable[[str], AbstractContextManager[object]]

_displays: list[Display] = [nullcontext]


@contextmanager
def shown_by(display: Display) -> Iterator[None]:
    """Within this block, every thread's long work runs inside `display(description)`."""
    _displays.append(display)
    try:
        yield
    finally:
        _displays.remove(display)


def working(description: str) -> AbstractContextManager[object]:
    return _displays[-1](description)
