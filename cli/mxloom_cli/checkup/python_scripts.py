"""Checks the names and arguments that Python scripts use against those that mxloom has."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from mxloom_cli.checkup import python_api, python_values
from mxloom_cli.checkup.findings import Finding, Place, Severity
from mxloom_cli.checkup.python_api import Member
from mxloom_cli.checkup.python_scopes import Imported, Scope, Script, end_of, start_of
from mxloom_cli.checkup.python_values import UNKNOWN, Object, Resolver, Value, Values


@dataclass(frozen=True)
class _Problem:
    node: ast.AST
    message: str
    is_certain: bool = True


def check(scripts: Sequence[Script]) -> Iterator[Finding]:
    checker = _Checker(scripts)
    for script in scripts:
        yield from script.source.syntax_errors
        try:
            for node, context in script.uses:
                for problem in checker.problems(node, context.scope):
                    yield _finding(script, problem, context.is_guarded)
        except RecursionError:
            yield Finding(Place(script.source.file), "unchecked", "it is nested too deeply")


def _finding(script: Script, problem: _Problem, is_guarded: bool) -> Finding:
    line, _ = (end_of if isinstance(problem.node, ast.Attribute) else start_of)(problem.node)
    severity: Severity = "error" if problem.is_certain and not is_guarded else "warning"
    note = " (the script may avoid or catch that)" if is_guarded else ""
    return Finding(script.source.place(line), severity, problem.message + note)


def _missing(owner: Member, name: str) -> str:
    reason = python_api.reason_for(owner, name)
    return f"{owner.path}.{name} is missing" + (f": {reason}" if reason else "")


def _in_order(values: Values) -> list[Member]:
    return sorted((each for each in values if isinstance(each, Member)), key=lambda m: m.path)


class _Checker:
    def __init__(self, scripts: Sequence[Script]) -> None:
        self._values = Resolver(scripts)
        self._own_attributes = {name for script in scripts for name in script.attributes}
        self._added = {
            (owner.path, node.attr)
            for script in scripts
            for node, scope in script.assigned_attributes
            if isinstance(node.value, ast.Name | ast.Attribute)
            for owner in _in_order(self._safely(node.value, scope))
        }

    def _safely(self, node: ast.expr, scope: Scope) -> Values:
        try:
            return self._values.of(node, scope)
        except RecursionError:
            return UNKNOWN

    def problems(self, node: ast.AST, scope: Scope) -> Iterator[_Problem]:
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from self._module(alias, alias.name)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield from self._module(node, node.module)
            module = frozenset([self._values.module(Imported(node.module), scope.script)])
            for alias in node.names:
                if alias.name != "*":
                    yield from self._member(alias, module, alias.name)
        elif attribute := python_values.constant_attribute(node):
            owners, name = self._values.of(attribute[0], scope), attribute[1]
            yield from self._member(node, owners, name)
            yield from self._member_of_object(node, owners, name, scope.script)
        elif path := python_values.constant_import(node):
            yield from self._module(node, path)
        elif isinstance(node, ast.Call):
            yield from self._arguments(node, scope)
        elif isinstance(node, ast.Name) and scope.script.star_imports:
            yield from self._starred(node, scope)

    def _module(self, node: ast.AST, path: str) -> Iterator[_Problem]:
        package, *parts = path.split(".")
        module = python_api.root(package)
        for part in parts if package in python_api.PACKAGES else ():
            if not (inner := python_api.submodule(module, part)):
                yield _Problem(node, _missing(module, part))
                return
            module = inner

    def _member(self, node: ast.AST, owners: Values, name: str) -> Iterator[_Problem]:
        namespaces = [owner for owner in _in_order(owners) if owner.is_namespace]
        if not namespaces or any((owner.path, name) in self._added for owner in namespaces):
            return
        owner = namespaces[0]
        if not any(python_api.child(each, name) for each in namespaces):
            yield _Problem(node, _missing(owner, name), len(namespaces) == len(owners))
        elif reason := python_api.reason_for(owner, name):
            yield _Problem(node, f"{owner.path}.{name}: {reason}", is_certain=False)

    def _member_of_object(
        self, node: ast.AST, owners: Values, name: str, script: Script
    ) -> Iterator[_Problem]:
        classes = sorted((o.cls for o in owners if isinstance(o, Object)), key=lambda c: c.path)
        if len(classes) == len(owners):
            is_subclassed = any(isinstance(o, Object) and o.is_subclassed for o in owners)
            is_own = name in self._own_attributes
            if is_own and (is_subclassed or not python_api.reason_for(classes[0], name)):
                return
            if not any(python_api.objects_may_have(cls, name) for cls in classes):
                yield _Problem(node, _missing(classes[0], name), not (is_subclassed or is_own))
        elif owners == UNKNOWN and python_values.uses_mxnet(script):
            lacking = python_api.classes_that_lack(name)
            if lacking and name not in self._own_attributes:
                message = f"{name} is missing, if this is MXNet's {' or '.join(lacking)}"
                yield _Problem(node, message, is_certain=False)

    def _arguments(self, call: ast.Call, scope: Scope) -> Iterator[_Problem]:
        functions = self._values.of(call.func, scope)
        positional = sum(not isinstance(each, ast.Starred) for each in call.args)
        if isinstance(call.func, ast.Attribute):
            owners = self._values.of(call.func.value, scope)
            positional += all(_passes_itself(owner, call.func.attr) for owner in owners)
        keywords = [each.arg for each in call.keywords if each.arg]
        known = _in_order(functions)
        refusals = [python_api.refused_arguments(each, positional, keywords) for each in known]
        if known and all(refusals):
            message = f"{known[0].path} does not take this call: {refusals[0]}"
            yield _Problem(call, message, len(known) == len(functions))

    def _starred(self, node: ast.Name, scope: Scope) -> Iterator[_Problem]:
        """A name that only `from ... import *` could give."""
        name, script = node.id, scope.script
        if name.startswith("__") or hasattr(builtins, name) or scope.lookup(name, start_of(node)):
            return
        modules, has_others = self._star_sources(script, name)
        if not modules or any(python_api.exports(module, name) for module in modules):
            return
        if explained := [module for module in modules if python_api.reason_for(module, name)]:
            yield _Problem(node, _missing(explained[0], name))
        elif not has_others:
            paths = " or ".join(sorted({module.path for module in modules}))
            yield _Problem(node, f"{name} is not defined, and `import *` of {paths} lacks it")

    def _star_sources(self, script: Script, name: str) -> tuple[list[Member], bool]:
        """mxloom's modules that reach a script by `import *`, and if others may give the name."""
        modules: list[Member] = []
        pending, seen, has_others = [script], {script}, bool(script.source.syntax_errors)
        while pending:
            importer = pending.pop()
            for imported in importer.star_imports:
                module = self._values.module(imported, importer)
                if isinstance(module, Member):
                    modules.append(module)
                elif not isinstance(module, Script) or module.source.syntax_errors:
                    has_others = True
                elif name in module.globals.bindings:
                    return [], True
                elif module not in seen:
                    seen.add(module)
                    pending.append(module)
        return modules, has_others


def _passes_itself(owner: Value, method: str) -> bool:
    return isinstance(owner, Object) and python_api.is_method(owner.cls, method)
