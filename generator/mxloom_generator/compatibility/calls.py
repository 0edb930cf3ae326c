"""Changes to functions and members, which each language's own signatures decide."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from mxloom_generator.compatibility.changes import Change
from mxloom_generator.compatibility.types import covers, row_major
from mxloom_generator.model import LANGUAGES, Function, Library, Param, Role
from mxloom_generator.signatures import Signature, signature
from mxloom_generator.typesystem import Category, Named, Type

_COLUMN_MAJOR = ("julia",)
_CALLS_OBJECTS = ("python", "perl", "julia")
_SPREADS_RECORDS = ("perl",)


@dataclass(frozen=True)
class _Call:
    library: Library
    function: Function
    signature: Signature


_Address = tuple[str | None, str, bool]
"""What identifies a call in user code: its class, its name, and whether it is a setter."""


def compare(old: Library, new: Library) -> Iterator[Change]:
    for language in LANGUAGES:
        offered = _calls(language, new)
        for (owner, name, sets), before in _calls(language, old).items():
            lineage = [owner]
            if owner and owner in new.objects:
                lineage += [cls.name for cls in new.supertypes(owner)]
            after = next(filter(None, (offered.get((each, name, sets)) for each in lineage)), None)
            key = before.function.key
            if not after:
                is_alias = name != before.signature.name
                yield _removal(language, new, before, name if is_alias else None)
            elif name == before.signature.name:
                for kind, subject, text, breaks in _differences(language, before, after):
                    yield Change(f"{kind}:{key}{subject}", text, (language,) * breaks)
    known = {function.key for function in old.all_functions()}
    for function in new.all_functions():
        if function.key not in known and not function.support:
            yield Change(f"added:{function.key}", f"{function.key} is new")


def _calls(language: str, library: Library) -> dict[_Address, _Call]:
    calls = {}
    for function in library.all_functions():
        if described := signature(language, library, function):
            owner = (
                function.owner if function.has_receiver or function.role is Role.STATIC else None
            )
            for name in (described.name, *described.aliases):
                calls[owner, name, function.role is Role.SETTER] = _Call(
                    library, function, described
                )
    return calls


def _removal(language: str, new: Library, before: _Call, alias: str | None) -> Change:
    key = before.function.key
    if alias:
        spelling = alias.replace("->", ".").rpartition(".")[2]
        return Change(f"alias-removed:{key}:{spelling}", f"{spelling} is gone", (language,))
    if any(function.key == key for function in new.all_functions()):
        return Change(f"renamed:{key}", f"{key} is no longer reached by its name", (language,))
    return Change(f"removed:{key}", f"{key} is gone", (language,))


_Difference = tuple[str, str, str, bool]
"""The kind of change, the key's suffix, a description, and whether it breaks the language."""


def _differences(language: str, before: _Call, after: _Call) -> Iterator[_Difference]:
    old, new = before.function, after.function
    successors = _successors(old, new)
    for param in old.params:
        if successor := successors.get(param.name):
            for kind, text, breaks in _parameter(language, before, after, param, successor):
                yield f"parameter-{kind}", f":{param.name}", f"'{param.name}' {text}", breaks
        else:
            yield "parameter-removed", f":{param.name}", f"'{param.name}' is gone", True
    # The call's syntax can change too: Haskell's `Nil` may become required or forbidden.
    kept = {each.name for each in successors.values()}
    form_changed = _extras(before) != _extras(after)
    for param in (each for each in new.params if each.name not in kept):
        breaks = param.name in after.signature.required or old.overridable or form_changed
        kind = "required" if param.required else "optional"
        yield "parameter-added", f":{param.name}", f"'{param.name}' is new, and {kind}", breaks
    if form_changed and len(kept) == len(new.params):
        yield "form", "", "it gains or loses its named arguments", True
    if old.returns != new.returns:
        text = f"it returns {new.returns or 'nothing'} instead of {old.returns or 'nothing'}"
        yield "result-type", "", text, _result_breaks(language, before, new.returns)
    if old.overridable and not new.overridable:
        yield "not-overridable", "", "a subclass can no longer override it", True
    if old.call_operator and not new.call_operator:
        yield "not-callable", "", "calling the object no longer runs it", language in _CALLS_OBJECTS
    if old.constant != new.constant:
        yield "constant", "", "it changes between a constant and a function", language != "perl"
    if new.deprecated and not old.deprecated:
        yield "deprecated", "", f"it is deprecated: {new.deprecated}", False
    if old.spread != new.spread:
        yield "spread", "", "its result changes form in a list", language in _SPREADS_RECORDS


def _extras(call: _Call) -> set[str]:
    return set(call.signature.positions) - {param.name for param in call.function.params}


def _successors(old: Function, new: Function) -> dict[str, Param]:
    """Maps old parameter names to new parameters.

    A new name with the position and type of a removed one counts as a rename.
    """
    found = {param.name: param for param in new.params}
    names = {param.name for param in old.params}
    for before, after in zip(old.params, new.params, strict=False):
        if before.name not in found and after.name not in names and before.type == after.type:
            found[before.name] = after
    return {name: param for name, param in found.items() if name in names}


def _parameter(
    language: str, before: _Call, after: _Call, old: Param, new: Param
) -> Iterator[tuple[str, str, bool]]:
    was, now = before.signature, after.signature
    if old.name != new.name:
        has_name = old.name in was.labels and before.function.role is not Role.SETTER
        relabelled = has_name and was.labels[old.name] != now.labels.get(new.name)
        yield "renamed", f"is now called '{new.name}'", relabelled
    place = was.positions.index(old.name) if old.name in was.positions else None
    lost_place = place is not None and list(now.positions[place : place + 1]) != [new.name]
    if lost_place or (old.name in was.labels and new.name not in now.labels):
        yield "moved", "is given in another place", True
    if (old.variadic, old.keywords) != (new.variadic, new.keywords):
        yield "form", "is written in another way", True
    if new.name in now.required and old.name not in was.required:
        yield "required", "must now be given", True
    elif not old.required and not new.required and repr(old.default) != repr(new.default):
        yield "default", f"has the default {new.default!r} instead of {old.default!r}", True
    if _is_tighter(old.minimum, new.minimum, 1) or _is_tighter(old.maximum, new.maximum, -1):
        yield "range", "takes a narrower range", True
    if old.type != new.type:
        wide, narrow = _as_seen(language, new.type), _as_seen(language, old.type)
        exact = old.name in was.exact if language == "csharp" else new.name in now.exact
        widens = covers(after.library, wide, narrow) and not (exact or before.function.overridable)
        yield "type", f"is a {new.type} instead of a {old.type}", wide != narrow and not widens


def _is_tighter(old: float | None, new: float | None, sign: int) -> bool:
    return new is not None and (old is None or sign * new > sign * old)


def _as_seen(language: str, type_: Type) -> Type:
    return type_ if language in _COLUMN_MAJOR else row_major(type_)


def _result_breaks(language: str, before: _Call, new: Type | None) -> bool:
    old = before.function.returns
    if new is None or before.function.overridable:
        return True
    if old is None:
        # Julia's mutators return their receiver.
        return language == "haskell" or (language == "julia" and before.function.mutates)
    wide, narrow = _as_seen(language, old), _as_seen(language, new)
    if wide == narrow:
        return False
    is_subclass = isinstance(old, Named) and old.category is Category.OBJECT
    has_static_type = language == "haskell" or (language == "csharp" and not is_subclass)
    return has_static_type or not covers(before.library, wide, narrow)
