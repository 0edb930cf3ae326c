"""The spec as the runtime sees it. Generated tables register themselves here."""

from __future__ import annotations

import importlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mxloom_runtime.abi.caller import Scope
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.wrappers import Extended, Pending

if TYPE_CHECKING:
    from mxloom_runtime.abi.exports import Export
    from mxloom_runtime.abi.types import Param, Type

DATA_CLASSES = (int, float, str, bytes, list, tuple, dict, datetime, np.ndarray, np.generic)


@dataclass
class Catalog:
    package: str = ""
    wraps: tuple[str, ...] = ()
    """The installed packages into which a path may point, if it begins with their name."""
    checksum: str = ""
    types: dict[str, Type] = field(default_factory=dict)
    class_ids: dict[str, int] = field(default_factory=dict)
    """By the class's path within the package."""
    copyable: dict[str, str] = field(default_factory=dict)
    """The path of each class that can be copied, by the name under which it is serialized."""
    error_kinds: dict[str, str] = field(default_factory=dict)
    """By the error's name, which an exception class of the implementation may have too."""
    error_classes: dict[str, str] = field(default_factory=dict)
    """The kinds of a wrapped package's exceptions, by their paths."""
    error_fields: dict[str, list[Param]] = field(default_factory=dict)
    """By kind."""
    interfaces: set[str] = field(default_factory=set)
    """The paths among `class_ids` that an object gets only if it has no other."""
    raises_only_failures: bool = False
    """Whether any other exception is a bug."""
    may_reexport: bool = True
    """Whether a class's path may name a re-export, which can be resolved only by importing it."""
    tables: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """The path of each list of exports, with its keys. Loading all would slow every start."""
    shortcuts: dict[str, Callable[..., Any]] = field(default_factory=dict)
    """Fast paths by export key, which the engine tries first.

    Each gets the caller's scope or None, which is not made current, and unchecked values that it
    only reads. It returns the result in the form of the spec's type, or `NotImplemented`.
    """
    shortcut_makers: dict[object, Callable[[Export], Callable[..., Any] | None]] = field(
        default_factory=dict
    )
    """By the function that dispatches operators. Each is asked at an operator's first call."""
    read_setting: Callable[[str, Any], Any] | None = None
    """Parses an operator's setting that was given as text, for a type."""
    plain_class_ids: dict[type, int] = field(default_factory=dict)
    """The classes seen so far whose instances are passed as a plain handle."""
    sizers: dict[type, Callable[[Any], int]] = field(default_factory=dict)
    """For some classes, a faster equivalent of `sizes.size_of`."""
    array_attributes: dict[type, tuple[str, str]] = field(default_factory=dict)
    """For those of them that are arrays, the attributes that hold the dtype and the shape."""
    _loaded: dict[str, Export] = field(default_factory=dict)

    def add_unlisted(self, export: Export) -> None:
        """For a function of the ABI itself, which is in no spec."""
        self._loaded[export.key] = export

    def export(self, key: str) -> Export | None:
        if key not in self._loaded:
            for path in (path for path, keys in self.tables.items() if key in keys):
                self._loaded.update((each.key, each) for each in self.load(path))
        return self._loaded.get(key)

    @cached_property
    def exports(self) -> dict[str, Export]:
        return {each.key: each for path in self.tables for each in self.load(path)}

    def load(self, path: str) -> Any:
        """Import on first use, so that a program pays only for the parts that it calls."""
        module, _, name = path.rpartition(".")
        if not self.is_wrapped(path):
            return getattr(importlib.import_module(f"{self.package}.{module}"), name)
        try:
            return getattr(importlib.import_module(module), name)
        except ModuleNotFoundError as error:
            if "." not in module or not f"{module}.".startswith(f"{error.name}."):
                raise Failure(f"{path} cannot be loaded: {error}", kind="library") from None
        return getattr(self.load(module), name)

    def is_wrapped(self, path: str) -> bool:
        return path.partition(".")[0] in self.wraps

    def is_listed(self, cls: type) -> bool:
        """Whether the spec describes this class or one of its ancestors."""
        return any(self._paths.get(each) in self.class_ids for each in cls.__mro__)

    def error_kind(self, cls: type) -> str | None:
        path = self._paths.get(cls, "") if self.error_classes else ""
        return self.error_classes.get(path) or self.error_kinds.get(cls.__name__)

    @cached_property
    def _paths(self) -> dict[type, str]:
        paths = {}
        for path in (*self.class_ids, *self.copyable.values(), *self.error_classes):
            # A class whose module cannot be imported has no instances.
            with suppress(ImportError, Failure):
                paths[self.load(path)] = path
        return paths

    def path_of(self, cls: type) -> str:
        if self.may_reexport and cls in self._paths:
            return self._paths[cls]
        return f"{cls.__module__}.{cls.__qualname__}".removeprefix(f"{self.package}.")

    @cached_property
    def _copyable_names(self) -> dict[str, str]:
        return {path: name for name, path in self.copyable.items()}

    def copyable_name(self, cls: type) -> str | None:
        return self._copyable_names.get(self.path_of(cls))

    def class_id(self, cls: type) -> int:
        """The id of the nearest class that the spec describes; 0 for one without a type."""
        if cls is Pending:
            return 0
        if issubclass(cls, Extended):
            cls = next(base for base in cls.__mro__ if not issubclass(base, Extended))
        if cls not in self.plain_class_ids:
            paths = [path for path in map(self.path_of, cls.__mro__) if path in self.class_ids]
            if not paths and (self.wraps or self.interfaces):
                paths = self._virtual_bases(cls)
            if not (paths or self.wraps or issubclass(cls, Scope) or self.copyable_name(cls)):
                raise Failure(f"the spec has no type for a {cls.__name__}", kind="type")
            paths = [path for path in paths if path not in self.interfaces] or paths
            if paths and paths[-1] in self._arrays:
                self.array_attributes[cls] = self._arrays[paths[-1]]
            found = self.class_ids[paths[0]] if paths else 0
            # One such value may be passed as a handle, and the next as data.
            if self.wraps and issubclass(cls, DATA_CLASSES):
                return found
            self.plain_class_ids[cls] = found
        return self.plain_class_ids[cls]

    def _virtual_bases(self, cls: type) -> list[str]:
        """An abstract base class also has instances that do not inherit from it."""
        bases = [base for base, path in self._paths.items() if path in self.class_ids]
        found = []
        for base in reversed(bases):
            with suppress(TypeError):
                found += [self._paths[base]] * issubclass(cls, base)
        return found

    @cached_property
    def _arrays(self) -> dict[str | None, tuple[str, str]]:
        """By the path of each class that has `to_array`, `dtype` and `shape`."""
        keys = [key for keys in self.tables.values() for key in keys if key.endswith(".to_array")]
        found = {}
        for name in (key.removesuffix(".to_array") for key in keys):
            dtype, shape = self.export(f"{name}.dtype"), self.export(f"{name}.shape")
            if dtype and shape:
                found[dtype.owner] = (dtype.target, shape.target)
        return found


catalog = Catalog()
