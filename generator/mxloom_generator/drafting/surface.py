"""Finds the public functions and classes of the modules that are to be drafted."""

from __future__ import annotations

import importlib.util
import inspect
import os
import pkgutil
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from mxloom_generator.sources import DisagreementError
from mxloom_generator.wrapped import resolve

# Importing these may run a program.
_NOT_LIBRARIES = re.compile(
    r"_.*|.*_?tests?|test(ing|_.*)|conftest|setup|cli|main|scripts?|examples?"
)


class DraftError(Exception):
    pass


@dataclass(frozen=True)
class Export:
    path: str
    value: Any
    namespace: str

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]


def load(path: str) -> Any:
    """A module, or something in one. Raises `DisagreementError`."""
    try:
        return resolve(path)
    except DisagreementError:
        outer = path.rpartition(".")[0]
        if not outer or not hasattr(load(outer), "__path__") or not importlib.util.find_spec(path):
            raise
    resolve(f"{path}.__name__")
    return sys.modules[path]


class Surface:
    def __init__(self, paths: Sequence[str]) -> None:
        self.packages = list(dict.fromkeys(path.partition(".")[0] for path in paths))
        self.exports: dict[int, Export] = {}
        """By the value's id, under its first public name."""
        self.constants: list[Export] = []
        self.modules: dict[str, ModuleType] = {}
        """By namespace."""
        self.left_out: dict[str, str] = {}
        chosen = {path: _chosen(path) for path in paths}
        homes = [p if inspect.ismodule(v) else p.rpartition(".")[0] for p, v in chosen.items()]
        self._root = Path(os.path.commonpath([home.replace(".", "/") for home in homes])).parts
        self.doc = inspect.getdoc(load(".".join(self._root) or self.packages[0])) or ""
        pending: list[tuple[str, ModuleType]] = []
        for (path, value), home in zip(chosen.items(), homes, strict=True):
            if inspect.ismodule(value):
                pending.append((path, value))
            else:
                self.modules[self._namespace(home)] = load(home)
                self.exports.setdefault(id(value), Export(path, value, self._namespace(home)))
        # Breadth first, so that a re-export gets its shortest name.
        for path, module in pending:
            found = self._read(path, module)
            pending += [(p, m) for p, m in found if all(m is not seen for _, seen in pending)]

    def is_own(self, value: Any) -> bool:
        """Whether the packages define it. A compiled one may give no module, or a private one."""
        module = getattr(value, "__module__", None)
        if not isinstance(module, str):
            return inspect.isbuiltin(value)
        top = module.partition(".")[0]
        if top.lstrip("_") in self.packages or top in self.packages:
            return True
        if module == "builtins":
            return getattr(value, "__name__", "") not in vars(sys.modules[module])
        return top not in sys.modules

    def _namespace(self, module: str) -> str:
        return ".".join(module.split(".")[len(self._root) :])

    def _read(self, path: str, module: ModuleType) -> list[tuple[str, ModuleType]]:
        """Adds the module's exports, and returns the submodules that belong to its interface."""
        namespace, declared = self._namespace(path), getattr(module, "__all__", None)
        self.modules[namespace] = module
        submodules, offers_any = {}, False
        for name in declared or dir(module):
            if not isinstance(name, str) or name.startswith("_"):
                continue
            try:
                value = load(f"{path}.{name}")
            except DisagreementError as error:
                self.left_out[f"{path}.{name}"] = str(error)
                continue
            export = Export(f"{path}.{name}", value, namespace)
            if inspect.ismodule(value):
                if declared and self._is_own_module(value) and not _NOT_LIBRARIES.fullmatch(name):
                    submodules[name] = value
            elif not callable(value):
                self.constants += [export] * name.isupper()
            elif self.is_own(value) or (declared and value.__class__.__module__ != "typing"):
                offers_any = True
                self.exports.setdefault(id(value), export)
        inner = {each.name for each in pkgutil.iter_modules(getattr(module, "__path__", ()))}
        names = sorted(name for name in inner if not _NOT_LIBRARIES.fullmatch(name))
        if not offers_any and not submodules:
            return self._submodules(path, names)
        if others := [name for name in names if name not in submodules]:
            why = f"`__all__` does not list {', '.join(others)}; name one to draft it"
            self.left_out[f"the submodules of {path}"] = why
        return [(f"{path}.{name}", each) for name, each in submodules.items()]

    def _submodules(self, path: str, names: Sequence[str]) -> list[tuple[str, ModuleType]]:
        found = []
        for name in names:
            try:
                found.append((f"{path}.{name}", load(f"{path}.{name}")))
            except DisagreementError as error:
                self.left_out[f"{path}.{name}"] = str(error)
        return [(name, module) for name, module in found if inspect.ismodule(module)]

    def _is_own_module(self, module: ModuleType) -> bool:
        return module.__name__.partition(".")[0] in self.packages or not module.__spec__


def _chosen(path: str) -> Any:
    if not all(part.isidentifier() for part in path.split(".")):
        raise DraftError(f"'{path}' is not a name that Python can import, as in dateutil.parser")
    if not importlib.util.find_spec(top := path.partition(".")[0]):
        advice = "install it where mxloom is, or put it on PYTHONPATH"
        raise DraftError(f"there is no package '{top}' to import; {advice}")
    try:
        value = load(path)
    except DisagreementError as error:
        raise DraftError(str(error)) from None
    if not inspect.ismodule(value) and not callable(value):
        raise DraftError(f"{path} is no module, class or function")
    return value
