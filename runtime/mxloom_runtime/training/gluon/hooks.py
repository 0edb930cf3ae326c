"""Functions that are called before and after a block's forward pass."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.nesting import flattened
from mxloom_runtime.graph.symbol.symbol import Symbol


class _Hook(NamedTuple):
    function: Callable[..., None]
    runs_after: bool
    takes_arrays: bool
    """Whether it is typed for lists of arrays, and so is not called while a graph is built."""


def are_in_use() -> bool:
    return Hooks.were_made


class Hooks:
    were_made = False
    """Until then a binding need not ask each block whether it has hooks."""

    def __init__(self) -> None:
        Hooks.were_made = True
        # Plain tuples, which can be copied.
        self.by_number: dict[int, tuple[Any, ...]] = {}
        self._count = 0

    def __setstate__(self, state: dict[str, Any]) -> None:
        Hooks.were_made = True
        vars(self).update(state)

    def __bool__(self) -> bool:
        return bool(self.by_number)

    def add(
        self, function: Callable[..., None], runs_after: bool, takes_arrays: bool
    ) -> HookHandle:
        self._count += 1
        self.by_number[self._count] = function, runs_after, takes_arrays
        return HookHandle(self, self._count)

    def run(self, block: Any, *values: Any) -> None:
        """`values` are the inputs and, once the block has run, its output."""
        for hook in map(_Hook._make, list(self.by_number.values())):
            if hook.runs_after != (len(values) == 2):
                continue
            if not hook.takes_arrays:
                hook.function(block, *values)
            elif None not in (arrays := [_arrays_in(each) for each in values]):
                hook.function(block, *arrays)


def _arrays_in(nested: Any) -> Sequence[NDArray] | None:
    values = [each.value if isinstance(each, Symbol) else each for each in flattened(nested)]
    has_values = all(symbol.value is not None for symbol in flattened(nested, Symbol))
    return flattened(values, NDArray) if has_values else None


class HookHandle:
    def __init__(self, hooks: Hooks | None = None, number: int = 0) -> None:
        self._hooks, self._number = hooks, number

    def detach(self) -> None:
        if self._hooks:
            self._hooks.by_number.pop(self._number, None)
