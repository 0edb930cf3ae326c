"""Where each name of a script is bound, and where names are used. Nothing here knows MXNet."""

from __future__ import annotations

import ast
from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice

from mxloom_cli.checkup.python_sources import Source

Position = tuple[int, int]
_END: Position = (1 << 62, 0)
_MOST_ALTERNATIVES = 8
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_USES = (ast.Name, ast.Attribute, ast.Call, ast.Import, ast.ImportFrom)
_CAUGHT = {"ImportError", "ModuleNotFoundError", "AttributeError", "TypeError", "Exception"}


@dataclass(frozen=True)
class Imported:
    module: str
    level: int = 0
    """The number of leading dots."""
    name: str | None = None


@dataclass(frozen=True)
class Parameter:
    name: str
    position: int
    function: str
    owner: ast.ClassDef | None
    """The class, if the function is a method of its objects."""


Origin = ast.expr | ast.ClassDef | Imported | Parameter | None


@dataclass(frozen=True, eq=False)
class Binding:
    origin: Origin
    """None if the value cannot be known."""
    context: Context
    position: Position


@dataclass(eq=False)
class Scope:
    script: Script
    parent: Scope | None = None
    owner: ast.ClassDef | None = None
    bindings: dict[str, list[Binding]] = field(default_factory=lambda: defaultdict(list))

    def reaching(self, name: str, position: Position = _END) -> list[Binding]:
        """The last binding before a position, and earlier ones if that is in another branch."""
        bindings, found = self.bindings.get(name, []), []
        end = bisect_right(bindings, position, key=lambda binding: binding.position)
        for binding in islice((bindings[i] for i in reversed(range(end))), _MOST_ALTERNATIVES):
            found.append(binding)
            if binding.context.branch[0] <= position <= binding.context.branch[1]:
                break
        return found

    def lookup(self, name: str, position: Position) -> list[Binding]:
        if found := self.reaching(name, position):
            return found
        if self.owner is None and name in self.bindings:
            return [Binding(None, Context(self), position)]  # Bound later, as in a loop.
        outer = self.parent
        while outer and (outer.owner or name not in outer.bindings):
            outer = outer.parent
        return outer.reaching(name) if outer else []


@dataclass(frozen=True)
class Context:
    scope: Scope
    branch: tuple[Position, Position] = ((0, 0), _END)
    """The extent of the innermost block that may be skipped."""
    is_guarded: bool = False
    """Whether the script tests for a missing name here, or catches the error."""


