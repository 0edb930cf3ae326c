"""Finds definitions in a Python package with griffe, without importing the package."""

from __future__ import annotations

import ast
from functools import cache, lru_cache
from importlib.util import decode_source
from pathlib import Path

import griffe

from mxloom_generator.problems import suggestion

_EMPTY_BASES = {"abc.ABC", "typing.Generic", "object"}


class DisagreementError(Exception):
    """The source does not have what the spec names."""


class Sources:
    """Reads each module when it is first needed, which is far quicker than `griffe.load`."""

    def __init__(self, package: str, folder: Path) -> None:
        self._package, self._folder = package, folder
        self._collection, self._extensions = griffe.ModulesCollection(), griffe.Extensions()
        self._module = cache(self._read)
        self.lineage = cache(self._lineage)

    def find(self, path: str) -> griffe.Object | None:
        """The definition at a path within the package, or None if it cannot be known."""
        module_path, _, name = path.rpartition(".")
        module = self._module(module_path)
        if name not in module.members and name not in assigned_names(module):
            hint = suggestion(name, (each for each in module.members if not each.startswith("_")))
            raise DisagreementError(f"{module.filepath} does not define '{name}'{hint}")
        return self._resolve(f"{module.path}.{name}")

    def _resolve(self, path: str, seen: tuple[str, ...] = ()) -> griffe.Object | None:
        """Follows imports within the package."""
        package, _, inside = path.partition(".")
        module, _, name = inside.rpartition(".")
        if package != self._package or not self._file(module).is_file():
            return None
        found = self._module(module).members.get(name)
        if not isinstance(found, griffe.Alias):
            return found
        if path in seen:
            place = f"{self._file(module)}:{found.alias_lineno}"
            raise DisagreementError(f"'{name}' at {place} is imported in a circle")
        return self._resolve(found.target_path, (*seen, path))

    def _file(self, module: str) -> Path:
        base = self._folder.joinpath(*module.split("."))
        return base / "__init__.py" if base.is_dir() else base.with_suffix(".py")

    def _read(self, module: str) -> griffe.Module:
        file = self._file(module)
        outer, _, name = module.rpartition(".")
        # Relative imports need the names of the enclosing packages, but not their source.
        parent = None
        for package in filter(None, [self._package, *outer.split(".")]) if module else ():
            parent = griffe.Module(package, filepath=self._folder / "__init__.py", parent=parent)
        try:
            return griffe.visit(
                name or self._package,
                file,
                decode_source(file.read_bytes()),
                parent=parent,
                extensions=self._extensions,
                modules_collection=self._collection,
            )
        except OSError:
            hint = suggestion(file.stem, (each.stem for each in file.parent.glob("[!_]*.py")))
            raise DisagreementError(f"there is no {file}{hint}") from None
        except (SyntaxError, ValueError) as error:
            place = f"{file}:{getattr(error, 'lineno', 1)}"
            raise DisagreementError(f"{place} is not valid Python; mend that first") from None

    def _lineage(
        self, cls: griffe.Object | None, heirs: tuple[griffe.Class, ...] = ()
    ) -> list[griffe.Class] | None:
        """A class and its ancestors, nearest first, or None if their members cannot be known."""
        if not isinstance(cls, griffe.Class) or cls in heirs or "__getattr__" in cls.members:
            return None
        lineage = [cls]
        for base in cls.bases:
            path = base if isinstance(base, str) else base.canonical_path
            if path not in _EMPTY_BASES:
                if (ancestors := self.lineage(self._resolve(path), (*heirs, cls))) is None:
                    return None
                lineage = [each for each in lineage if each not in ancestors] + ancestors
        return lineage


@lru_cache
def assigned_names(scope: griffe.Object) -> set[str]:
    """Includes what griffe skips: assignments to tuples, and those in any method but `__init__`."""
    node: ast.Module | ast.ClassDef = ast.parse(Path(str(scope.filepath)).read_bytes())
    if scope.is_class:
        classes = (each for each in ast.walk(node) if isinstance(each, ast.ClassDef))
        node = next(each for each in classes if each.end_lineno == scope.endlineno)
    names = set()
    for statement in node.body:
        is_definition = isinstance(statement, ast.FunctionDef | ast.ClassDef)
        for each in ast.walk(statement):
            match each:
                case ast.Name(name, ast.Store()) if not is_definition:
                    names.add(name)
                case ast.Attribute(_, name, ast.Store()) if scope.is_class:
                    names.add(name)
    return names
