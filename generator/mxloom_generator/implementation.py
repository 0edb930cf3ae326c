"""Checks that the Python implementation has what the spec names, by reading its source.

Nothing is imported, since the implementation needs files that are yet to be generated. What the
source alone does not show, such as the work of an unknown decorator, is not checked.
"""

from __future__ import annotations

import keyword
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

import griffe
from griffe import ParameterKind

from mxloom_generator import wrapped
from mxloom_generator.model import Function, Library, ObjectClass, Role
from mxloom_generator.problems import Problem, suggestion
from mxloom_generator.sources import DisagreementError, Sources, assigned_names

_KNOWN_DECORATORS = {"abstractmethod", "cache", "classmethod", "staticmethod"}
_VARIADIC = (ParameterKind.var_positional, ParameterKind.var_keyword)


def find_implementation(spec_dir: Path, package: str) -> Path | None:
    """The folder `runtime/<package>` beside the spec's, or else the installed package's."""
    beside = spec_dir.resolve().parent / "runtime" / package
    if (beside / "__init__.py").is_file():
        return beside
    # Finding a top-level package does not import it.
    found = find_spec(package)
    return Path(found.origin).parent if found and found.origin else None


def disagreements(library: Library) -> Iterator[Problem]:
    yield from wrapped.disagreements(library)
    functions = [each for each in library.functions if not library.is_direct(each)]
    classes = [
        library.with_interface_members(each)
        for each in library.objects.values()
        if each.runtime and not library.is_wrapped(each.runtime)
    ]
    if not library.implementation and library.wraps:
        for each in (*functions, *classes):
            if not each.runtime.startswith("abi."):  # type: ignore[attr-defined]
                cause = f"its `runtime` must begin with {' or '.join(library.wraps)}"
                yield Problem(each.location, f"{cause}; write the whole path, or add to `wraps`")
        return
    if not library.implementation:
        cause = f"the package '{library.runtime}' is missing"
        advice = (
            f"write runtime/{library.runtime}/__init__.py beside the spec's folder, or add `wraps`"
        )
        yield Problem(library.location, f"{cause}; {advice}")
        return
    sources = Sources(library.runtime, library.implementation)
    for function in functions:
        if not function.runtime.startswith("abi."):
            try:
                found = sources.find(function.runtime)
                is_called = not (function.operator or function.constant)
                if is_called and isinstance(found, griffe.Function):
                    _compare(function, found, skipped=0)
            except DisagreementError as error:
                yield Problem(function.location, str(error))
    for cls in classes:
        yield from _class_problems(sources, library, cls)
        for helper in cls.helpers:
            try:
                sources.find(helper)
            except DisagreementError as error:
                yield Problem(cls.location, str(error))


def _place(found: griffe.Object) -> str:
    return f"{found.filepath}:{found.lineno}"


def _decorators(function: griffe.Function) -> set[str]:
    return {each.callable_path.rpartition(".")[2] for each in function.decorators}


def _members(lineage: list[griffe.Class]) -> dict[str, griffe.Object | griffe.Alias]:
    return {name: member for cls in reversed(lineage) for name, member in cls.members.items()}


def _has(lineage: list[griffe.Class], name: str) -> bool:
    return any(name in cls.members for cls in lineage) or any(
        name in assigned_names(cls) for cls in lineage
    )


def _class_problems(sources: Sources, library: Library, cls: ObjectClass) -> Iterator[Problem]:
    try:
        lineage = sources.lineage(sources.find(cls.runtime))
    except DisagreementError as error:
        yield Problem(cls.location, str(error))
        return
    if lineage is None:
        return
    # A class that cannot be constructed may leave a member to each of its subclasses.
    leaves = [name for name in library.family(cls.name)[1:] if len(library.family(name)) == 1]
    for function in (each for each in cls.functions() if not each.operator):
        try:
            if cls.constructor or not leaves or _has(lineage, function.runtime):
                _check_member(function, lineage)
                continue
            for leaf in leaves:
                if of_leaf := sources.lineage(sources.find(library.objects[leaf].runtime)):
                    _check_member(function, of_leaf)
        except DisagreementError as error:
            yield Problem(function.location, str(error))


def _check_member(function: Function, lineage: list[griffe.Class]) -> None:
    members, name = _members(lineage), function.runtime
    constructs = function.role is Role.CONSTRUCTOR
    if constructs:
        maker = next((cls for cls in lineage if cls.decorators or "__init__" in cls.members), None)
        name = "__new__" if "__new__" in members and not maker else "__init__"
        # A decorator such as `dataclass` may write the constructor.
        if (maker and name not in maker.members) or not (name in members or function.params):
            return
    if not _has(lineage, name):
        hint = "; add it" if constructs else suggestion(name, members)
        raise DisagreementError(f"the class at {_place(lineage[0])} has no '{name}'{hint}")
    found = members.get(name)
    if isinstance(found, griffe.Function):
        _check_method(function, found)
    elif isinstance(found, griffe.Attribute) and "property" in found.labels:
        _check_property(function, found)


def _check_property(function: Function, found: griffe.Attribute) -> None:
    if function.role is Role.SETTER:
        if not found.labels & {"writable", "cached", "instance-attribute"}:
            raise DisagreementError(f"the property at {_place(found)} cannot be set; add a setter")
    elif function.role is not Role.GETTER:
        cause = f"'{found.name}' at {_place(found)} is a property"
        raise DisagreementError(f"{cause}; make it a method")


def _check_method(function: Function, found: griffe.Function) -> None:
    decorators, subject = _decorators(found), f"'{found.name}' at {_place(found)}"
    if function.role is Role.GETTER:
        if decorators <= _KNOWN_DECORATORS:
            raise DisagreementError(f"{subject} is a method; mark it @property")
    elif function.role is Role.STATIC and not decorators:
        raise DisagreementError(f"{subject} is not static; mark it @staticmethod")
    elif function.role is not Role.SETTER:
        _compare(function, found, skipped="staticmethod" not in decorators)


def _compare(function: Function, found: griffe.Function, skipped: int) -> None:
    """An implementation is called with every parameter, by name."""
    if _decorators(found) - _KNOWN_DECORATORS:
        return
    params = [each for each in list(found.parameters)[skipped:] if each.kind not in _VARIADIC]
    takes_any = any(each.kind is ParameterKind.var_keyword for each in found.parameters)
    named = [each.name for each in params if each.kind is not ParameterKind.positional_only]
    given = [param.name + "_" * keyword.iskeyword(param.name) for param in function.params]
    subject = f"'{found.name}' at {_place(found)}"
    if not takes_any and (unknown := [name for name in given if name not in named]):
        spare = [name for name in named if name not in given]
        advice = f"it has {', '.join(spare)} instead" if spare else "add it there"
        raise DisagreementError(f"{subject} has no parameter '{unknown[0]}'; {advice}")
    if missing := [each.name for each in params if each.required and each.name not in given]:
        advice = "add it to `params`, or give it a default there"
        raise DisagreementError(f"{subject} needs '{missing[0]}', which the spec lacks; {advice}")
