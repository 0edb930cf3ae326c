"""Drafts the functions and the classes, and each further class that their hints name."""

from __future__ import annotations

import contextlib
import dataclasses
import enum
import inspect
import typing
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from inspect import Parameter
from typing import Any

import griffe

from mxloom_generator.drafting import docstrings
from mxloom_generator.drafting.attributes import SPECIAL_METHODS, Attribute, ClassReader, Method
from mxloom_generator.drafting.definitions import Definitions
from mxloom_generator.drafting.document import Document, Entry, InexpressibleError
from mxloom_generator.drafting.hints import ANY, NONE, Hint
from mxloom_generator.drafting.parameters import Parameters
from mxloom_generator.drafting.signatures import UNKNOWN, Argument, Signature, signature
from mxloom_generator.drafting.surface import Export, load
from mxloom_generator.drafting.types import Place, Types, Written, can_be_members
from mxloom_generator.rendering import snake_case
from mxloom_generator.sources import DisagreementError

_BUILT_IN_KINDS = {
    ValueError: "value",
    TypeError: "type",
    IndexError: "index",
    KeyError: "key",
    OSError: "io",
}
_TAKEN_KINDS = (*_BUILT_IN_KINDS.values(), "error", "runtime", "memory", "interrupt", "library")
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


class Members:
    def __init__(self, document: Document, definitions: Definitions) -> None:
        self._document, self._definitions = document, definitions
        self._surface, self._sections = document.surface, document.sections
        self._types = Types(document, self._of_class)
        self._parameters = Parameters(document, self._types)
        self._classes: dict[type, Written | InexpressibleError] = {}
        self._unfilled: list[tuple[Export, Entry]] = []
        self._offered: dict[type, set[str]] = {}
        """The Python names of each class's members, with those that it inherits in the spec."""
        self._kinds: dict[type, str] = {}

    def add_all(self) -> None:
        for export in self._surface.exports.values():
            with self._leaving_out(export.path):
                if not isinstance(export.value, type):
                    self._function(export)
                elif issubclass(export.value, BaseException):
                    self._error(export)
                else:
                    self._of_class(export.value)
        # Filling one class may meet others.
        for export, entry in self._unfilled:
            self._fill(export, entry)
        for export in self._surface.constants:
            self._document.left_out[export.path] = "it is a constant"

    @contextmanager
    def _leaving_out(self, path: str) -> Iterator[None]:
        try:
            yield
        except InexpressibleError as error:
            self._document.left_out[path] = str(error)

    def _function(self, export: Export) -> None:
        value, doc = export.value, inspect.getdoc(export.value) or ""
        written = self._definitions.of(value, export.path)
        is_bound = inspect.ismethod(value) and self._definitions.find(export.path) is not written
        found = signature(self._definitions, value, written, is_bound, doc)
        keys = self._callable(export.path, value, found, Place(export.name, export.name), doc)
        namespace = self._document.namespace(export.namespace)
        functions = self._sections["functions"]
        name = self._document.member_name(export.path, export.name, "function")
        # One file has one entry for a name, so a namesake in another namespace is respelled.
        key = f"{snake_case(namespace)}_{name}" if name in functions else name
        functions[key] = Entry(
            export.path,
            doc=_doc(doc, export.name),
            namespace=namespace,
            spelled=name if key != name else None,
            runtime=export.path,
            **keys,
        )

    def _callable(
        self, path: str, value: Any, found: Signature | None, place: Place, doc: str
    ) -> dict[str, Any]:
        if inspect.iscoroutinefunction(value) or inspect.isasyncgenfunction(value):
            raise InexpressibleError("it is asynchronous")
        if not found:
            raise InexpressibleError("it has no signature, stub or typed docstring")
        if getattr(getattr(value, "__code__", None), "co_filename", "") == contextlib.__file__:
            raise InexpressibleError("it is a decorated context manager")
        returns = self._parameters.result(found, place)
        return {
            "params": self._parameters.of(path, found.arguments, place, doc),
            "returns": returns,
        }

    def _error(self, export: Export) -> str:
        cls = export.value
        if issubclass(cls, Warning) or not issubclass(cls, Exception):
            raise InexpressibleError("it is a warning, which each language logs")
        if cls not in self._kinds:
            parent = next((_BUILT_IN_KINDS[b] for b in cls.__mro__ if b in _BUILT_IN_KINDS), None)
            if known := next((b for b in cls.__mro__[1:] if id(b) in self._surface.exports), None):
                with suppress(InexpressibleError):
                    parent = self._error(self._surface.exports[id(known)])
            name = self._document.type_name(export.path, export.name, export.namespace)
            kind = snake_case(name).removesuffix("_error").removesuffix("_exception")
            kind = (
                f"own_{snake_case(name)}"
                if kind in (*_TAKEN_KINDS, *self._sections["errors"])
                else kind
            )
            doc = _doc(cls.__doc__ or "", export.name)
            self._sections["errors"][kind] = Entry(
                export.path, True, name=name, parent=parent, runtime=export.path, doc=doc
            )
            self._kinds[cls] = kind
        return self._kinds[cls]

    def _of_class(self, cls: type) -> Written:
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
        if issubclass(cls, enum.Flag | BaseException | type) or getattr(cls, "_is_protocol", False):
            raise InexpressibleError(
                f"{export.name} is a set of flags, an exception, a metaclass or a protocol"
            )
        doc = _doc(cls.__doc__ or "", export.name)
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
        if self._is_record(export):
            self._classes[cls] = InexpressibleError(f"{export.name} contains itself")
            try:
                return self._record(export, doc)
            except InexpressibleError:
                if typing.is_typeddict(cls):
                    raise
        namespace = self._document.namespace(export.namespace)
        name = self._document.type_name(export.path, export.name, export.namespace)
        self._classes[cls] = Written(name)
        entry = Entry(export.path, doc=doc, namespace=namespace, runtime=export.path)
        if parent := self._parent(cls):
            entry["extends"] = self._of_class(parent).text
        self._sections["objects"][name] = entry
        self._unfilled.append((export, entry))
        return Written(name)

    def _parent(self, cls: type) -> type | None:
        for base in cls.__mro__[1:]:
            if id(base) in self._surface.exports or base in self._classes:
                with suppress(InexpressibleError):
                    if self._of_class(base).text in self._sections["objects"]:
                        return base
        return None

    def _reader(self, export: Export) -> ClassReader:
        return ClassReader(self._definitions, self._surface, export.value, export.path)

    def _is_record(self, export: Export) -> bool:
        """Data without behaviour, and without subclasses whose fields would be lost."""
        cls = export.value
        is_named = issubclass(cls, tuple) and hasattr(cls, "_fields")
        if not (is_named or dataclasses.is_dataclass(cls)) or cls.__subclasses__():
            return typing.is_typeddict(cls) or hasattr(cls, "__required_keys__")
        own = (each for each in self._reader(export).methods() if each.name not in SPECIAL_METHODS)
        return not any(own) and not any(isinstance(each, property) for each in vars(cls).values())

    def _record(self, export: Export, doc: str) -> Written:
        cls, reader = export.value, self._reader(export)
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
        place = Place(export.name, export.name, is_result=True, owner=cls)
        fields = [
            Argument(n, Parameter.KEYWORD_ONLY, d, attributes[n].hint or ANY)
            for n, d in defaults.items()
        ]
        written = self._parameters.of(export.path, fields, place, "")
        if len(written) < len(fields):
            for each in fields:
                self._document.left_out.pop(f"{export.path}({each.name})", None)
            raise InexpressibleError(f"a field of {export.name} has no type in the spec")
        name = self._document.type_name(export.path, export.name, export.namespace)
        self._sections["records"][name] = Entry(
            export.path, doc=doc, runtime=export.path, fields=written
        )
        return Written(name)

    def _fill(self, export: Export, entry: Entry) -> None:
        cls, reader = export.value, self._reader(export)
        parent = next(
            (b for b in cls.__mro__ if self._classes.get(b) == Written(entry.get("extends", ""))),
            None,
        )
        inherited = self._offered.get(parent, set()) if parent else set()
        offered = self._offered[cls] = set(inherited)
        constructor = self._constructor(export, reader, entry)
        properties: dict[str, Entry] = {}
        for attribute in reader.attributes(constructor):
            with self._leaving_out(path := f"{export.path}.{attribute.name}"):
                if attribute.name not in inherited:
                    name = self._document.member_name(path, attribute.name, "value", properties)
                    properties[name] = self._property(path, name, attribute, export)
                    offered.add(attribute.name)
        methods: dict[str, Entry] = {}
        for method in reader.methods():
            with self._leaving_out(path := f"{export.path}.{method.name}"):
                if method.name not in inherited:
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
        with self._leaving_out(path):
            self._document.require(path)
            if inspect.isabstract(cls) or cls.__flags__ & _NOT_INSTANTIABLE:
                return found
            if not found:
                raise InexpressibleError("it has no signature, stub or typed docstring")
            place = Place(export.name, export.name, owner=cls)
            params = self._parameters.of(export.path, found.arguments, place, doc)
            entry["constructor"] = Entry(path, params=params)
        return found

    def _property(self, path: str, name: str, attribute: Attribute, owner: Export) -> Entry:
        place, hint = Place(name, owner.name, owner=owner.value), attribute.hint or ANY
        text = self._parameters.result(Signature((), hint, attribute.is_guessed), place)
        if not text:
            raise InexpressibleError("its type is None")
        is_settable = False
        with suppress(InexpressibleError):
            given = self._types.of(hint, place) if attribute.is_settable else None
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
        place = Place(name, method.name, owner=owner.value)
        examples = f"{method.doc}\n\n{inspect.getdoc(owner.value) or ''}"
        return Entry(
            path,
            doc=_doc(method.doc, method.name),
            runtime=_other_name(name, method.name),
            static=method.is_static,
            call_operator=method.name == "__call__",
            **self._callable(path, method.function, found, place, examples),
        )


def _other_name(name: str, own: str) -> str | None:
    return own if own != name else None


def _doc(text: str, name: str) -> str:
    return docstrings.summary(inspect.cleandoc(text)) or f"`{name}`."
