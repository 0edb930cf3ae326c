"""Copies and serializes objects.

An object is taken apart into a header, plain data, and the objects that the data refers to. A
host's own copier, such as `pickle`, follows those references itself, and so keeps what is shared.
It allocates an object before it restores the state, which lets references form cycles.

A class gives its state by Python's `__getstate__` and `__setstate__`, or by default its attributes.
One with `__getnewargs__` is rebuilt by its constructor in the spec alone.
"""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from mxloom_runtime.abi import plain_data, subclasses
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.host import HostValue
from mxloom_runtime.abi.wrappers import Extended

# Python's binding keeps a wrapper's attributes under this name, and copies them itself.
_HOST_ATTRIBUTES = "host_attributes"


class Parts(NamedTuple):
    header: str
    data: bytes
    references: list[Any]


def take_apart(value: Any) -> Parts:
    name = _name_of(value)
    header: dict[str, Any] = {"class": name}
    state = None
    if hasattr(type(value), "__getnewargs__"):
        header["arguments"] = value.__getnewargs__()
    elif isinstance(value, Extended) and type(value).__getstate__ is object.__getstate__:
        state = vars(value)  # Without the slots, which refer to the host.
    else:
        state = value.__getstate__()
    if isinstance(state, dict):
        state = {key: item for key, item in state.items() if key != _HOST_ATTRIBUTES}
    data, references = plain_data.pack(state)
    for each in references:
        if not isinstance(each, HostValue):
            _name_of(each, holder=name)
    if isinstance(value, Extended) and not value.anchor:
        header |= {"subclass": type(value).__name__, "overrides": sorted(value.overridden)}
        references.append(value.host_value)
    return Parts(json.dumps(header), data, references)


def _name_of(value: Any, holder: str = "") -> str:
    cls = type(value).__bases__[0] if isinstance(value, Extended) else type(value)
    if name := catalog.copyable_name(cls):
        return name
    held = f", and is part of this {holder}" if holder else ""
    raise Failure(f"the {cls.__name__} can be neither copied nor serialized{held}", kind="type")


def allocate(header: str, subclass: Any = None) -> Any:
    """An object without state. `subclass` is what a constructor's receiver would be."""
    with _loading():
        fields = json.loads(header)
        if (name := fields["class"]) not in catalog.copyable:
            raise Failure(f"the library has no copyable class {name!r:.60}", kind="value")
        cls = catalog.load(catalog.copyable[name])
        if hasattr(cls, "__getnewargs__") and (constructor := catalog.export(f"{name}.new")):
            return constructor.call([subclass] * constructor.extensible + fields["arguments"])
        if subclass is not None:
            instance = subclasses.allocate(cls, subclass)
            return instance.anchor or instance
        if "subclass" in fields:
            description = [fields["subclass"], fields["overrides"], HostValue(0, 0), False]
            return subclasses.allocate(cls, description)
        return object.__new__(cls)


def restore(value: Any, data: bytes, references: Sequence[Any]) -> int:
    """Returns the bytes that the object now holds, for a host's garbage collector."""
    with _loading():
        if isinstance(value, Extended) and not value.anchor:
            *references, value.host_value = references  # type: ignore[misc]
        state = plain_data.unpack(data, references)
        if hasattr(type(value), "__setstate__"):
            value.__setstate__(state)
        elif not hasattr(type(value), "__getnewargs__"):
            attributes, slots = state if isinstance(state, tuple) else (state, {})
            for name, item in slots.items():
                object.__setattr__(value, name, item)
            if attributes:
                vars(value).update(attributes)
    return int(getattr(value, "held_bytes", 0))


@contextmanager
def _loading() -> Iterator[None]:
    try:
        yield
    except (Failure, MemoryError):
        raise
    except Exception as error:
        cause = f"the serialized object is damaged: {type(error).__name__}: {error}"
        raise Failure(cause[:300], kind="value") from None


def deep_copy(value: Any, share_overrides: bool) -> Any:
    data, roots = plain_data.pack(value)
    copies: dict[int, Any] = {}

    def copy_of(original: Any) -> Any:
        return original if isinstance(original, HostValue) else copies[id(original)]

    for original, parts, is_first_visit in _walk(roots):
        if not is_first_visit:
            restore(copies[id(original)], parts.data, list(map(copy_of, parts.references)))
            continue
        if isinstance(original, Extended) and (original.anchor or not share_overrides):
            advice = (
                "use the language's own deep copy" if original.anchor else "see share_overrides"
            )
            cause = f"this {type(original).__name__} has fields or overrides that only its language"
            raise Failure(f"{cause} can copy; {advice}", kind="type")
        copies[id(original)] = allocate(parts.header)
    return plain_data.unpack(data, list(map(copy_of, roots)))


def to_bytes(value: Any) -> bytes:
    data, roots = plain_data.pack(value)
    order = [(each, parts) for each, parts, is_first_visit in _walk(roots) if not is_first_visit]
    positions = {id(each): position for position, (each, _) in enumerate(order)}

    def numbered(references: Sequence[Any]) -> list[int]:
        for each in references:
            if isinstance(each, Extended | HostValue):
                what = "a function or value" if isinstance(each, HostValue) else type(each).__name__
                raise Failure(f"{what} of the host language cannot be serialized", kind="type")
        return [positions[id(each)] for each in references]

    root = data, numbered(roots)
    objects = [(parts.header, parts.data, numbered(parts.references)) for _, parts in order]
    return plain_data.pack((root, objects))[0]


def from_bytes(data: bytes) -> Any:
    with _loading():
        (root, positions), saved = plain_data.unpack(data, ())
        if any("subclass" in json.loads(header) for header, _, _ in saved):
            raise ValueError("it names a subclass")
        objects = [allocate(header) for header, _, _ in saved]
        for each, (_, state, references) in zip(objects, saved, strict=True):
            restore(each, state, [objects[position] for position in references])
        return plain_data.unpack(root, [objects[position] for position in positions])


def _walk(roots: Sequence[Any]) -> Iterator[tuple[Any, Parts, bool]]:
    """Each object twice: before those that it refers to, and after them."""
    # Holds the objects, so that a temporary cannot reuse one's id.
    seen: dict[int, Any] = {}
    pending: list[tuple[Any, Parts | None]] = [(each, None) for each in reversed(roots)]
    while pending:
        value, parts = pending.pop()
        if parts:
            yield value, parts, False
        elif id(value) not in seen and not isinstance(value, HostValue):
            seen[id(value)], parts = value, take_apart(value)
            yield value, parts, True
            pending.append((value, parts))
            pending += ((each, None) for each in reversed(parts.references))
