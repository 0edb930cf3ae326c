"""The spec's types. Each validates a value and converts it to the form that the runtime expects."""

from __future__ import annotations

import builtins
import os
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from types import NoneType
from typing import Any

import numpy as np

from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.host import HostValue
from mxloom_runtime.abi.wire import OMITTED
from mxloom_runtime.abi.wrappers import ByHandle

REQUIRED: Any = object()


class MismatchError(Exception):
    """A value is not of its type. With `is_value`, only its content is wrong."""

    def __init__(self, expected: str, value: Any, is_value: bool = False) -> None:
        super().__init__(f"expected {expected}, but got {_describe(value)}")
        self.is_value = is_value


def _describe(value: Any) -> str:
    if isinstance(value, int | float | str) or value is OMITTED:
        return f"{value!r:.60}"
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}"
    if isinstance(value, np.dtype):
        return f"an array of {value}"
    if isinstance(value, HostValue):
        return "a host function or object"
    words = {dict: "a map", np.ndarray: "a host array"}
    return "none" if value is None else words.get(type(value), type(value).__name__)


class Type:
    name: str
    natural: tuple[type, ...] = ()
    """The Python types for which a union tries this alternative first."""

    def convert(self, value: Any) -> Any:
        raise NotImplementedError

    def resolved(self) -> Type:
        return self


class _Plain(Type):
    def __init__(self, name: str, *natural: type) -> None:
        self.name, self.natural = name, natural

    def convert(self, value: Any) -> Any:
        if isinstance(value, self.natural):
            return value
        raise MismatchError(self.name, value)


class _Bool(_Plain):
    def convert(self, value: Any) -> bool:
        if isinstance(value, int | np.bool_) and value in (0, 1):
            return bool(value)
        raise MismatchError(self.name, value)


def _holds_number(value: Any) -> bool:
    """An object of the library may stand for a number, as a scalar array does."""
    return not catalog.wraps and bool(getattr(value, "is_number", False))


class _Int(_Plain):
    def convert(self, value: Any) -> int:
        if type(value) is int:
            return value
        whole = type(value) is float and value.is_integer() and abs(value) < 2**63
        if whole or isinstance(value, int | np.integer):
            return int(value)
        if _holds_number(value):
            return self.convert(float(value))
        raise MismatchError(self.name, value)


class _Float(_Plain):
    def convert(self, value: Any) -> float:
        if isinstance(value, int | float | np.number) or _holds_number(value):
            return float(value)
        raise MismatchError(self.name, value)


class _Path(_Plain):
    def convert(self, value: Any) -> str:
        path = os.fsdecode(super().convert(value))
        if "\0" in path:
            raise MismatchError("a path without a zero byte", path, is_value=True)
        return path


