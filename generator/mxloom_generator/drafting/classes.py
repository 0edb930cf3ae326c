"""Drafts a class as an enum, a record, an interface or an object, when it is first met."""

from __future__ import annotations

import dataclasses
import enum
import inspect
from collections.abc import Generator, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from inspect import Parameter
from typing import Any

import griffe

from mxloom_generator.drafting import docstrings
from mxloom_generator.drafting.attributes import SPECIAL_METHODS, Attribute, ClassReader, Method
from mxloom_generator.drafting.definitions import Definitions
from mxloom_generator.drafting.document import Document, Entry, InexpressibleError
from mxloom_generator.drafting.hints import ANY, NONE, Hint
from mxloom_generator.drafting.interfaces import implement_interfaces
from mxloom_generator.drafting.parameters import Parameters
from mxloom_generator.drafting.signatures import UNKNOWN, Argument, Signature, signature
from mxloom_generator.drafting.surface import Export, load
from mxloom_generator.drafting.types import Place, Types, Written, can_be_members
from mxloom_generator.sources import DisagreementError

_NOT_INSTANTIABLE = 1 << 7
"""CPython's flag for a compiled class without a constructor."""
_USUAL_RESULTS = {
    "__len__": Hint(int),
    "__contains__": Hint(bool),
    "__str__": Hint(str),
    "__iter__": Hint(Iterator, (ANY,)),
    "__setitem__": NONE,
    "__delitem__": NONE,
}


