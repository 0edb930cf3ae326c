"""Checks that the Python implementation has what the spec names, by reading its source.

Nothing is imported, since the implementation needs files that are yet to be generated. What the
source alone does not show, such as the work of an unknown decorator, is taken on trust.
"""

from __future__ import annotations

import ast
import keyword
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path

from mxloom_generator.model import Function, Library, ObjectClass, Role
from mxloom_generator.problems import Problem, suggestion

_KNOWN_DECORATORS = {"abstractmethod", "cache", "classmethod", "staticmethod"}
_PROPERTIES = {"property", "cached_property", "setter"}
_EMPTY_BASES = {"ABC", "Generic", "object"}


def find_implementation(spec_dir: Path, package: str) -> Path | None:
    """The folder `runtime/<package>` beside the spec's, or else the installed package's."""
    beside = spec_dir.resolve().parent / "runtime" / package
    if (beside / "__init__.py").is_file():
        return beside
    # Finding a top-level package does not import it.
    found = find_spec(package)
    return Path(found.origin).parent if found and found.origin else None


def disagreements(library: Library) -> Iterator[Problem]:
    if not library.implementation:
        cause = f"the package '{library.runtime}' is missing"
        advice = f"write runtime/{library.runtime}/__init__.py beside the spec's folder"
        yield Problem(library.location, f"{cause}; {advice}")
        return
    sources = _Sources(library.runtime, library.implementation)
    for function in library.functions:
        if not function.runtime.startswith("abi."):
            try:
                found = sources.find(function.runtime)
                if not function.operator and isinstance(found.node, ast.FunctionDef):
                    _compare(function, found.node, found.place, skipped=0)
            except _DisagreementError as error:
                yield Problem(function.location, str(error))
    for cls in library.objects.values():
        yield from _class_problems(sources, library, cls)


class _DisagreementError(Exception):
    pass


@dataclass(frozen=True)
class _Found:
    module: str
    file: Path
    node: ast.AST

    @property
    def place(self) -> str:
        return f"{self.file}:{getattr(self.node, 'lineno', 1)}"


class _Sources:
    def __init__(self, package: str, folder: Path) -> None:
        self._package, self._folder = package, folder
        self._bound = cache(self._read)
        self.members = cache(self._members)

    def find(self, path: str) -> _Found:
        module, _, name = path.rpartition(".")
        names = self._names(module)
        if name not in names:
            hint = suggestion(name, (each for each in names if not each.startswith("_")))
            raise _DisagreementError(f"{self._file(module)} does not define '{name}'{hint}")
        return self._followed(names[name], name)

    def _followed(self, found: _Found, name: str, seen: tuple[_Found, ...] = ()) -> _Found:
        """The definition behind an import from within the package."""
        if not isinstance(node := found.node, ast.ImportFrom):
            return found
        if found in seen:
            raise _DisagreementError(f"'{name}' at {found.place} is imported in a circle")
        parts = (node.module or "").split(".")
        if node.level:
            depth = node.level - (found.file.name == "__init__.py")
            own = found.module.split(".")
            parts = [self._package, *own[: len(own) - depth], *parts]
        original = next(alias.name for alias in node.names if (alias.asname or alias.name) == name)
        module = ".".join(filter(None, parts[1:]))
        if parts[0] != self._package or module == found.module or not self._file(module).is_file():
            return found
        definition = self._names(module).get(original)
        return self._followed(definition, original, (*seen, found)) if definition else found

    def _file(self, module: str) -> Path:
        base = self._folder.joinpath(*module.split("."))
        return base / "__init__.py" if base.is_dir() else base.with_suffix(".py")

    def _names(self, module: str) -> dict[str, _Found]:
        return dict(self._bound(module))

    def _read(self, module: str) -> list[tuple[str, _Found]]:
        file = self._file(module)
        try:
            tree = ast.parse(file.read_bytes())
        except OSError:
            hint = suggestion(file.stem, (each.stem for each in file.parent.glob("[!_]*.py")))
            raise _DisagreementError(f"there is no {file}{hint}") from None
        except (SyntaxError, ValueError) as error:
            place = f"{file}:{getattr(error, 'lineno', 1)}"
            raise _DisagreementError(f"{place} is not valid Python; mend that first") from None
        return [(name, _Found(module, file, node)) for name, node in _bindings(tree.body)]

    def _members(self, found: _Found) -> dict[str, list[_Found]] | None:
        """A class's attributes with each one's definitions, or None if that cannot be known."""
        if not isinstance(cls := found.node, ast.ClassDef):
            return None
        members: dict[str, list[_Found]] = {}
        # A class may take the name of its base.
        earlier = dict(takewhile(lambda each: each[1] != found, self._bound(found.module)))
        for base in reversed(cls.bases):
            name = ast.unparse(base.value if isinstance(base, ast.Subscript) else base)
            if name not in _EMPTY_BASES:
                parent = earlier.get(name)
                if not parent or (inherited := self.members(self._followed(parent, name))) is None:
                    return None
                members |= inherited
        own: dict[str, list[_Found]] = {}
        for name, node in _bindings(cls.body):
            own.setdefault(name, []).append(_Found(found.module, found.file, node))
        if cls.decorator_list:
            own.setdefault("__init__", [found])
        for name in _assigned_attributes(cls.body):
            members.setdefault(name, [found])
        return None if "__getattr__" in own else members | own


