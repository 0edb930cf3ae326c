"""`copy` and `pickle` for wrappers. Pickles name `allocate` and `restore`, so those must stay."""

from __future__ import annotations

import copy
from typing import Any

from mxloom._support import attributes
from mxloom._support.calls import call
from mxloom._support.objects import Object


def reduce(original: Object) -> tuple[Any, ...]:
    header, data, references = call("host:take_apart", original)
    state = data, references, _own_state(original)
    return allocate, (header, _subclass_of(original)), state, None, None, restore


def shallow_copy(original: Object) -> Any:
    header, data, references = call("host:take_apart", original)
    duplicate = allocate(header, _subclass_of(original))
    restore(duplicate, (data, references, _own_state(original)))
    return duplicate


def deep_copy(original: Object, memo: dict[int, Any]) -> Any:
    header, data, references = call("host:take_apart", original)
    duplicate = memo[id(original)] = allocate(header, _subclass_of(original))
    call("host:restore", duplicate, data, copy.deepcopy(references, memo))
    _set_own_state(duplicate, copy.deepcopy(_own_state(original), memo))
    return duplicate


def _own_state(wrapper: Object) -> Any:
    """What `__getstate__` gives, less the handle, which it may have taken from `__dict__`."""
    state: Any = wrapper.__getstate__()
    has_slots = type(wrapper).__getstate__ is object.__getstate__ and isinstance(state, tuple)
    fields = state[0] if has_slots else state
    if isinstance(fields, dict):
        fields = {k: v for k, v in fields.items() if k not in attributes.BINDING_STATE}
    return (fields, state[1]) if has_slots else fields


def _subclass_of(wrapper: Object) -> type[Object] | None:
    return None if wrapper._overrides is None else type(wrapper)


def allocate(header: str, cls: type[Object] | None) -> Any:
    if cls is None:
        return call("host:allocate", header)
    instance = object.__new__(cls)
    subclass = instance._subclass() if cls._extensible else None
    Object._construct(instance, "host:allocate", header, subclass)
    return instance


def restore(wrapper: Object, state: tuple[bytes, list[Any], Any]) -> None:
    data, references, own = state
    call("host:restore", wrapper, data, references)
    _set_own_state(wrapper, own)


def _set_own_state(wrapper: Object, state: Any) -> None:
    """Does what `pickle` would, also for a subclass with its own `__getstate__`."""
    if state is None:
        return
    if hasattr(wrapper, "__setstate__"):
        binding_state = attributes.binding_state(wrapper)
        wrapper.__setstate__(state)
        vars(wrapper).update(binding_state)
    else:
        fields, slots = state if isinstance(state, tuple) else (state, {})
        vars(wrapper).update(fields or {})
        for name, value in slots.items():
            object.__setattr__(wrapper, name, value)
    if attributes.own_attributes(wrapper):
        attributes.store(wrapper)
