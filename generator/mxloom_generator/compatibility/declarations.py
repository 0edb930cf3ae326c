"""Changes to the packages, types, errors and operators."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from mxloom_generator.compatibility.changes import ALL, Change
from mxloom_generator.model import Callback, Library, Param, Record

_NAME_EVERY_TYPE = ("csharp", "haskell")
_DYNAMIC = ("python", "perl")
# Perl is exempt, since it ignores an extra field or argument at the end of a list.
_COUNT_FIELDS = tuple(language for language in ALL if language != "perl")


def compare(old: Library, new: Library) -> Iterator[Change]:
    for language, name in old.packages.items():
        if new.packages[language] != name:
            text = f"{name} is now {new.packages[language]}"
            yield Change(f"package-renamed:{language}", text, (language,))
    if old.shorthand != new.shorthand:
        text = f"{old.shorthand} is now {new.shorthand}"
        yield Change("package-renamed:shorthand", text, ("perl", "csharp"))
    if old.axis_order != new.axis_order:
        yield Change("axis-order", f"the order of axes is now {new.axis_order}", ("julia",))
    for before, after, breaks in (
        (old.enums, new.enums, _NAME_EVERY_TYPE),
        (old.unions, new.unions, _NAME_EVERY_TYPE),
        (old.callbacks, new.callbacks, _NAME_EVERY_TYPE),
        (old.records, new.records, ALL),
        (old.objects, new.objects, ALL),
    ):
        for name in before.keys() - after.keys():
            yield Change(f"type-removed:{name}", f"{name} is gone", breaks)
    for name in old.enums.keys() & new.enums.keys():
        yield from _choices("value", name, old.enums[name].values, new.enums[name].values)
    for name in old.unions.keys() & new.unions.keys():
        alternatives = (library.unions[name].alternatives for library in (old, new))
        yield from _choices("alternative", name, *alternatives)
    for name in old.records.keys() & new.records.keys():
        yield from _record(old.records[name], new.records[name])
    for name in old.callbacks.keys() & new.callbacks.keys():
        yield from _callback(old.callbacks[name], new.callbacks[name])
    for name in old.objects.keys() & new.objects.keys():
        yield from _class(name, old, new)
    for name in old.namespaces.keys() & new.namespaces.keys():
        was, now = old.namespaces[name], new.namespaces[name]
        own = {each.name for each in new.functions if each.namespace == name}
        lost = [key for key in was.reexports if key.rpartition(".")[2] not in own]
        for gone in {*was.aliases, *lost} - {*now.aliases, *now.reexports}:
            yield Change(f"alias-removed:{name}:{gone}", f"{gone} is gone from {name}", _DYNAMIC)
    yield from _errors(old, new)
    for name in _operator_names(old) - _operator_names(new):
        yield Change(f"operator-removed:{name}", f"graphs that hold {name} no longer load", ALL)


def _choices(
    word: str, name: str, old: Sequence[object], new: Sequence[object]
) -> Iterator[Change]:
    for choice in {*old} ^ {*new}:
        subject = f"{name}:{str(choice).replace(' ', '_')}"
        if choice in old:
            yield Change(f"{word}-removed:{subject}", f"{name} no longer has {choice}", ALL)
        else:
            yield Change(f"{word}-added:{subject}", f"{name} now has {choice}")


def _record(old: Record, new: Record) -> Iterator[Change]:
    def shape(fields: Sequence[Param]) -> list[object]:
        return [(field.name, field.type, field.required, repr(field.default)) for field in fields]

    kept, added = new.fields[: len(old.fields)], new.fields[len(old.fields) :]
    if shape(old.fields) != shape(kept):
        yield Change(f"fields:{old.name}", f"a field of {old.name} is gone, or changed", ALL)
    for field in added:
        breaks = ALL if field.required else _COUNT_FIELDS
        yield Change(f"field-added:{old.name}:{field.name}", f"'{field.name}' is new", breaks)
    if old.namespace != new.namespace:
        yield Change(f"moved:{old.name}", f"{old.name} is in another namespace", ("python",))


def _callback(old: Callback, new: Callback) -> Iterator[Change]:
    before, after = ([param.type for param in each.params] for each in (old, new))
    if (before, old.returns) != (after, new.returns):
        is_longer = old.returns == new.returns and after[: len(before)] == before
        text = f"a {old.name} takes or returns something else"
        yield Change(f"callback:{old.name}", text, _COUNT_FIELDS if is_longer else ALL)


def _class(name: str, old: Library, new: Library) -> Iterator[Change]:
    before, after = old.objects[name], new.objects[name]
    for lost in {c.name for c in old.lineage(name)} - {c.name for c in new.lineage(name)}:
        yield Change(f"parent-removed:{name}:{lost}", f"{name} no longer extends {lost}", ALL)
    interfaces = [{c.name for c in each.supertypes(name) if c.is_interface} for each in (old, new)]
    for lost in interfaces[0] - interfaces[1]:
        yield Change(f"interface-removed:{name}:{lost}", f"{name} no longer implements {lost}", ALL)
    if before.extensible and not after.extensible:
        yield Change(f"not-extensible:{name}", f"{name} can no longer be subclassed", ALL)
    if before.copyable and not after.copyable:
        yield Change(f"not-copyable:{name}", f"a saved {name} no longer loads", ALL)
    if before.namespace != after.namespace:
        yield Change(f"moved:{name}", f"{name} is in another namespace", _DYNAMIC)


def _errors(old: Library, new: Library) -> Iterator[Change]:
    for kind, before in old.errors.items():
        after = new.errors.get(kind)
        if not after or after.name != before.name:
            # Perl's root error has a name of its own.
            breaks = ALL if before.parent else _COUNT_FIELDS
            yield Change(f"error-removed:{kind}", f"{before.name} is gone", breaks)
        elif _ancestors(old, kind) - _ancestors(new, kind):
            yield Change(f"error-parent:{kind}", f"{before.name} lost an ancestor", ALL)
        elif lost := {(f.name, f.type) for f in before.fields} - {
            (f.name, f.type) for f in after.fields
        }:
            text = f"'{min(name for name, _ in lost)}' of {before.name} is gone, or changed"
            yield Change(f"error-fields:{kind}", text, ALL)
        elif before.python_base not in (None, after.python_base):
            text = f"{before.name} is no longer a {before.python_base}"
            yield Change(f"error-base:{kind}", text, ("python",))


def _ancestors(library: Library, kind: str) -> set[str]:
    parent = library.errors[kind].parent
    return {parent, *_ancestors(library, parent)} if parent else set()


def _operator_names(library: Library) -> set[str]:
    return {name for each in library.operators for name in (each.name, *each.aliases)}
