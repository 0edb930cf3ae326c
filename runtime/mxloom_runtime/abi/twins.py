"""Lets the runtime hold a host's subclass instance strongly only while it has a use for it.

A handle to such an object refers to an anchor, which has the object's state and no reference to
the host. Runtime code sees a twin, which shares that state and pins the host object. When no call
and no other runtime object holds the twin, it dies, and the host object may be collected.
"""

from __future__ import annotations

import weakref
from typing import Any

from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.host import HostValue


class Extended:
    """A base of each class that is made for a host's subclass."""

    # Slots keep these two out of the state that twins share. Each such class declares them.
    SLOTS = ("host_value", "anchor")
    __slots__ = ()
    host_value: HostValue
    anchor: Anchor | None


class Anchor:
    def __init__(self, cls: type[Extended]) -> None:
        self.cls = cls
        self._state: dict[str, Any] = {}
        self._twin: weakref.ref[Extended] | None = None

    def twin(self, host_value: HostValue | None) -> Extended:
        twin: Any = self._twin() if self._twin else None
        if twin is None:
            if host_value is None:
                raise Failure(f"a {self.cls.__name__} came without its host object", kind="type")
            twin = object.__new__(self.cls)
            twin.__dict__ = self._state
            twin.anchor, twin.host_value = self, host_value
            self._twin = weakref.ref(twin)
        return twin  # type: ignore[no-any-return]


def overrides(instance: object, attribute: str) -> bool:
    """Whether a host's subclass has its own version of a method."""
    return isinstance(instance, Extended) and attribute in vars(type(instance))
