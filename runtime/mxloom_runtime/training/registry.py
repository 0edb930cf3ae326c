"""Registries of classes by name."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar, cast

from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.core.errors import BadValueError

T = TypeVar("T")
Settings = Mapping[str, Any]


class Registry(Generic[T]):
    """The built-in and registered subclasses of one class, by case-insensitive name."""

    def __init__(self, noun: str, base: type[T], nicknames: Mapping[str, str]) -> None:
        self._noun, self._base, self._nicknames = noun, base, nicknames
        self._factories: dict[str, Callable[[Settings], T]] = {}

    def register(self, name: str, factory: Callable[[Settings], T]) -> None:
        self._factories[name.lower()] = factory

    def create(self, name: str, settings: Settings) -> T:
        if factory := self._factories.get(name.lower()):
            return factory(settings)
        return self.create_builtin(name, settings)

    def create_builtin(self, name: str, settings: Settings) -> T:
        package = catalog.path_of(self._base).rsplit(".", 2)[0]
        constructors = {
            export.key.removesuffix(".new").lower(): export
            for export in catalog.exports.values()
            if export.role == "constructor"
            and export.owner
            and export.owner.startswith(f"{package}.")
            if (cls := catalog.load(export.owner)) is not self._base and issubclass(cls, self._base)
        }
        wanted = self._nicknames.get(name.lower(), name.lower())
        if wanted not in constructors:
            known = ", ".join(sorted({*constructors, *self._nicknames, *self._factories}))
            raise BadValueError(f"there is no {self._noun} '{name}'; the known ones are {known}")
        return cast(T, constructors[wanted].call_by_name(settings))
