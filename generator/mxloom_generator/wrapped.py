"""Checks that the installed packages which a library wraps have what the spec names.

They are imported, because reading source would miss compiled modules and lazy exports.
"""

from __future__ import annotations

import contextlib
import enum
import importlib
import importlib.metadata
import inspect
import keyword
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from inspect import Parameter
from typing import Any

from packaging.utils import canonicalize_name

from mxloom_generator.model import Enum, Function, Library, ObjectClass, Param, Role
from mxloom_generator.problems import Location, Problem, suggestion
from mxloom_generator.sources import DisagreementError

_GATHERING = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
_MISSING = object()


def resolve(path: str) -> Any:
    """The object at a dotted path. An attribute wins over a submodule of the same name."""
    outer, _, name = path.rpartition(".")
    try:
        with warnings.catch_warnings(), contextlib.redirect_stdout(sys.stderr):
            warnings.simplefilter("ignore")
            try:
                holder = importlib.import_module(outer or name)
            except ModuleNotFoundError as error:
                if "." not in outer or not f"{outer}.".startswith(f"{error.name}."):
                    raise
                holder = resolve(outer)
            found = getattr(holder, name, _MISSING) if outer else holder
    except DisagreementError:
        raise
    except (Exception, SystemExit) as error:
        cause = f"importing {outer or name} raises {type(error).__name__}: {error}"
        raise DisagreementError(cause) from None
    if found is _MISSING:
        raise DisagreementError(f"{outer} has no '{name}'{suggestion(name, _public(holder))}")
    return found


def disagreements(library: Library) -> Iterator[Problem]:
    if missing := [name for name in library.wraps if not find_spec(name)]:
        cause = f"the package '{missing[0]}' is not installed; install it where mxloom is"
        yield Problem(library.location, cause)
        return
    yield from _shadowing(library)
    for location, check, subject in _checks(library):
        try:
            check(subject)
        except DisagreementError as error:
            yield Problem(location, str(error))


def _shadowing(library: Library) -> Iterator[Problem]:
    providers = importlib.metadata.packages_distributions() if library.wraps else {}
    taken = {*library.wraps, *(name for each in library.wraps for name in providers.get(each, ()))}
    for key, name in (("packages", library.packages["python"]), ("runtime", library.runtime)):
        if canonicalize_name(name) in map(canonicalize_name, taken):
            cause = f"a Python package '{name}' would replace the one that it wraps"
            yield Problem(library.location, f"{cause}; give it another name under `{key}`")


def _checks(library: Library) -> Iterator[tuple[Location, Callable[[Any], object], Any]]:
    params = [param for function in library.all_functions() for param in function.params]
    params += [field for record in library.records.values() for field in record.fields]
    yield from ((p.location, resolve, p.passed_as) for p in params if p.passed_as)
    yield from ((f.location, _function, f) for f in library.functions if library.is_direct(f))
    yield from ((e.location, _enum, e) for e in library.enums.values() if e.runtime)
    yield from ((r.location, _class, r.runtime) for r in library.records.values() if r.runtime)
    yield from ((e.location, _error, e.runtime) for e in library.errors.values() if e.runtime)
    for cls in library.objects.values():
        if library.is_wrapped(cls.runtime):
            parent = library.objects[cls.parent] if cls.parent else None
            members = library.with_interface_members(cls).functions()
            yield cls.location, _object, (cls, parent)
            yield from ((f.location, _member, (library, cls, f)) for f in members)


def _public(holder: object) -> list[str]:
    return [name for name in dir(holder) if not name.startswith("_")]


def _class(path: str) -> type:
    if not isinstance(found := resolve(path), type):
        raise DisagreementError(f"{path} is not a class")
    return found


def _error(path: str) -> None:
    if not issubclass(_class(path), BaseException):
        raise DisagreementError(f"{path} is not an exception")


