"""The attributes that a program adds to a wrapper, and the names that it cannot use for them."""

from __future__ import annotations

import functools
import inspect
from typing import TYPE_CHECKING, Any

from mxloom._api.errors import BY_KIND
from mxloom._support import library

if TYPE_CHECKING:
    from mxloom._support.objects import Object

BINDING_STATE = frozenset({"_handle", "_handle_entry", "_disposed"})
_STORED_AS = "host_attributes"

classes_with_attributes: set[int] = set()


def own_attributes(wrapper: Object) -> dict[str, Any]:
    return {name: value for name, value in vars(wrapper).items() if name not in BINDING_STATE}


def binding_state(wrapper: Object) -> dict[str, Any]:
    return {name: value for name, value in vars(wrapper).items() if name in BINDING_STATE}


def require_assignable(wrapper: Object, name: str) -> None:
    """Rejects a name that looks as if it would change the runtime's object, but would not."""
    cls: type = type(wrapper)
    if name in _not_overridden(cls):
        advice = "the library would not call it; override it in a subclass"
    elif wrapper._overrides is None and name in _runtime_names(cls):
        advice = "that would have no effect on the object"
    else:
        return
    raise BY_KIND["type"](f"cannot assign '{name}' on this {cls.__name__}: {advice}")


@functools.lru_cache(maxsize=256)
def _not_overridden(cls: Any) -> frozenset[str]:
    overridden = {spelling for spelling, _ in (cls._overrides or {}).values()}
    hooks = [hook for base in cls.__mro__ for hook in vars(base).get("_hooks", {}).values()]
    return frozenset(name for hook in hooks for name in hook.spellings if name not in overridden)


@functools.cache
def _runtime_names(cls: type) -> frozenset[str]:
    """The constructor's parameters and the properties, also as private names."""
    public = set(inspect.signature(cls).parameters)
    public |= {name for name, value in inspect.getmembers(cls) if isinstance(value, property)}
    listed = [name for base in cls.__mro__ for name in vars(base).get("_private_state", ())]
    return frozenset({*public, *(f"_{name}" for name in public), *listed})


def store(wrapper: Object) -> None:
    """Keeps the attributes on the runtime's object, which may outlive this wrapper."""
    if wrapper._overrides is None and wrapper._handle:
        target = library.link.find(wrapper._handle)
        if hasattr(target, "__dict__"):
            # With its address, since the runtime may copy one object's state to another.
            vars(target)[_STORED_AS] = id(target), own_attributes(wrapper)
            classes_with_attributes.add(wrapper._class_id)


def restore(wrapper: Object) -> None:
    target = library.link.find(wrapper._handle)
    address, stored = getattr(target, "__dict__", {}).get(_STORED_AS, (0, None))
    if address == id(target):
        vars(wrapper).update(stored)
