"""Task-local state that `with` blocks set. In MXNet it is thread-local."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from mxloom_runtime.abi import caller

if TYPE_CHECKING:
    from mxloom_runtime.core.context import Context


@dataclass
class Switch:
    """A flag that a call can set for the rest of the block that made it."""

    is_on: bool = False


@dataclass(frozen=True, eq=False)
class Scope(caller.Scope):
    recording: bool = False
    training: bool = False
    context: Context | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)
    name_prefix: str = ""
    name_counts: Counter[str] = field(default_factory=Counter)
    numpy_shapes: Switch = field(default_factory=Switch)
    numpy_arrays: Switch = field(default_factory=Switch)
    block: Any = None
    """The name scope of the Gluon block that is being built."""
    eager_run: Any = None
    """The `EagerRun` that computes each new node at once, if any."""


OUTERMOST = Scope()


def current() -> Scope:
    return caller.current.scope or OUTERMOST  # type: ignore[return-value]


def changed(**changes: Any) -> Scope:
    # Several times faster than `dataclasses.replace`, and every `with` block pays for it.
    scope = object.__new__(Scope)
    vars(scope).update(vars(current()), **changes)
    return scope


class entered:  # noqa: N801
    """Makes a scope current in a `with` block. A generator would cost each pass twice as much."""

    __slots__ = ("_outer", "_scope")

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def __enter__(self) -> None:
        self._outer, caller.current.scope = caller.current.scope, self._scope

    def __exit__(self, *_: object) -> None:
        caller.current.scope = self._outer