def _enum(declared: Enum) -> None:
    if not issubclass(found := _class(str(declared.runtime)), enum.Enum):
        raise DisagreementError(f"{declared.runtime} is not an enum; remove `runtime`")
    for value in declared.values:
        if value not in found.__members__:
            hint = suggestion(value, found.__members__, list_all=True)
            raise DisagreementError(f"{declared.runtime} has no member '{value}'{hint}")


def _function(function: Function) -> None:
    found = resolve(function.runtime)
    if function.constant:
        return
    if not callable(found):
        raise DisagreementError(f"{function.runtime} is not a function")
    _compare(function.runtime, found, function.params, skipped=0)


def _object(subject: tuple[ObjectClass, ObjectClass | None]) -> None:
    cls, parent = subject
    found = _class(cls.runtime)
    if parent and not issubclass(found, _class(parent.runtime)):
        raise DisagreementError(f"{cls.runtime} is no {parent.runtime}; remove `extends`")


def _member(subject: tuple[Library, ObjectClass, Function]) -> None:
    library, owner, function = subject
    # A class that cannot be constructed may leave a member to each of its subclasses.
    heirs = [name for name in library.family(owner.name)[1:] if library.objects[name].constructor]
    try:
        is_own = owner.constructor or not heirs or hasattr(_class(owner.runtime), function.runtime)
        paths = [owner.runtime] if is_own else [library.objects[name].runtime for name in heirs]
        classes = [(path, _class(path)) for path in paths]
    except DisagreementError:
        return  # It is reported for the class.
    for path, cls in classes:
        _member_of(path, cls, function)


def _member_of(path: str, cls: type, function: Function) -> None:
    if function.role is Role.CONSTRUCTOR:
        _compare(path, cls, function.params, skipped=0)
        return
    name = function.runtime
    found, subject = inspect.getattr_static(cls, name, _MISSING), f"{path}.{name}"
    if function.role in (Role.GETTER, Role.SETTER):
        # An attribute that is assigned to instances cannot be seen on the class.
        if inspect.isfunction(found):
            raise DisagreementError(f"{subject} is a method; list it under `methods`")
        if function.role is Role.SETTER and isinstance(found, property) and not found.fset:
            raise DisagreementError(f"{subject} cannot be set; remove `settable`")
    elif found is _MISSING:
        if not hasattr(cls, "__getattr__") and not hasattr(cls, name):
            raise DisagreementError(f"{path} has no '{name}'{suggestion(name, _public(cls))}")
    elif isinstance(found, property):
        raise DisagreementError(f"{subject} is a property; list it under `properties`")
    elif isinstance(found, staticmethod | classmethod):
        _compare(subject, getattr(cls, name), function.params, skipped=0)
    elif inspect.isfunction(found):
        if function.role is Role.STATIC:
            raise DisagreementError(f"{subject} needs an instance; remove `static`")
        _compare(subject, found, function.params, skipped=1)


def _compare(subject: str, found: Any, params: Sequence[Param], skipped: int) -> None:
    try:
        declared = list(inspect.signature(found).parameters.values())
    except (TypeError, ValueError):
        return
    kinds = {each.kind for each in declared}
    named = {each.name: each for each in declared[skipped:] if each.kind not in _GATHERING}
    given = set()
    for at, param in enumerate(params):
        if param.variadic or param.keywords:
            if _GATHERING[param.keywords] not in kinds:
                stars, key = ("**", "keywords") if param.keywords else ("*", "variadic")
                raise DisagreementError(f"{subject} has no {stars} parameter; remove `{key}`")
            continue
        name = param.runtime or param.name
        name += "_" * (name not in named and keyword.iskeyword(name))
        if name not in named and param.by_position:
            name = next(iter(list(named)[at:]), name)
        elif name not in named and Parameter.VAR_KEYWORD not in kinds and (named or not kinds):
            raise DisagreementError(f"{subject} has no parameter '{name}'{suggestion(name, named)}")
        given.add(name)
    for name, each in named.items():
        if each.default is Parameter.empty and name not in given:
            raise DisagreementError(f"{subject} needs '{name}'; add it to `params`")
