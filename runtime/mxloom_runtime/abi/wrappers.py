"""Instances of a host's subclasses, which the runtime holds strongly only while it uses them.

The handle of such an instance refers to an `Anchor`, which has the object's state and no reference
to the host. Runtime code sees a wrapper, which shares that state and keeps the host's object alive.
Once no call and no other runtime object holds the wrapper, it is freed, and the host's garbage
collector can free the host's object.
"""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any, ClassVar, TypeVar, cast

from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.host import HostValue

T = TypeVar("T")


class Extended:
    """A base of each class that is made for a host's subclass."""

    # Slots keep these out of the state that wrappers share. Each such class declares them.
    SLOTS = ("host_value", "anchor", "is_constructed")
    __slots__ = ()
    overridden: ClassVar[frozenset[str]]
    """The last parts of the keys of the members that the subclass overrides."""
    host_value: HostValue
    anchor: Anchor | None
    is_constructed: bool
    """Until then the host has no handle for it, so its overrides cannot run."""


class Inherited:
    """Like `super()`: as a call's receiver, it makes the call skip the instance's overrides."""

    def __init__(self, instance: Extended) -> None:
        self.instance, self.cls = instance, type(instance)

    def __repr__(self) -> str:
        return f"<the inherited methods of a {self.cls.__name__}>"


class ByHandle:
    """Marks an object of a wrapped package that would pass for data, as a subclass of `dict`."""

    def __init__(self, instance: object) -> None:
        self.instance = instance


class Pending:
    """An iterator or a context manager that a call returned, for later calls to advance."""

    def __init__(self, value: Any, checked: Callable[[Any], Any], sources: list[Any]) -> None:
        self.value, self.checked = value, checked
        self.sources = sources
        """That call's arguments, which the later ones must lock too."""


class Anchor:
    def __init__(self, cls: type[Extended]) -> None:
        self.cls = cls
        self._state: dict[str, Any] = {}
        self._wrapper: weakref.ref[Extended] | None = None

    def wrapper(self, host_value: HostValue | None) -> Extended:
        wrapper: Any = self._wrapper() if self._wrapper else None
        if wrapper is None:
            if host_value is None:
                raise Failure(f"a {self.cls.__name__} came without its host object", kind="type")
            wrapper = object.__new__(self.cls)
            wrapper.__dict__ = self._state
            wrapper.anchor, wrapper.host_value, wrapper.is_constructed = self, host_value, True
            self._wrapper = weakref.ref(wrapper)
        return wrapper  # type: ignore[no-any-return]


def overrides(instance: object, attribute: str) -> bool:
    """Whether a host's subclass has its own version of a method."""
    return isinstance(instance, Extended) and attribute in vars(type(instance))


def without_overrides(instance: T) -> T:
    """For calling the runtime's own version of a method."""
    return cast(T, super(type(instance), instance)) if isinstance(instance, Extended) else instance
