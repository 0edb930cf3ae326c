"""The scopes that give names and attributes to new nodes, as the classes that MXNet has."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from mxloom._support.calls import Scope, call


class _HasCurrent(type):
    @property
    def current(cls: Any) -> Any:
        """The scope that is in effect. Assigning one lasts until the enclosing scope ends."""
        return cls._in_effect()

    @current.setter
    def current(cls, scope: Scope) -> None:
        scope._replace_current()


class AttrScope(Scope, metaclass=_HasCurrent):
    """Gives attributes, such as `ctx_group`, to the nodes that a block of code makes."""

    _subgraph_names: ClassVar[Counter[str]] = Counter()
    _counting = threading.Lock()

    def __init__(self, **attributes: str) -> None:
        call("attr_scope", attributes)  # Rejects a wrong value here, and not where it is entered.
        super().__init__("attr_scope", attributes)
        self._attr = attributes

    @staticmethod
    def _in_effect() -> AttrScope:
        return AttrScope(**call("sym.attributes_in_scope"))

    @classmethod
    def _count_subgraph(cls, name: str) -> int:
        with cls._counting:
            cls._subgraph_names[name] += 1
            return cls._subgraph_names[name] - 1

    def get(self, attr: Mapping[str, str] | None) -> dict[str, str]:
        """This scope's attributes, overridden by those given."""
        return {**self._attr, **(attr or {})}


class NameManager(Scope, metaclass=_HasCurrent):
    """Starts the counters of automatic names at 0 for a block of code."""

    def __init__(self) -> None:
        super().__init__("name.restarted")
        self._prefix = ""
        self._counter: Counter[str] = Counter()
        self._is_in_effect = False

    @staticmethod
    def _in_effect() -> NameManager:
        manager = NameManager()
        manager._is_in_effect = True
        return manager

    def __enter__(self) -> Self:
        self._is_in_effect = True
        return super().__enter__()

    def __exit__(self, *_: object) -> None:
        self._is_in_effect = False
        super().__exit__()

    def get(self, name: str | None, hint: str) -> str:
        """The name for a new node: `name`, or else `hint` with the next number."""
        if self._is_in_effect:
            return call("sym.name_in_scope", name, hint)
        if not name:
            name = f"{hint}{self._counter[hint]}"
            self._counter[hint] += 1
        return self._prefix + name


class Prefix(NameManager):
    """Puts a prefix before the names of the nodes that a block of code makes."""

    def __init__(self, prefix: str) -> None:
        super().__init__()
        self._key, self._arguments, self._prefix = "name.prefixed", (prefix,), prefix


attr_scope, prefixed, restarted = AttrScope, Prefix, NameManager
