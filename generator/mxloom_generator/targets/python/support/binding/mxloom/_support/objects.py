"""The base of every wrapper: one runtime object is one Python object."""

from __future__ import annotations

import operator
import os
import threading
import weakref
from collections import ChainMap
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, ClassVar, NamedTuple

from mxloom._api.errors import BY_KIND
from mxloom._api.index import CLASS_MODULES
from mxloom._support import attributes, library
from mxloom._support.attributes import classes_with_attributes

_classes: dict[int, type[Object]] = {}
_lock = threading.RLock()
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)


class Hook(NamedTuple):
    """The attributes by which a subclass overrides a method, and how to call them."""

    spellings: tuple[str, ...]
    adapter: Callable[..., Any] = operator.call
    """Converts the arguments and the result."""
    options: Callable[..., Any] | None = None
    """Passes the arguments, if some are optional."""


class Object:
    _class_id: ClassVar[int] = 0
    _hooks: ClassVar[dict[str, Hook]] = {}
    # Only a subclass that a user wrote has these, even if it overrides nothing.
    _overrides: ClassVar[dict[str, tuple[str, Hook]] | None] = None
    _extensible: ClassVar[bool] = False
    _private_state: ClassVar[tuple[str, ...]] = ()
    _handle = 0
    # Holds the runtime's object. A finalizer would work too, but would swallow a Ctrl-C.
    _handle_entry: Any = None
    _disposed = False

    def __init_subclass__(cls) -> None:
        if "_class_id" in vars(cls):
            _classes[cls._class_id] = cls
        elif cls._class_id:
            cls._overrides = _find_overrides(cls)
        # `copy` falls back on a class's own way of pickling only if these two are missing.
        if vars(cls).keys() & {"__reduce__", "__reduce_ex__"}:
            for name in {"__copy__", "__deepcopy__"} - vars(cls).keys():
                setattr(cls, name, None)

    def __init__(self) -> None:
        raise BY_KIND["type"](f"a {type(self).__name__} cannot be constructed directly")

    def __repr__(self) -> str:
        from mxloom._support.calls import call

        if self._disposed:
            return f"<disposed {type(self).__name__}>"
        return call("base.describe", self)

    def __setattr__(self, name: str, value: Any) -> None:
        if isinstance(getattr(type(self), name, None), property):
            return super().__setattr__(name, value)
        attributes.require_assignable(self, name)
        super().__setattr__(name, value)
        return attributes.store(self)

    def __delattr__(self, name: str) -> None:
        super().__delattr__(name)
        attributes.store(self)

    def __reduce__(self) -> tuple[Any, ...]:
        from mxloom._support import copying

        return copying.reduce(self)

    def __copy__(self) -> Any:
        from mxloom._support import copying

        return copying.shallow_copy(self)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        from mxloom._support import copying

        return copying.deep_copy(self, memo)

    def dispose(self) -> None:
        """Releases the runtime's object now, even if this wrapper is still referenced."""
        self._release()
        self.__dict__["_disposed"] = True

    def _release(self) -> None:
        entry = self._handle_entry
        self.__dict__.update(_handle=0, _handle_entry=None)
        with _lock:
            if entry and entry.wrapper and entry.wrapper() is self:
                entry.wrapper = None

    def _own(self, handle: int) -> None:
        self.__dict__.update(_handle=handle, _handle_entry=library.link.own(handle))
        self._canonical()

    def _adopt(self, other: Object) -> None:
        """Becomes the wrapper of a new object, in place of the one that came with it."""
        state = {name: vars(other)[name] for name in ("_handle", "_handle_entry")}
        other._release()
        self._release()
        self.__dict__.update(state)
        self._canonical()

    def _canonical(self) -> Object:
        """The first living wrapper of its object, which it becomes if there is none."""
        with _lock:
            if self._handle_entry.wrapper and (known := self._handle_entry.wrapper()) is not None:
                return known
            self._handle_entry.wrapper = weakref.ref(self)
            return self

    def _live_handle(self) -> int:
        if self._disposed:
            raise BY_KIND["runtime"](f"this {type(self).__name__} has been disposed of")
        if not self._handle:
            # A subclass need not call an `__init__` that has no required argument.
            _classes[self._class_id].__init__(self)
        return self._handle

    def _subclass(self) -> list[Any] | None:
        if self._overrides is None:
            return None
        return [type(self).__name__, list(self._overrides), Pin(self), True]

    def _construct(self, key: str, *arguments: Any) -> None:
        from mxloom._support.calls import construct

        handle = construct(key, arguments)
        self._release()
        self._own(handle)


class Pin:
    """Keeps a subclass's instance alive for the runtime, and runs its overrides."""

    def __init__(self, instance: Object) -> None:
        self.instance = instance

    def __call__(self, member: str, receiver: Object, *arguments: Any) -> Any:
        assert receiver._overrides
        attribute, hook = receiver._overrides[member]
        method = getattr(receiver, attribute)
        return hook.adapter(partial(hook.options, method) if hook.options else method, *arguments)


def _is_generated(cls: type) -> bool:
    """The package's own subclasses of generated classes override methods as a user's do."""
    is_subclass = getattr(cls, "_class_id", 0) and "_class_id" not in vars(cls)
    return cls.__module__.startswith("mxloom._") and not is_subclass


def _find_overrides(cls: type[Object]) -> dict[str, tuple[str, Hook]]:
    hooks = ChainMap(*(vars(base).get("_hooks", {}) for base in cls.__mro__))
    written = [base for base in cls.__mro__[:-1] if not _is_generated(base)]
    return {
        member: (spelling, hook)
        for base in reversed(written)
        for member, hook in hooks.items()
        for spelling in reversed(hook.spellings)
        if spelling in vars(base)
    }


def _imported_class(class_id: int) -> type[Object]:
    if class_id in CLASS_MODULES:
        import_module(f"mxloom._api.{CLASS_MODULES[class_id]}")
    return _classes.get(class_id, Object)


def wrap(entry: Any, class_id: int) -> Object:
    """The wrapper of the object that an entry of the handle table holds."""
    if entry.wrapper and (known := entry.wrapper()) is not None:
        return known
    fresh = object.__new__(_classes.get(class_id) or _imported_class(class_id))
    state, reference = fresh.__dict__, weakref.ref(fresh)
    state["_handle_entry"], state["_handle"] = entry, entry.handle
    if class_id in classes_with_attributes:
        attributes.restore(fresh)
    # Atomic under the GIL, since there is no call between the test and the assignment.
    if entry.wrapper is None:
        entry.wrapper = reference
        return fresh
    return fresh._canonical()
