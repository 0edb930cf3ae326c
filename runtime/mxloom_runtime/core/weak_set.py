"""A weak set without Python weakref callbacks, which would swallow a KeyboardInterrupt."""

from __future__ import annotations

from typing import Generic, TypeVar
from weakref import ref

_Member = TypeVar("_Member")


class WeakSet(Generic[_Member]):
    __slots__ = ("_references",)

    def __init__(self) -> None:
        self._references: set[ref[_Member]] = set()

    def add(self, member: _Member) -> None:
        self._references.add(ref(member, self._references.discard))

    def members(self) -> list[_Member]:
        found = [reference() for reference in list(self._references)]
        return [member for member in found if member is not None]

    def clear(self) -> None:
        self._references.clear()
