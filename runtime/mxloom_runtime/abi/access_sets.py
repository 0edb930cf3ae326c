"""The read and write sets of a call: its arguments, and all that they refer to."""

from __future__ import annotations

import gc
import types
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.wrappers import Inherited, Pending

if TYPE_CHECKING:
    from mxloom_runtime.abi.exports import Export


@dataclass(frozen=True)
class Rule:
    """How calls use the instances of a class."""

    changes: bool = True
    parts: Callable[[Any], Iterable[object]] = gc.get_referents
    """The objects that it holds, which a call on another object can reach too."""
    only_reads_data: bool = False
    """It never writes to the data among its parts."""
    memory: Callable[[Any], object] | None = None
    """Marks it as data, which calls may read concurrently, and returns its underlying memory."""


def attributes(*names: str) -> Callable[[Any], Iterable[object]]:
    return lambda owner: [getattr(owner, name, None) for name in names]


CONSTANT = Rule(changes=False, parts=attributes())


@dataclass
class Sharing:
    """A library's sharing rules. By default, a call writes every object that it can reach."""

    rules: Mapping[str, Rule] = field(default_factory=dict)
    """By the path of a class or of an ancestor."""
    lookups: frozenset[str] = frozenset()
    """The keys of methods that, like getters, only read their receiver."""
    written: Callable[[Export, Sequence[Any]], Iterable[object]] = lambda export, values: ()
    """The data that a call writes, or what holds it. The other data among its arguments is read."""


sharing = Sharing()

_PLAIN = Rule(changes=False)
_CONTAINERS = (
    *(list, tuple, dict, set, frozenset, deque),
    *(partial, types.CellType, types.MethodType, Inherited),
)


@cache
def rule_of(cls: type) -> Rule:
    paths = list(map(catalog.path_of, cls.__mro__))
    for path in paths:
        if path in sharing.rules:
            return sharing.rules[path]
    if any(path in catalog.class_ids for path in paths):
        return Rule()
    if cls is Pending:
        return Rule(parts=attributes("sources"))
    if cls is types.FunctionType:
        return Rule(changes=False, parts=lambda function: function.__closure__ or ())
    is_own = cls.__module__.startswith(f"{catalog.package}.") and not paths[0].startswith("abi.")
    if cls is not np.ndarray and catalog.is_wrapped(cls.__module__):
        return _PLAIN
    return _PLAIN if is_own or issubclass(cls, _CONTAINERS) else CONSTANT


def rule_for(item: object) -> Rule:
    cls: type = type(item)
    return rule_of(cls)


def allocation_of(array: Any) -> object:
    while (base := getattr(array, "base", None)) is not None:
        array = base
    return array


def is_lookup(export: Export) -> bool:
    return export.role == "getter" or export.key in sharing.lookups


class AccessSet:
    """The objects that a call reads and writes, by id. It holds them, so that no id is reused."""

    def __init__(self) -> None:
        self.read: dict[int, object] = {}
        self.written: dict[int, object] = {}

    @classmethod
    def of_call(cls, export: Export, values: Sequence[Any]) -> AccessSet:
        accesses = cls()
        if is_lookup(export):
            for receiver in values[:1]:
                accesses._add(receiver, rule_for(receiver), accesses.read)
        else:
            accesses.walk(sharing.written(export, values), writes_data=True)
            accesses.walk(values, writes_data=False)
        return accesses

    def _add(self, item: object, rule: Rule, to: dict[int, object]) -> None:
        to[id(item)] = item
        if rule.memory:
            memory = rule.memory(item)
            to[id(memory)] = memory

    def walk(self, roots: Iterable[object], writes_data: bool) -> None:
        """The data that an object holds is written, unless its rule says otherwise."""
        seen: tuple[dict[int, object], ...] = ({}, {})
        pending = [(roots, writes_data)]
        while pending:
            items, writes = pending.pop()
            for item in items:
                cls: type = type(item)
                if (rule := rule_of(cls)) is CONSTANT:
                    if cls is np.ndarray:
                        memory = allocation_of(item)
                        self.read[id(memory)] = memory
                elif id(item) not in seen[writes]:
                    seen[writes][id(item)] = item
                    if rule.memory and not writes:
                        self._add(item, rule, self.read)
                        continue
                    if rule.changes:
                        self._add(item, rule, self.written)
                    parts_written = (writes or rule.changes) and not rule.only_reads_data
                    pending.append((rule.parts(item), parts_written))

    def overlaps(self, other: AccessSet, lent: Iterable[int] = ()) -> bool:
        """Whether either writes what the other uses, except for reading the `lent` objects."""
        written, others = self.written.keys(), other.written.keys()
        if not written.isdisjoint(others) or not written.isdisjoint(other.read.keys()):
            return True
        return bool((self.read.keys() & others).difference(lent))
