"""Follows a script's expressions to the parts of mxloom that they stand for."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from mxloom_cli.checkup import python_api
from mxloom_cli.checkup.python_api import Member
from mxloom_cli.checkup.python_scopes import Binding, Imported, Parameter, Scope, Script, start_of


@dataclass(frozen=True)
class Object:
    """An instance of one of mxloom's classes, or of the user's subclass of it."""

    cls: Member
    is_subclassed: bool = False


@dataclass(frozen=True)
class Subclass:
    base: Member


@dataclass(frozen=True)
class Foreign:
    """Something from a package that is neither MXNet nor in the folder."""


Value = Member | Object | Subclass | Script | Foreign | None
"""None is a value that is not known."""
Values = frozenset[Value]
UNKNOWN: Values = frozenset([None])


def _union(groups: Iterable[Values]) -> Values:
    return frozenset().union(*groups) or UNKNOWN


def constant_attribute(node: ast.AST) -> tuple[ast.expr, str] | None:
    """The owner and the name in `owner.name` and in `getattr(owner, "name")`."""
    match node:
        case ast.Attribute():
            return node.value, node.attr
        case ast.Call(func=ast.Name("getattr"), args=[owner, ast.Constant(str() as name)]):
            return owner, name
    return None


def constant_import(node: ast.AST) -> str | None:
    match node:
        case ast.Call(
            func=ast.Name("import_module") | ast.Attribute(attr="import_module"),
            args=[ast.Constant(str() as module)],
        ):
            return module
    return None


class Resolver:
    def __init__(self, scripts: Sequence[Script]) -> None:
        self._by_path: dict[Path, Script] = {}
        self._by_name: dict[str, list[Path]] = defaultdict(list)
        for script in scripts:
            file = script.source.file.absolute()
            if file.suffix == ".py":
                path = file.parent if file.stem == "__init__" else file.with_suffix("")
                self._by_path[path] = script
                self._by_name[path.name].append(path)
        self._known: dict[object, Values] = {}

    def of(self, node: ast.expr, scope: Scope) -> Values:
        """Every value that the expression may have."""
        if node not in self._known:
            self._known[node] = UNKNOWN  # Ends a cycle.
            self._known[node] = self._evaluate(node, scope)
        return self._known[node]

    def _evaluate(self, node: ast.expr, scope: Scope) -> Values:
        if isinstance(node, ast.Name):
            bindings = scope.lookup(node.id, start_of(node))
            return self._of_bindings(bindings) if bindings else self.starred(scope.script, node.id)
        if attribute := constant_attribute(node):
            owners = self.of(attribute[0], scope)
            return _union(self.attribute(owner, attribute[1]) for owner in owners)
        if module := constant_import(node):
            return frozenset([self.module(Imported(module), scope.script)])
        if isinstance(node, ast.IfExp):
            return self.of(node.body, scope) | self.of(node.orelse, scope)
        if isinstance(node, ast.Call):
            return frozenset(map(_result, self.of(node.func, scope)))
        return UNKNOWN

    def attribute(self, owner: Value, name: str) -> Values:
        if isinstance(owner, Member) and owner.is_namespace:
            return frozenset([python_api.child(owner, name)])
        if isinstance(owner, Object) and not owner.is_subclassed:
            method = getattr(owner.cls.value, name, None)
            path = f"{owner.cls.path}.{name}"
            return frozenset([Member(path, method)]) if callable(method) else UNKNOWN
        if isinstance(owner, Script):
            if (key := (owner, name)) not in self._known:
                inner = self._by_path.get(owner.source.file.absolute().parent / name)
                self._known[key] = frozenset([inner])
                if bindings := owner.globals.reaching(name):
                    self._known[key] = self._of_bindings(bindings)
                elif not inner:
                    self._known[key] = self.starred(owner, name)
            return self._known[key]
        return frozenset([owner]) if isinstance(owner, Foreign) else UNKNOWN

    def starred(self, script: Script, name: str) -> Values:
        for imported in reversed(script.star_imports):
            module = self.module(imported, script)
            if isinstance(module, Member) and not python_api.exports(module, name):
                continue
            found = self.attribute(module, name)
            if isinstance(module, Member | Script) and found != UNKNOWN:
                return found
        return UNKNOWN

    def module(self, imported: Imported, importer: Script) -> Value:
        parts = list(filter(None, imported.module.split(".")))
        if not imported.level and parts and parts[0] in python_api.PACKAGES:
            module: Member | None = python_api.root(parts[0])
            for part in parts[1:]:
                module = module and python_api.submodule(module, part)
            return module
        folders = list(importer.source.file.absolute().parents)
        for folder in folders[imported.level - 1 : imported.level] if imported.level else folders:
            if (script := self._by_path.get(folder.joinpath(*parts))) and (
                imported.level or script is not importer
            ):
                return script
        # Scripts often extend sys.path to reach a sibling folder.
        if not imported.level and len(parts) == 1 and len(self._by_name.get(parts[0], ())) == 1:
            return self._by_path[self._by_name[parts[0]][0]]
        return Foreign()

    def _of_bindings(self, bindings: Iterable[Binding]) -> Values:
        # `mx = None` after a failed import is no value that the script goes on to use.
        real = (each for each in bindings if getattr(each.origin, "value", each) is not None)
        return _union(map(self._of_binding, real))

    def _of_binding(self, binding: Binding) -> Values:
        origin, scope = binding.origin, binding.context.scope
        if isinstance(origin, ast.expr):
            return self.of(origin, scope)
        if isinstance(origin, ast.ClassDef):
            return self._of_class(origin, scope.script)
        if isinstance(origin, Imported):
            module = self.module(origin, scope.script)
            return self.attribute(module, origin.name) if origin.name else frozenset([module])
        if isinstance(origin, Parameter):
            return self._of_parameter(origin, scope.script)
        return UNKNOWN

    def _of_parameter(self, parameter: Parameter, script: Script) -> Values:
        is_frontend = (parameter.function, parameter.position) == ("hybrid_forward", 1)
        if is_frontend or (parameter.name == "F" and uses_mxnet(script)):
            return frozenset(python_api.child(python_api.root("mxnet"), n) for n in ("nd", "sym"))
        if parameter.owner and not parameter.position and parameter.name == "self":
            return frozenset(map(_result, self._of_class(parameter.owner, script)))
        return UNKNOWN

    def _of_class(self, node: ast.ClassDef, script: Script) -> Values:
        if len(node.bases) != 1 or any(getattr(s, "name", "") == "__getattr__" for s in node.body):
            return UNKNOWN
        return frozenset(map(_subclass_of, self.of(node.bases[0], script.classes[node].scope)))


def uses_mxnet(script: Script) -> bool:
    return not script.imported_packages.isdisjoint(python_api.PACKAGES)


def _subclass_of(base: Value) -> Value:
    if isinstance(base, Member) and isinstance(base.value, type) and base.is_namespace:
        return Subclass(base)
    return base if isinstance(base, Subclass) else None


def _result(function: Value) -> Value:
    if isinstance(function, Subclass):
        return Object(function.base, is_subclassed=True)
    if isinstance(function, Member) and (cls := python_api.result_class(function)):
        return Object(cls)
    return function if isinstance(function, Foreign) else None
