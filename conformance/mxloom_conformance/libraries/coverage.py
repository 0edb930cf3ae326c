"""Which members, parameters and enum values have been part of a call that succeeded."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from mxloom_conformance.libraries.sequences import Observation, Step
from mxloom_generator.model import Function, Library
from mxloom_generator.typesystem import (
    Category,
    ListOf,
    MapOf,
    Named,
    OptionalOf,
    TupleOf,
    Type,
    walk,
)

MEMBER, PARAMETER, DEFAULT, ENUM_VALUE = KINDS = ("member", "parameter", "default", "enum value")


@dataclass(frozen=True)
class Goal:
    kind: str
    holder: str
    """A member's key or an enum's name."""
    name: str = ""

    def __str__(self) -> str:
        if self.kind in (PARAMETER, DEFAULT):
            return f"{self.holder}({self.name})"
        return f"{self.holder}.{self.name}" if self.name else self.holder


class Coverage:
    def __init__(self, library: Library, members: Iterable[Function]) -> None:
        self._library = library
        self._members = {member.key: member for member in members}
        self.goals = list(dict.fromkeys(g for m in self._members.values() for g in self._of(m)))
        self.reached: set[Goal] = set()

    def _of(self, member: Function) -> Iterator[Goal]:
        yield Goal(MEMBER, member.key)
        for param in member.params:
            yield Goal(PARAMETER, member.key, param.name)
            if not param.required:
                yield Goal(DEFAULT, member.key, param.name)
            for name in self.enums_in(param.type):
                yield from (Goal(ENUM_VALUE, name, v) for v in self._library.enums[name].values)

    def enums_in(self, type_: Type) -> list[str]:
        """Those that a caller writes for a value of the type."""
        seen: dict[Type, None] = {}
        waiting = [type_]
        while waiting:
            for part in walk(waiting.pop()):
                if isinstance(part, Named) and part not in seen:
                    seen[part] = None
                    if part.category is not Category.CALLBACK:
                        waiting += self._library.members_of(part)
        return [str(each) for each in seen if str(each) in self._library.enums]

    def note(self, step: Step, observation: Observation) -> bool:
        """Whether the step reached something new."""
        if (
            observation.type != "result"
            or step.ending
            or not (member := self._members.get(step.key))
        ):
            return False
        before = len(self.reached)
        self.reached.add(Goal(MEMBER, step.key))
        for param in member.params:
            self.reached.add(
                Goal(PARAMETER if param.name in step.args else DEFAULT, step.key, param.name)
            )
            self.reached.update(self.enum_values(param.type, step.args.get(param.name)))
        return len(self.reached) > before

    def enum_values(self, type_: Type, value: Any) -> Iterator[Goal]:
        parts: Iterable[tuple[Type, Any]] = ()
        match type_, value:
            case Named(name, Category.ENUM), str() if value in self._library.enums[name].values:
                yield Goal(ENUM_VALUE, name, value)
            case OptionalOf(item), _:
                parts = [(item, value)]
            case ListOf(item), list():
                parts = [(item, each) for each in value]
            case MapOf(key, item), dict():
                parts = [pair for k, v in value.items() for pair in ((key, k), (item, v))]
            case TupleOf(types), tuple():
                parts = zip(types, value, strict=False)
            case Named(_, Category.UNION), _:
                parts = [(each, value) for each in self._library.members_of(type_)]
            case Named(_, Category.RECORD), tuple():
                parts = zip(self._library.members_of(type_), value, strict=False)
        for part, item_value in parts:
            yield from self.enum_values(part, item_value)

    def unreached(self, kind: str | None = None) -> list[Goal]:
        return [g for g in self.goals if g not in self.reached and kind in (None, g.kind)]

    def counts(self, kind: str) -> tuple[int, int]:
        """How many are reached, and how many there are."""
        total = sum(goal.kind == kind for goal in self.goals)
        return total - len(self.unreached(kind)), total