class Classes:
    def __init__(self, document: Document, definitions: Definitions) -> None:
        self._document, self._definitions = document, definitions
        self._surface, self._sections = document.surface, document.sections
        self.types = Types(document, definitions, self.of)
        self.parameters = Parameters(document, self.types)
        self._classes: dict[type, Written | InexpressibleError] = {}
        self._unfilled: list[tuple[Export, Entry]] = []
        self._offered: dict[type, set[str]] = {}
        """The Python names of each class's members, with those that it inherits in the spec."""

    def fill_all(self) -> None:
        # Filling one class may meet others.
        for export, entry in self._unfilled:
            with self._document.leaving_out(f"the members of {export.path}"):
                self._fill(export, entry)
        implement_interfaces(self._sections["interfaces"], self._sections["objects"])

    def note_hierarchy(self) -> bool:
        """Whether it shows something that the next attempt must know from its start."""
        amendments, entries = self._document.amendments, self._sections["objects"]
        names = {
            e.value: w.text
            for e, _ in self._unfilled
            if isinstance(w := self._classes[e.value], Written)
        }
        names = {cls: name for cls, name in names.items() if name in entries}
        if not names.keys() <= amendments.objects:
            amendments.objects |= names.keys()
            return True
        known = len(amendments.second_bases)
        for cls, name in names.items():
            lineage = [name]
            while parent := entries[lineage[-1]].get("extends"):
                lineage.append(parent)
            amendments.second_bases.update(
                b for b in cls.__mro__ if names.get(b, name) not in lineage
            )
        return len(amendments.second_bases) > known

    def of(self, cls: type) -> Written:
        if cls not in self._classes:
            try:
                self._classes[cls] = self._declare(self._export_of(cls))
            except InexpressibleError as error:
                self._classes[cls] = error
        if isinstance(found := self._classes[cls], InexpressibleError):
            raise found
        return found

    def _export_of(self, cls: type) -> Export:
        if export := self._surface.exports.get(id(cls)):
            return export
        path = f"{cls.__module__}.{cls.__qualname__}"
        if path.partition(".")[0] in self._surface.packages:
            with suppress(DisagreementError, ImportError):
                if load(path) is cls:
                    return Export(path, cls, "")
        raise InexpressibleError(f"the spec has no type for {path.removeprefix('builtins.')}")

    def _declare(self, export: Export) -> Written:
        cls = export.value
        if issubclass(cls, enum.Flag | BaseException | type):
            raise InexpressibleError(
                f"{export.name} is a set of flags, an exception or a metaclass"
            )
        doc = docstrings.description(cls.__doc__ or "", export.name)
        if issubclass(cls, enum.Enum):
            values = tuple(each.name for each in cls)
            if not values or not can_be_members(values):
                raise InexpressibleError(
                    f"{export.name} has no members, or two that are spelled alike"
                )
            name = self._document.type_name(export.path, export.name, export.namespace)
            self._sections["enums"][name] = Entry(
                export.path, True, runtime=export.path, values=list(values), doc=doc
            )
            return Written(name, values=values)
        # It is named first, since it may contain itself.
        name = self._document.type_name(export.path, export.name, export.namespace)
        self._classes[cls] = Written(name)
        if self._is_record(export):
            try:
                fields = self._fields(export)
            except InexpressibleError:
                if hasattr(cls, "__required_keys__"):
                    raise
            else:
                self._sections["records"][name] = Entry(
                    export.path, doc=doc, runtime=export.path, fields=fields
                )
                return Written(name)
        namespace = self._document.namespace(export.namespace)
        entry = Entry(export.path, doc=doc, namespace=namespace, runtime=export.path)
        if not _is_protocol(cls) and (parent := self._parent(cls)):
            entry["extends"] = self.of(parent).text
        self._sections["interfaces" if _is_protocol(cls) else "objects"][name] = entry
        self._unfilled.append((export, entry))
        return Written(name)

    def _parent(self, cls: type) -> type | None:
        """Of several bases, the one with the most ancestors in the spec."""
        bases = []
        for base in cls.__mro__[1:]:
            if id(base) in self._surface.exports or base in self._document.amendments.objects:
                with suppress(InexpressibleError):
                    bases += [base] * (self.of(base).text in self._sections["objects"])
        return max(bases, key=lambda base: len(set(base.__mro__) & set(bases)), default=None)

    def reader(self, export: Export) -> ClassReader:
        return ClassReader(self._definitions, self._surface, export.value, export.path)

    def _is_record(self, export: Export) -> bool:
        """Data without behaviour, and without subclasses whose fields would be lost."""
        cls = export.value
        is_named = issubclass(cls, tuple) and hasattr(cls, "_fields")
        if not (is_named or dataclasses.is_dataclass(cls)) or cls.__subclasses__():
            return hasattr(cls, "__required_keys__")
        own = (each for each in self.reader(export).methods() if each.name not in SPECIAL_METHODS)
        return not any(own) and not any(isinstance(each, property) for each in vars(cls).values())

    def _fields(self, export: Export) -> dict[str, Any]:
        cls, reader = export.value, self.reader(export)
        attributes = {each.name: each for each in reader.attributes(None)}
        if hasattr(cls, "__required_keys__"):
            optional = cls.__optional_keys__
            optional |= {
                name for name, each in cls.__annotations__.items() if "NotRequired" in str(each)
            }
            defaults = {
                n: UNKNOWN if n in optional else Parameter.empty for n in cls.__annotations__
            }
        else:
            defaults = {
                name: each.default for name, each in inspect.signature(cls).parameters.items()
            }
        if not defaults or defaults.keys() != attributes.keys():
            raise InexpressibleError(
                f"the fields of {export.name} are not those of its constructor"
            )
        place = Place(export.name, export.name, is_result=True, owner=cls, is_inner=True)
        fields = [
            Argument(n, Parameter.KEYWORD_ONLY, d, attributes[n].hint or ANY)
            for n, d in defaults.items()
        ]
        written = self.parameters.of(export.path, fields, place, "")
        if len(written) < len(fields):
            for each in fields:
                self._document.left_out.pop(f"{export.path}({each.name})", None)
            raise InexpressibleError(f"a field of {export.name} has no type in the spec")
        return written

    def _fill(self, export: Export, entry: Entry) -> None:
        cls, reader = export.value, self.reader(export)
        parent = next(
            (b for b in cls.__mro__ if self._classes.get(b) == Written(entry.get("extends", ""))),
            None,
        )
        inherited = self._offered.get(parent, set()) if parent else set()
        offered = self._offered[cls] = set(inherited)
        constructor = None if _is_protocol(cls) else self._constructor(export, reader, entry)
        properties: dict[str, Entry] = {}
        for attribute in reader.attributes(constructor):
            with self._document.leaving_out(path := f"{export.path}.{attribute.name}"):
                if attribute.name not in inherited:
                    name = self._document.member_name(path, attribute.name, "value", properties)
                    properties[name] = self._property(path, name, attribute, export)
                    offered.add(attribute.name)
        methods: dict[str, Entry] = {}
        for method in reader.methods():
            with self._document.leaving_out(path := f"{export.path}.{method.name}"):
                if method.name not in inherited and not (method.is_static and _is_protocol(cls)):
                    wanted = SPECIAL_METHODS.get(method.name, method.name)
                    name = self._document.member_name(
                        path, wanted, "method", {*methods, *properties, "new"}
                    )
                    methods[name] = self._method(path, name, method, export)
                    offered.add(method.name)
        entry.update(Entry("", properties=properties, methods=methods))

    def _constructor(self, export: Export, reader: ClassReader, entry: Entry) -> Signature | None:
        cls, path = export.value, f"{export.path}()"
        own = [
            each
            for each in map(reader.written, ("__init__", "__new__"))
            if isinstance(each, griffe.Function | list)
        ]
        documented = (cls, *filter(inspect.isfunction, [cls.__init__]))
        doc = "\n\n".join(inspect.getdoc(each) or "" for each in documented)
        found = signature(self._definitions, cls, own[0] if own else None, True, doc)
        with self._document.leaving_out(path):
            self._document.require(path)
            if inspect.isabstract(cls) or cls.__flags__ & _NOT_INSTANTIABLE:
                return found
            if not found:
                raise InexpressibleError("it has no signature, stub or typed docstring")
            place = Place(export.name, export.name, owner=cls)
            params = self.parameters.of(export.path, found.arguments, place, doc)
            entry["constructor"] = Entry(path, params=params)
        return found

    def _property(self, path: str, name: str, attribute: Attribute, owner: Export) -> Entry:
        place, hint = (
            Place(name, owner.name, owner=owner.value, is_inner=True),
            attribute.hint or ANY,
        )
        text = self.parameters.result(Signature((), hint, attribute.is_guessed), place)
        if not text:
            raise InexpressibleError("its type is None")
        is_settable = False
        with suppress(InexpressibleError):
            given = self.types.of(hint, place) if attribute.is_settable else None
            is_settable = bool(given and given.text == text and not given.passed_as)
        return Entry(
            path,
            True,
            type=text,
            settable=is_settable,
            runtime=_other_name(name, attribute.name),
            doc=attribute.doc or f"`{attribute.name}`.",
        )

    def _method(self, path: str, name: str, method: Method, owner: Export) -> Entry:
        found = signature(
            self._definitions, method.function, method.written, method.has_receiver, method.doc
        )
        if found and not found.returns and method.name in _USUAL_RESULTS:
            found = replace(found, returns=_USUAL_RESULTS[method.name])
        if found and method.name == "__enter__":
            given = found.returns or ANY
            found = replace(found, returns=Hint(AbstractContextManager, (given,)))
        if found and method.name == "__iter__" and not _is_iterable(found.returns):
            found = replace(found, returns=_USUAL_RESULTS[method.name])
        place = Place(name, method.name, owner=owner.value)
        examples = f"{method.doc}\n\n{inspect.getdoc(owner.value) or ''}"
        return Entry(
            path,
            doc=docstrings.description(method.doc, method.name),
            runtime=_other_name(name, method.name),
            static=method.is_static,
            call_operator=method.name == "__call__",
            **self.parameters.of_callable(path, method.function, found, place, examples),
        )


def _is_protocol(cls: type) -> bool:
    return bool(vars(cls).get("_is_protocol"))


def _is_iterable(hint: Hint | None) -> bool:
    """Whether the hint says what the items are, which `Self` does not."""
    return bool(hint and hint.origin in (Iterator, Iterable, Generator))


def _other_name(name: str, own: str) -> str | None:
    return own if own != name else None
