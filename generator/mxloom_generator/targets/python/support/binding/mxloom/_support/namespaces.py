"""Imports each namespace at its first use, under any of its names."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from mxloom._api.index import NAMESPACE_ALIASES

_PACKAGE = "mxloom"
_roots = {_PACKAGE}
_submodules: dict[str, tuple[str, ...]] = {}


def import_children_lazily(name: str) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """The `__getattr__` and `__dir__` of a package."""
    package = sys.modules[name]

    def child(attribute: str) -> Any:
        if attribute not in vars(package).get("__all__", ()):
            raise AttributeError(f"module '{name}' has no attribute '{attribute}'")
        return import_module(f"{name}.{attribute}")

    return child, lambda: sorted({*vars(package), *package.__all__})


def export(name: str, included: str) -> None:
    """Adds the public names of a hand-written module to those of a namespace."""
    exported = sys.modules[name].__all__
    exported[:] = sorted({*exported, *sys.modules[f"{_PACKAGE}._extras.{included}"].__all__})


def add_submodules(name: str, *submodules: str) -> None:
    module = sys.modules[name]
    _submodules[name] = submodules
    for submodule in submodules:
        vars(module).setdefault(submodule, module)
    _register(name, module)


def alias_package(name: str) -> None:
    """Makes each module of this package importable from the package `name` too."""
    _roots.add(name)


def _register(name: str, module: ModuleType) -> None:
    sys.modules[name] = module
    for submodule in _submodules.get(module.__name__, ()):
        sys.modules[f"{name}.{submodule}"] = module


def _real_name(name: str) -> str:
    path = ""
    for part in name.split(".")[1:]:
        path += "." + NAMESPACE_ALIASES.get(f"{path}.{part}"[1:], part)
    return _PACKAGE + path


class _AliasImporter:
    """Gives the same module for an alias, where Python would load its file a second time."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        root, dot, _ = name.partition(".")
        if not dot or root not in _roots or (real := _real_name(name)) == name:
            return None
        try:
            module = import_module(real)
        except ModuleNotFoundError as error:
            if error.name != real:
                raise
            return None
        return ModuleSpec(name, self, loader_state=module)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        _register(module.__name__, module.__spec__.loader_state)


sys.meta_path.insert(0, _AliasImporter())