class _Array(_Plain):
    def convert(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            if value.dtype.kind not in "biuf":
                raise MismatchError("an array of real numbers", value.dtype)
            return value
        if not isinstance(value, list | tuple | int | float | np.number):
            raise MismatchError(self.name, value)
        try:
            array = np.array(value)
        except ValueError:
            raise MismatchError("rows of equal length", value, is_value=True) from None
        if array.dtype.kind not in "biuf":
            raise MismatchError("an array of numbers", value)
        return array


class _Timestamp(_Plain):
    def convert(self, value: Any) -> datetime:
        moment: str | datetime = super().convert(value)
        try:
            if isinstance(moment, str):
                moment = datetime.fromisoformat(moment)
                if not moment.tzinfo:
                    raise MismatchError("a time with its offset from UTC", value, is_value=True)
            # As everywhere in Python, a datetime without a zone is in local time.
            return moment.astimezone(UTC)
        except (ValueError, OverflowError):
            expected = "a time in the years 1 to 9999, as in ISO 8601"
            raise MismatchError(expected, str(value), is_value=True) from None


BOOL = _Bool("a boolean", bool)
INT = _Int("an integer", int, np.integer)
FLOAT = _Float("a number", float)
STRING = _Plain("a string", str)
BYTES = _Plain("bytes", bytes)
PATH = _Path("a path", str, bytes)
TIMESTAMP = _Timestamp("a timestamp", str, datetime)
ARRAY = _Array("an array", np.ndarray)
ANY = _Plain("any value", object)


class TypedArray(Type):
    natural = (np.ndarray,)

    def __init__(self, element: str, rank: int | None) -> None:
        self._dtype, self._rank = np.dtype(element), rank
        self.name = f"an array of {element}"

    def convert(self, value: Any) -> Any:
        array = ARRAY.convert(np.frombuffer(value, np.uint8) if type(value) is bytes else value)
        if self._rank and array.ndim != self._rank:
            axes = f"{self._rank} {'axes' if self._rank > 1 else 'axis'}"
            raise MismatchError(f"an array with {axes}", array.ndim, is_value=True)
        converted = array.astype(self._dtype, copy=type(value) is bytes)
        if array.dtype != self._dtype:
            # Rounding to a float is expected; overflowing, or losing a fraction, is not.
            is_real = self._dtype.kind == "f"
            lost = np.isinf(converted) != np.isinf(array) if is_real else converted != array
            if lost.any():
                first = array[lost].flat[0].item()
                raise MismatchError(f"elements that fit in {self._dtype}", first, is_value=True)
        return converted


class Optional(Type):
    def __init__(self, item: Type) -> None:
        self.item = item

    def convert(self, value: Any) -> Any:
        return None if value is None else self.item.convert(value)


class List(Type):
    """A list with an item for each axis becomes a tuple."""

    name, natural = "a list", (list, tuple)

    def __init__(self, item: Type, lone: bool = False, per_axis: bool = False) -> None:
        self.item, self.lone, self._per_axis = item, lone, per_axis

    @cached_property
    def _has_records(self) -> bool:
        return isinstance(self.item.resolved(), Record | Tuple)

    def convert(self, value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.ndim and not self.lone:
            value = list(value)
        if not isinstance(value, self.natural):
            if not self.lone:
                raise MismatchError(self.name, value)
            is_vector = isinstance(value, np.ndarray) and self.item is INT
            value = value.reshape(-1).tolist() if is_vector else [value]
        elif self.lone and value and self._has_records:
            # A single record is itself a list, but not a list of records.
            value = value if isinstance(value[0], list | tuple | dict) else [value]
        items = map(self.item.convert, value)
        return tuple(items) if self._per_axis else list(items)


SHAPE = List(INT, lone=True, per_axis=True)


class Tuple(Type):
    natural = (list, tuple)

    def __init__(self, *items: Type) -> None:
        self.items, self.name = items, f"a tuple of {len(items)}"

    def convert(self, value: Any) -> tuple[Any, ...]:
        if not isinstance(value, list | tuple) or len(value) != len(self.items):
            raise MismatchError(self.name, value)
        return tuple(item.convert(each) for item, each in zip(self.items, value, strict=True))


class Lazy(Type):
    """A result that gives its values in later calls."""

    protocol: type

    def __init__(self, item: Type | None) -> None:
        self.item = item

    def convert(self, value: Any) -> Any:
        if isinstance(value, self.protocol):
            return value
        raise MismatchError(self.name, value)


class Iterator(Lazy):
    name, protocol = "something iterable", Iterable

    def convert(self, value: Any) -> Any:
        return iter(super().convert(value))


class Context(Lazy):
    name, protocol = "a context manager", AbstractContextManager


class Map(Type):
    name, natural = "a map", (dict,)

    def __init__(self, key: Type, value: Type) -> None:
        self.key, self.value = key, value

    def convert(self, value: Any) -> dict[Any, Any]:
        pairs = list(value.items()) if isinstance(value, dict) else value
        if not isinstance(pairs, list | tuple) or not all(
            isinstance(pair, list | tuple) and len(pair) == 2 for pair in pairs
        ):
            raise MismatchError(self.name, value)
        return {self.key.convert(key): self.value.convert(item) for key, item in pairs}


class Named(Type):
    def __init__(self, name: str) -> None:
        self.name = name

    def resolved(self) -> Type:
        return catalog.types[self.name]

    def convert(self, value: Any) -> Any:
        return catalog.types[self.name].convert(value)


_DTYPE_ALIASES = {
    alias: np.dtype(alias).name
    for alias in "half single float double int long byte ubyte f d i f2 f4 f8 i1 i4 i8 u1".split()  # noqa: SIM905
}
"""NumPy's other names for dtypes, which Python programs use."""


class Enum(Type):
    natural = (str,)

    def __init__(self, *values: str, path: str | None = None) -> None:
        self.values, self.path = values, path
        self.name = f"one of {', '.join(values)}"

    def convert(self, value: Any) -> str:
        text = value.name if isinstance(value, np.dtype) else value
        if isinstance(text, str) and text in self.values:
            return text
        if isinstance(text, str) and _DTYPE_ALIASES.get(text) in self.values:
            return _DTYPE_ALIASES[text]
        raise MismatchError(self.name, value, is_value=isinstance(value, str))


class Object(Type):
    def __init__(self, name: str, path: str) -> None:
        self.name, self.path = name, path

    @cached_property
    def natural(self) -> tuple[type, ...]:  # type: ignore[override]
        return (catalog.load(self.path),)

    def convert(self, value: Any) -> Any:
        if isinstance(value, self.natural):
            return value
        if type(value) is ByHandle and isinstance(value.instance, self.natural):
            return value
        raise MismatchError(self.name, value)


class _Heirs(type):
    protocol: type

    def __instancecheck__(cls, value: object) -> bool:
        return cls.protocol in type(value).__mro__


def _checkable(cls: Any) -> type:
    """A protocol that `isinstance` refuses still has the classes that inherit from it."""
    is_refused = vars(cls).get("_is_protocol") and not cls._is_runtime_protocol
    return _Heirs(cls.__name__, (), {"protocol": cls}) if is_refused else cls


class Interface(Object):
    """Takes the classes that implement it, and the subclasses of `path` that the spec lacks."""

    def __init__(self, name: str, path: str, implementers: Sequence[str]) -> None:
        super().__init__(name, path)
        self._implementers = implementers

    @cached_property
    def natural(self) -> tuple[type, ...]:  # type: ignore[override]
        own = [catalog.load(self.path)] if self.path else []
        return (*map(catalog.load, self._implementers), *map(_checkable, own))

    def convert(self, value: Any) -> Any:
        held = value.instance if type(super().convert(value)) is ByHandle else value
        known = [catalog.class_ids.get(path) for path in (self.path, *self._implementers)]
        if catalog.class_id(type(held)) not in known:
            raise MismatchError(f"a class that the spec says implements {self.name}", held)
        return value


class Union(Type):
    def __init__(self, *alternatives: Type) -> None:
        self._written = alternatives

    @cached_property
    def alternatives(self) -> list[Type]:
        return [alternative.resolved() for alternative in self._written]

    @cached_property
    def natural(self) -> tuple[type, ...]:  # type: ignore[override]
        return tuple(cls for alternative in self.alternatives for cls in alternative.natural)

    @cached_property
    def name(self) -> str:  # type: ignore[override]
        return " or ".join(dict.fromkeys(each.name for each in self.alternatives))

    @cached_property
    def _lenient(self) -> list[Type]:
        """Tried last: a float may take an integer and an array a nested list, but 1.0 is no key."""
        return [e for e in self.alternatives if e in (FLOAT, ARRAY) or type(e) is TypedArray]

    def convert(self, value: Any) -> Any:
        return self.choose(value)[1]

    def choose(self, value: Any) -> tuple[Type, Any]:
        """The alternative that takes the value, and the value in that one's form."""
        held = value.instance if type(value) is ByHandle else value
        natural = [each for each in self.alternatives if isinstance(held, each.natural)]
        if type(value) is bool and BOOL in natural:
            return BOOL, value
        mismatch = None
        for alternative in natural + self._lenient:
            try:
                return alternative, alternative.convert(value)
            except MismatchError as error:
                if alternative in natural or error.is_value:
                    mismatch = mismatch or (str(error), error.is_value)
        failure = MismatchError(self.name, value)
        if mismatch:
            failure.args, failure.is_value = mismatch[:1], mismatch[1]
        try:
            raise failure
        finally:
            del failure  # A cycle through this frame would keep the arguments alive.


_SCALARS = {NoneType, bool, int, float}


@dataclass(frozen=True)
class Param:
    name: str
    type: Type
    default: Any = REQUIRED
    minimum: float | None = None
    maximum: float | None = None
    mismatch: str = "type"
    runtime: str | None = None
    """Its name in a wrapped package. This and the rest say how such a package takes it."""
    gathers: str | None = None
    """`*` or `**`."""
    by_position: bool = False
    passed_as: str | None = None
    """The path of a class, such as `pathlib.Path`, that is made from the value."""
    accepted: set[builtins.type] = field(default_factory=set, init=False, compare=False, repr=False)
    """The classes seen so far of which every instance passes unchanged."""

    def convert(self, value: Any) -> Any:
        if (cls := type(value)) in self.accepted:
            return value
        if value is OMITTED:
            if self.default is REQUIRED:
                raise MismatchError("a value", value)
            cls = type(value := self.default)
        converted = self.type.convert(value)
        if self.minimum is not None or self.maximum is not None:
            for number in converted if isinstance(converted, list | tuple) else [converted]:
                self._check_range(number)
            if value is not None:
                return converted
        # A wrapped package's class may also be a string, say, or match a protocol by its state.
        is_uniform = cls in _SCALARS or (cls in catalog.plain_class_ids and not catalog.wraps)
        if is_uniform and converted is value:
            self.accepted.add(cls)
        return converted

    def _check_range(self, number: float | None) -> None:
        if number is not None and self.minimum is not None and not number >= self.minimum:
            raise MismatchError(f"at least {self.minimum}", number, is_value=True)
        if number is not None and self.maximum is not None and not number <= self.maximum:
            raise MismatchError(f"at most {self.maximum}", number, is_value=True)


class Record(Type):
    natural = (list, tuple, dict)

    def __init__(self, name: str, fields: Sequence[Param], path: str | None = None) -> None:
        self.name = f"{name}({', '.join(each.name for each in fields)})"
        self.fields, self.path = fields, path

    def convert(self, value: Any) -> tuple[Any, ...]:
        names = [each.name for each in self.fields]
        if isinstance(value, list | tuple) and len(value) <= len(names):
            value = dict(zip(names, value, strict=False))
        if not isinstance(value, dict) or not value.keys() <= set(names):
            raise MismatchError(self.name, value)
        return tuple(each.convert(value.get(each.name, OMITTED)) for each in self.fields)
