"""MXNet's private attributes of blocks, which libraries read and assign."""

from __future__ import annotations

from collections.abc import Mapping
from operator import attrgetter
from typing import Any, ClassVar, TypeVar

from mxloom_runtime.core.errors import PreconditionError

T = TypeVar("T")
_KINDS = (int | float, str, list | tuple, dict)


class HasFields:
    _fields: ClassVar[tuple[str, ...]] = ()
    """The attributes that a class offers, besides those of its bases."""

    def _has_field(self, name: str) -> bool:
        return any(name in vars(cls).get("_fields", ()) for cls in type(self).__mro__)

    def field(self, name: str) -> list[Any]:
        """A list of the value, or an empty one if there is no such field."""
        return [getattr(self, name)] if self._has_field(name) else []

    def set_field(self, name: str, value: Any) -> bool:
        """Whether there is such a field, and it takes this kind of value."""
        if not self._has_field(name):
            return False
        declared, former = getattr(type(self), name, None), getattr(self, name)
        if isinstance(declared, property) and not declared.fset:
            return False
        if not any(isinstance(value, kind) and isinstance(former, kind) for kind in _KINDS):
            return False
        setattr(self, name, value)
        return True


def read_only(attribute: str) -> Any:
    return property(attrgetter(attribute))


def alias(attribute: str) -> Any:
    return property(attrgetter(attribute), lambda self, value: setattr(self, attribute, value))


def setting(key: str) -> Any:
    """One of the settings of a layer's operator."""
    return property(
        lambda self: self.settings[key], lambda self, value: self.settings.update({key: value})
    )


def child(name: str, optional: bool = False) -> Any:
    return _part("registered_children", name, optional)


def parameter(name: str, optional: bool = False) -> Any:
    return _part("registered_parameters", name, optional)


def _part(table: str, name: str, optional: bool) -> Any:
    def get(block: Any) -> Any:
        parts = getattr(block, table)
        return parts.get(name) if optional else required(block.name, parts, name)

    return property(get)


def required(owner: str, parts: Mapping[str, T], name: str) -> T:
    """A program may remove what a block's constructor has registered."""
    if name not in parts:
        raise PreconditionError(f"'{owner}' no longer has its '{name}'")
    return parts[name]
