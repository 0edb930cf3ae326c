"""Plug-ins: what one library adds to the generator. docs/plug-ins.md describes the interface."""

from __future__ import annotations

import importlib
import importlib.util
import pkgutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from mxloom_generator.model import Library
from mxloom_generator.problems import Location, Problem, SpecError

Idioms = TypeVar("Idioms")


@dataclass(frozen=True)
class Plugin:
    """A package with a folder for each target that it extends or adds."""

    package: ModuleType | None = None

    def folder(self, target: str) -> Path | None:
        return Path(self.package.__path__[0], target) if self.package else None

    def part(self, target: str) -> ModuleType | None:
        return self.parts().get(target)

    def parts(self) -> dict[str, ModuleType]:
        return _parts(self.package) if self.package else {}


@cache
def _parts(package: ModuleType) -> dict[str, ModuleType]:
    names = (found.name for found in pkgutil.iter_modules(package.__path__) if found.ispkg)
    return {name: importlib.import_module(f"{package.__name__}.{name}") for name in names}


# Ambient, since nearly every function that spells a name would otherwise have to pass it on.
_current: ContextVar[tuple[Library | None, Plugin]] = ContextVar("plugin")
_NONE = Plugin()


@contextmanager
def applied_to(library: Library) -> Iterator[Plugin]:
    """Within the block, targets follow the library's plug-in."""
    plugin = _find(library.idioms, library.location) if library.idioms else _NONE
    token = _current.set((library, plugin))
    try:
        yield plugin
    finally:
        _current.reset(token)


def current() -> Plugin:
    return _current.get((None, _NONE))[1]


def current_library() -> Library | None:
    return _current.get((None, _NONE))[0]


def idioms(target: str, plain: Idioms) -> Idioms:
    """The current plug-in's `IDIOMS` for a target, or else `plain`."""
    return getattr(current().part(target), "IDIOMS", plain)


def _find(name: str, location: Location) -> Plugin:
    """The installed package `mxloom_NAME`, or else the one in `generator/` beside the spec."""
    package = f"mxloom_{name}"
    if package in sys.modules or importlib.util.find_spec(package):
        return Plugin(importlib.import_module(package))
    file = Path(location.file).resolve().parents[1] / "generator" / package / "__init__.py"
    spec = importlib.util.spec_from_file_location(package, file)
    if not (file.is_file() and spec and spec.loader):
        advice = f"install it, or write generator/{package}/__init__.py beside the spec's folder"
        raise SpecError([Problem(location, f"the plug-in '{package}' is missing; {advice}")])
    sys.modules[package] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return Plugin(module)