def _statements(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Those of one scope."""
    for node in body:
        yield node
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            for block in ("body", "orelse", "finalbody", "handlers", "cases"):
                yield from _statements(getattr(node, block, []))


def _targets(node: ast.stmt) -> Iterator[ast.AST]:
    if isinstance(node, ast.Assign | ast.AnnAssign):
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            yield from ast.walk(target)


def _bindings(body: list[ast.stmt]) -> Iterator[tuple[str, ast.AST]]:
    for node in _statements(body):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name, node
        elif isinstance(node, ast.Import | ast.ImportFrom):
            yield from ((alias.asname or alias.name, node) for alias in node.names)
        yield from ((each.id, node) for each in _targets(node) if isinstance(each, ast.Name))


def _assigned_attributes(body: list[ast.stmt]) -> Iterator[str]:
    for method in body:
        for node in _statements(method.body if isinstance(method, ast.FunctionDef) else []):
            yield from (each.attr for each in _targets(node) if isinstance(each, ast.Attribute))


def _decorators(node: ast.AST) -> set[str]:
    return {ast.unparse(each).rpartition(".")[2] for each in getattr(node, "decorator_list", ())}


def _class_problems(sources: _Sources, library: Library, cls: ObjectClass) -> Iterator[Problem]:
    try:
        found = sources.find(cls.runtime)
        members = sources.members(found)
    except _DisagreementError as error:
        yield Problem(cls.location, str(error))
        return
    if members is None:
        return
    # A class that cannot be constructed may leave a member to each of its subclasses.
    leaves = [name for name in library.family(cls.name)[1:] if len(library.family(name)) == 1]
    for function in (each for each in cls.functions() if not each.operator):
        try:
            if function.runtime in members or cls.constructor or not leaves:
                _check_member(function, members, found)
                continue
            for leaf in (sources.find(library.objects[name].runtime) for name in leaves):
                if (inherited := sources.members(leaf)) is not None:
                    _check_member(function, inherited, leaf)
        except _DisagreementError as error:
            yield Problem(function.location, str(error))


def _check_member(function: Function, members: dict[str, list[_Found]], cls: _Found) -> None:
    constructs = function.role is Role.CONSTRUCTOR
    initializer = "__new__" if "__new__" in members and "__init__" not in members else "__init__"
    name = initializer if constructs else function.runtime
    if name not in members:
        if constructs and not function.params:
            return
        hint = "; add it" if constructs else suggestion(name, members)
        raise _DisagreementError(f"the class at {cls.place} has no '{name}'{hint}")
    found = members[name][-1]
    if not isinstance(found.node, ast.FunctionDef):
        return
    decorators = _decorators(found.node)
    is_property = bool(decorators & _PROPERTIES)
    if function.role is Role.SETTER:
        if decorators == {"property"}:
            raise _DisagreementError(f"the property at {found.place} cannot be set; add a setter")
    elif function.role is Role.GETTER:
        if decorators <= _KNOWN_DECORATORS:
            raise _DisagreementError(f"'{name}' at {found.place} is a method; mark it @property")
    elif is_property:
        raise _DisagreementError(f"'{name}' at {found.place} is a property; make it a method")
    elif function.role is Role.STATIC and not decorators:
        raise _DisagreementError(f"'{name}' at {found.place} is not static; mark it @staticmethod")
    else:
        _compare(function, found.node, found.place, skipped="staticmethod" not in decorators)


def _compare(function: Function, node: ast.FunctionDef, place: str, skipped: int) -> None:
    """An implementation is called with every parameter, by name."""
    if _decorators(node) - _KNOWN_DECORATORS:
        return
    args = node.args
    positional = [each.arg for each in (*args.posonlyargs, *args.args)]
    required = positional[skipped : len(positional) - len(args.defaults)]
    required += [a.arg for a, d in zip(args.kwonlyargs, args.kw_defaults, strict=True) if not d]
    named = positional[max(skipped, len(args.posonlyargs)) :] + [a.arg for a in args.kwonlyargs]
    given = [param.name + "_" * keyword.iskeyword(param.name) for param in function.params]
    subject = f"'{node.name}' at {place}"
    if not args.kwarg and (unknown := [name for name in given if name not in named]):
        spare = [name for name in named if name not in given]
        advice = f"it has {', '.join(spare)} instead" if spare else "add it there"
        raise _DisagreementError(f"{subject} has no parameter '{unknown[0]}'; {advice}")
    if missing := [name for name in required if name not in given]:
        advice = "add it to `params`, or give it a default there"
        raise _DisagreementError(f"{subject} needs '{missing[0]}', which the spec lacks; {advice}")
