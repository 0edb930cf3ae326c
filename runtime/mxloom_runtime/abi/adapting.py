"""Converts between the spec's plain values and those that a wrapped package takes and returns."""

from __future__ import annotations

import enum
import numbers
import os
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import suppress
from datetime import datetime
from functools import cache
from pkgutil import resolve_name
from typing import Any

import numpy as np

from mxloom_runtime.abi import types as t
from mxloom_runtime.abi.callbacks import Callback, HostFunction
from mxloom_runtime.abi.catalog import DATA_CLASSES, catalog
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.passing import Passing
from mxloom_runtime.abi.wire import OMITTED
from mxloom_runtime.abi.wrappers import ByHandle

_MAX_DEPTH = 64


def argument(param: t.Param, value: Any) -> Any:
    """What the package is given for a value that has been checked."""
    value = to_package(param.type, value)
    return resolve_name(param.passed_as)(value) if param.passed_as and value is not None else value


def to_package(type_: t.Type, value: Any) -> Any:
    if value is None:
        return None
    if isinstance(value, HostFunction):
        return function_for(value.signature, value)
    match type_ := type_.resolved():
        case t.Optional():
            return to_package(type_.item, value)
        case t.List():
            return type(value)(to_package(type_.item, item) for item in value)
        case t.Tuple():
            return tuple(map(to_package, type_.items, value))
        case t.Map():
            return {to_package(type_.key, k): to_package(type_.value, v) for k, v in value.items()}
        case t.Union():
            return to_package(*type_.choose(value))
        case t.Enum() if type_.path:
            return catalog.load(type_.path)[value]
        case t.Record():
            fields = list(map(argument, type_.fields, value))
            if not type_.path:
                return tuple(fields)
            positional, named = _passing(type_).arrange(fields)
            return catalog.load(type_.path)(*positional, **named)
    return value


@cache
def _passing(record: t.Record) -> Passing:
    return Passing(catalog.load(str(record.path)), record.fields, is_record=True)


def function_for(callback: Callback, function: Callable[..., Any]) -> Callable[..., Any]:
    """A host's function as the package calls it."""
    params = callback.params

    def call(*values: Any, **named: Any) -> Any:
        rest = [named.pop(p.runtime or p.name, OMITTED) for p in params[len(values) :]]
        try:
            if named or len(values) > len(params):
                raise t.MismatchError(f"{len(params)} arguments", [*values, *named])
            pairs = zip(params, (*values, *rest), strict=True)
            given = [p.convert(from_package(p.type, v)) for p, v in pairs]
        except t.MismatchError as error:
            raise Failure(
                f"the arguments of the {callback.title}: {error}", kind="library"
            ) from None
        result = function(*given)
        return to_package(callback.returns, result) if callback.returns else None

    return call


def from_package(type_: t.Type, value: Any) -> Any:
    """A value that does not fit is returned as it is, for the type's own check to refuse."""
    if value is None or value is OMITTED:
        return value
    match type_ := type_.resolved():
        case t.Optional():
            return from_package(type_.item, value)
        case t.Union():
            return _alternative(type_, value)
        case t.Object():
            is_ambiguous = isinstance(value, DATA_CLASSES) and isinstance(value, type_.natural)
            return ByHandle(value) if is_ambiguous else value
        case t.Enum() if type_.path and isinstance(value, enum.Enum):
            return value.name
        case t.Record():
            return _fields(type_, value)
        case t.Lazy():
            return value
        case t.Tuple() if _is_collection(value):
            items = list(value)
            is_whole = len(items) == len(type_.items)
            return tuple(map(from_package, type_.items, items)) if is_whole else items
        case t.Map() if isinstance(value, Mapping):
            pairs = value.items()
            return {from_package(type_.key, k): from_package(type_.value, v) for k, v in pairs}
        case t.List() if _is_collection(value):
            return [from_package(type_.item, item) for item in _in_order(value)]
        case t.List() if type_.lone:
            return from_package(type_.item, value)
        case t.ARRAY | t.TypedArray() if hasattr(value, "__array__"):
            return np.asarray(value)
        case t.ANY:
            return _untyped(value, 0)
        case t.FLOAT if isinstance(value, numbers.Real):
            return float(value)
    return _scalar(value)


def _scalar(value: Any) -> Any:
    if isinstance(value, np.generic) or (isinstance(value, np.ndarray) and not value.ndim):
        value = value.item()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, bytes | bytearray | memoryview):
        return bytes(value)
    if isinstance(value, datetime):
        return datetime.combine(datetime.date(value), datetime.timetz(value))
    return str.__str__(value) if isinstance(value, str) else value


def _is_collection(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return bool(value.ndim)
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _in_order(items: Iterable[Any]) -> Iterable[Any]:
    """A set's own order changes from one process to the next."""
    if isinstance(items, set | frozenset):
        with suppress(TypeError):
            return sorted(items)
    return items


def _fields(record: t.Record, value: Any) -> Any:
    names = [field.runtime or field.name for field in record.fields]
    if isinstance(value, Mapping):
        found = [value.get(name, OMITTED) for name in names]
    elif record.path and catalog.load(record.path) in type(value).__mro__:
        found = [getattr(value, name, OMITTED) for name in names]
    elif isinstance(value, list | tuple):
        found = list(value)
    elif isinstance(value, DATA_CLASSES):
        return value
    else:
        found = [getattr(value, name, OMITTED) for name in names]
    if len(found) > len(names):
        return value
    pairs = zip(record.fields, found, strict=False)
    return tuple(from_package(f.type, item) for f, item in pairs)


def _alternative(union: t.Union, value: Any) -> Any:
    """The package's own classes come first, since they may also be strings, tuples or iterable."""
    for each in union.alternatives:
        path = getattr(each, "path", None)
        if path and catalog.load(path) in type(value).__mro__:
            return from_package(each, value)
    value = _scalar(value)
    for each in union.alternatives:
        if isinstance(value, each.natural):
            with suppress(t.MismatchError):
                return each.convert(from_package(each, value))
    for each in (t.FLOAT, t.INT):
        if each in union.alternatives:
            with suppress(t.MismatchError):
                return each.convert(from_package(each, value))
    for each in union.alternatives:
        if each is t.ARRAY or isinstance(each, t.List | t.Map | t.TypedArray):
            with suppress(t.MismatchError):
                return each.convert(from_package(each, value))
    return value


def _untyped(value: Any, depth: int) -> Any:
    """Data is copied, and any other object is passed by its handle."""
    if depth > _MAX_DEPTH:
        raise t.MismatchError(f"a value of at most {_MAX_DEPTH} levels", value)
    if catalog.is_listed(type(value)):
        return ByHandle(value)
    if isinstance(value, enum.Enum):
        return value.name
    if isinstance(value, Mapping):
        keys = [_untyped(key, depth + 1) for key in value]
        if not all(type(key) in (int, str) for key in keys):
            return ByHandle(value)
        return {key: _untyped(v, depth + 1) for key, v in zip(keys, value.values(), strict=True)}
    if isinstance(value, list | tuple | Set):
        return [_untyped(item, depth + 1) for item in _in_order(value)]
    return _scalar(value)
