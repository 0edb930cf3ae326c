"""The variables of one generated function: their names and their scopes."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from mxloom_generator.typesystem import Category, ListOf, Named, OptionalOf, Type

_STEMS = {"NDArray": "array", "KVStore": "store", "NDArrayIter": "batches"}


@dataclass(eq=False)
class Variable:
    """A call's result, or an argument of a callback."""

    stem: str
    type: Type
    wire: Any
    used: bool = False
    shared: bool = False
    """Used outside its own block, so it is declared at the top of the function."""
    outlives_scope: bool = False


class Variables:
    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()
        self._names: dict[Variable, str] = {}
        self._frames: list[list[Variable]] = [[]]
        self._left: set[Variable] = set()

    def fresh(self, stem: str) -> str:
        self._counts[stem] += 1
        return f"{stem}{self._counts[stem]}"

    def name(self, variable: Variable) -> str:
        if variable not in self._names:
            self._names[variable] = self.fresh(variable.stem)
        return self._names[variable]

    def define(self, variable: Variable, name: str | None = None) -> None:
        self._frames[-1].append(variable)
        if name and not variable.shared:
            self._names[variable] = name

    def use(self, variable: Variable) -> bool:
        """Marks the variable as used, and returns whether it is in scope here."""
        visible = any(variable in frame for frame in self._frames)
        variable.used = True
        variable.shared |= not visible
        variable.outlives_scope |= variable in self._left
        return visible

    @contextlib.contextmanager
    def block(self, *, hides: bool = True) -> Iterator[list[Variable]]:
        """Opens a block, and yields the list of the variables that it defines."""
        self._frames.append([])
        yield self._frames[-1]
        frame = self._frames.pop()
        if not hides:
            self._frames[-1] += frame
            self._left.update(frame)


def stem_of(type_: Type, member: str) -> str:
    match type_:
        case OptionalOf(item):
            return stem_of(item, member)
        case ListOf(Named(_, Category.OBJECT) as item):
            return stem_of(item, member) + "s"
        case Named(name, Category.OBJECT):
            return _STEMS.get(name) or re.sub(r".*[a-z](?=[A-Z][a-z])", "", name).lower()
    return (
        "values" if member == "to_array" else re.sub(".*_|[^a-z]", "", member.lower()) or "result"
    )
