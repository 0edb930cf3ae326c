"""Finds the Python objects that the spec's paths name."""

from __future__ import annotations

from contextlib import suppress
from functools import cache
from typing import Any

from mxloom_generator.model import ROOT_ERROR, Library
from mxloom_generator.wrapped import resolve

_BUILT_IN_KINDS = {ValueError: "value", TypeError: "type", IndexError: "index", KeyError: "key"}


class Classes:
    def __init__(self, library: Library) -> None:
        self._library = library
        self.find = cache(self._find)
        written = (cls for cls in library.objects.values() if cls.runtime)
        self._names = {self.find(cls.runtime): cls.name for cls in written}
        errors = library.errors.values()
        self._kinds: dict[object, str] = {
            self.find(error.runtime) if error.runtime else error.name: error.kind
            for error in errors
        }

    def _find(self, path: str) -> Any:
        return resolve(
            path if self._library.is_wrapped(path) else f"{self._library.runtime}.{path}"
        )

    def name_of(self, value: object, inherited_only: bool = False) -> str | None:
        """The nearest class of the spec."""
        if names := [self._names[cls] for cls in type(value).__mro__ if cls in self._names]:
            return min(names, key=lambda name: self._library.objects[name].is_interface)
        for cls, name in () if inherited_only else reversed(self._names.items()):
            with suppress(TypeError):
                if isinstance(value, cls):
                    return name
        return None

    def kind_of(self, error: BaseException) -> str:
        lineage = type(error).__mro__
        if any(cls.__module__ == f"{self._library.runtime}.abi.failure" for cls in lineage):
            return str(error.kind)  # type: ignore[attr-defined]
        for cls in lineage:
            if kind := self._kinds.get(cls) or self._kinds.get(cls.__name__):
                return kind
        if isinstance(error, OSError):
            return "io"
        return next((_BUILT_IN_KINDS[cls] for cls in lineage if cls in _BUILT_IN_KINDS), ROOT_ERROR)