class Script:
    def __init__(self, source: Source) -> None:
        self.source, self.globals = source, Scope(self)
        self.uses: list[tuple[ast.AST, Context]] = []
        self.star_imports: list[Imported] = []
        self.imported_packages: set[str] = set()
        self.attributes: set[str] = set()
        """Every name that the script gives to an attribute or a member of a class."""
        self.assigned_attributes: list[tuple[ast.Attribute, Scope]] = []
        self.classes: dict[ast.ClassDef, Context] = {}
        self._targets: set[ast.AST] = set()
        pending: list[tuple[ast.AST, Context]] = [(source.tree, Context(self.globals))]
        while pending:
            node, context = pending.pop()
            self._record(node, context)
            pending += reversed(list(self._children(node, context)))

    def _bind(self, name: str, origin: Origin, context: Context, position: Position) -> None:
        binding = Binding(origin, context, position)
        insort(context.scope.bindings[name], binding, key=lambda each: each.position)
        if context.scope.owner:
            self.attributes.add(name)

    def _assign(self, target: ast.AST, value: ast.expr, context: Context, at: Position) -> None:
        if isinstance(target, ast.Name):
            self._targets.add(target)
            self._bind(target.id, value, context, at)
        elif isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            for each, part in zip(target.elts, value.elts, strict=False):
                if len(target.elts) == len(value.elts):
                    self._assign(each, part, context, at)

    def _record(self, node: ast.AST, context: Context) -> None:
        if isinstance(node, _USES) and not isinstance(getattr(node, "ctx", None), ast.Store):
            self.uses.append((node, context))
        match node:
            case ast.Import():
                for alias in node.names:
                    package = alias.name.partition(".")[0]
                    origin = Imported(alias.name if alias.asname else package)
                    self._bind(alias.asname or package, origin, context, end_of(node))
                    self.imported_packages.add(package)
            case ast.ImportFrom():
                self.imported_packages.add((node.module or "").partition(".")[0])
                for alias in node.names:
                    origin = Imported(node.module or "", node.level, alias.name)
                    if alias.name == "*":
                        self.star_imports.append(replace(origin, name=None))
                    else:
                        self._bind(alias.asname or alias.name, origin, context, end_of(node))
            case ast.Assign():
                for target in node.targets:
                    self._assign(target, node.value, context, end_of(node))
            case ast.AnnAssign(value=ast.expr() as value) | ast.NamedExpr(value=value):
                self._assign(node.target, value, context, end_of(node))
            case ast.For(target=ast.Name(), iter=ast.Tuple() | ast.List() as values):
                skippable = replace(context, branch=(_END, _END))
                for position, value in enumerate(values.elts):
                    where = skippable if position else context
                    self._assign(node.target, value, where, end_of(values))
            case ast.Name(ctx=ast.Store()) if node not in self._targets:
                self._bind(node.id, None, context, start_of(node))
            case ast.Attribute(ctx=ast.Store()):
                self.attributes.add(node.attr)
                self.assigned_attributes.append((node, context.scope))
            case ast.Call(func=ast.Name("setattr"), args=[_, ast.Constant(str() as name), _]):
                self.attributes.add(name)
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                self._bind(node.name, None, context, end_of(node))
            case ast.ClassDef():
                self.classes[node] = context
                self._bind(node.name, node, context, end_of(node))
            case ast.ExceptHandler(name=str() as name) | ast.MatchAs(name=str() as name):
                self._bind(name, None, context, start_of(node))
            case ast.Global():
                for name in node.names:
                    anywhere = Context(self.globals, (_END, _END))
                    self._bind(name, None, anywhere, (0, 0))

    def _children(self, node: ast.AST, context: Context) -> Iterator[tuple[ast.AST, Context]]:
        if isinstance(node, _COMPREHENSIONS):
            inner = Context(Scope(self, context.scope), is_guarded=context.is_guarded)
            yield from ((child, inner) for child in ast.iter_child_nodes(node))
            return
        for name, value in ast.iter_fields(node):
            children = value if isinstance(value, list) else [value]
            if children := [each for each in children if isinstance(each, ast.AST)]:
                inner = self._context_of(node, name, children, context)
                yield from ((child, inner) for child in children)

    def _context_of(
        self, node: ast.AST, part: str, children: list[ast.AST], context: Context
    ) -> Context:
        if part in ("test", "handlers") and _guards(node):
            return replace(context, is_guarded=True)
        if part not in ("body", "orelse") or isinstance(node, ast.Module):
            return context
        if isinstance(node, ast.ClassDef):
            return Context(Scope(self, context.scope, node), is_guarded=context.is_guarded)
        if isinstance(node, _FUNCTIONS):
            return self._enter_function(node, context.scope)
        context = replace(context, is_guarded=context.is_guarded or _guards(node))
        if isinstance(node, ast.With):
            return context
        return replace(context, branch=(start_of(children[0]), end_of(children[-1])))

    def _enter_function(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, outer: Scope
    ) -> Context:
        context, arguments = Context(Scope(self, outer)), node.args
        decorators = {getattr(each, "id", "") for each in getattr(node, "decorator_list", ())}
        owner = None if decorators & {"staticmethod", "classmethod"} else outer.owner
        for position, each in enumerate([*arguments.posonlyargs, *arguments.args]):
            parameter = Parameter(each.arg, position, getattr(node, "name", ""), owner)
            self._bind(each.arg, parameter, context, (0, 0))
        for each in filter(None, [*arguments.kwonlyargs, arguments.vararg, arguments.kwarg]):
            self._bind(each.arg, None, context, (0, 0))
        return context


def _guards(node: ast.AST) -> bool:
    if isinstance(node, ast.Try):
        caught = [handler.type for handler in node.handlers]
        return any(each is None or bool(_words(each) & _CAUGHT) for each in caught)
    if isinstance(node, ast.If | ast.IfExp):
        return bool(_words(node.test) & {"hasattr", "__version__"})
    if isinstance(node, ast.With):
        return any(_words(item) & {"raises", "assertRaises", "suppress"} for item in node.items)
    return False


def _words(node: ast.AST) -> set[str]:
    return {getattr(each, "id", None) or getattr(each, "attr", "") for each in ast.walk(node)}


def start_of(node: ast.AST) -> Position:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


def end_of(node: ast.AST) -> Position:
    return getattr(node, "end_lineno", 0), getattr(node, "end_col_offset", 0)
