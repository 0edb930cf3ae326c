"""Drafts each export of the modules: a function, a constant, an exception or another class."""

from __future__ import annotations

import inspect
from contextlib import suppress
from inspect import Parameter
from typing import Any

from mxloom_generator.drafting import docstrings, hints
from mxloom_generator.drafting.classes import Classes
from mxloom_generator.drafting.definitions import Definitions
from mxloom_generator.drafting.document import Document, Entry, InexpressibleError
from mxloom_generator.drafting.hints import Hint
from mxloom_generator.drafting.signatures import Argument, signature
from mxloom_generator.drafting.surface import Export
from mxloom_generator.drafting.types import Place
from mxloom_generator.loader import prelude
from mxloom_generator.rendering import snake_case

_BUILT_IN_KINDS = {
    ValueError: "value",
    TypeError: "type",
    IndexError: "index",
    KeyError: "key",
    OSError: "io",
}
_SCALARS = (bool, int, float, str, bytes)


class Members:
    def __init__(self, document: Document, definitions: Definitions) -> None:
        self._document, self._definitions = document, definitions
        self._surface, self._sections = document.surface, document.sections
        self._classes = Classes(document, definitions)
        self._kinds: dict[type, str] = {}
        self._fields: dict[str | None, set[str]] = {}
        """Python's names of each kind's fields, with its ancestors'."""

    def add_all(self) -> bool:
        """Whether the document is whole, and need not be drafted again."""
        for export in self._surface.exports.values():
            with self._document.leaving_out(export.path):
                if not isinstance(export.value, type):
                    self._function(export)
                elif issubclass(export.value, BaseException):
                    self._error(export)
                else:
                    self._classes.of(export.value)
        self._classes.fill_all()
        for export in self._surface.constants:
            with self._document.leaving_out(export.path):
                self._constant(export)
        return not self._classes.note_hierarchy()

    def _function(self, export: Export) -> None:
        value, doc = export.value, inspect.getdoc(export.value) or ""
        written = self._definitions.of(value, export.path)
        is_bound = inspect.ismethod(value) and self._definitions.find(export.path) is not written
        found = signature(self._definitions, value, written, is_bound, doc)
        place = Place(export.name, export.name)
        keys = self._classes.parameters.of_callable(export.path, value, found, place, doc)
        namespace = self._document.namespace(export.namespace)
        functions = self._sections["functions"]
        name = self._document.member_name(export.path, export.name, "function")
        # One file has one entry for a name, so a namesake in another namespace is respelled.
        key = f"{snake_case(namespace)}_{name}" if name in functions else name
        functions[key] = Entry(
            export.path,
            doc=docstrings.description(doc, export.name),
            namespace=namespace,
            spelled=name if key != name else None,
            runtime=export.path,
            **keys,
        )

    def _constant(self, export: Export) -> None:
        place = Place(export.name, export.name, is_result=True, is_inner=True)
        written = self._classes.types.of(_hint_of_data(export.value), place)
        namespace, constants = (
            self._document.namespace(export.namespace),
            self._sections["constants"],
        )
        name = self._document.member_name(export.path, export.name, "VALUE", constants)
        keys = {"type": written.text, "namespace": namespace, "runtime": export.path}
        constants[name] = Entry(export.path, True, **keys, doc=f"`{export.name}`.")

    def _error(self, export: Export) -> str:
        cls, errors = export.value, self._sections["errors"]
        if issubclass(cls, Warning) or not issubclass(cls, Exception):
            raise InexpressibleError("it is a warning, which each language logs")
        if cls not in self._kinds:
            parent = next((_BUILT_IN_KINDS[b] for b in cls.__mro__ if b in _BUILT_IN_KINDS), None)
            if known := next((b for b in cls.__mro__[1:] if id(b) in self._surface.exports), None):
                with suppress(InexpressibleError):
                    parent = self._error(self._surface.exports[id(known)])
            name = self._document.type_name(export.path, export.name, export.namespace)
            kind = snake_case(name).removesuffix("_error").removesuffix("_exception")
            if kind in errors or kind in prelude.error_kinds():
                kind = f"own_{snake_case(name)}"
            fields = self._error_fields(export, kind, parent)
            doc = docstrings.description(cls.__doc__ or "", export.name)
            errors[kind] = Entry(
                export.path,
                not fields,
                name=name,
                parent=parent,
                runtime=export.path,
                doc=doc,
                fields=fields,
            )
            self._kinds[cls] = kind
        return self._kinds[cls]

    def _error_fields(self, export: Export, kind: str, parent: str | None) -> dict[str, Any]:
        """Its annotated attributes that are scalars. An instance may lack any of them."""
        inherited = self._fields.get(parent, set())
        fields = [
            Argument(each.name, Parameter.KEYWORD_ONLY, None, each.hint)
            for each in self._classes.reader(export).attributes(None)
            if each.hint and not each.is_guessed and each.name not in inherited
            if len(choices := set(each.hint.choices) - {hints.NONE}) == 1
            and choices.pop().origin in _SCALARS
        ]
        self._fields[kind] = inherited | {each.name for each in fields}
        place = Place(export.name, export.name, is_result=True)
        return self._classes.parameters.of(export.path, fields, place, "")


def _hint_of_data(value: Any) -> Hint:
    if type(value) in _SCALARS and not (type(value) is int and abs(value) >= 2**63):
        return Hint(type(value))
    if type(value) in (list, tuple, set, frozenset, dict) and value:
        parts = (value.keys(), value.values()) if isinstance(value, dict) else (value,)
        kinds = [set(map(_hint_of_data, part)) for part in parts]
        if all(len(each) == 1 for each in kinds):
            return Hint(
                dict if isinstance(value, dict) else list, tuple(each.pop() for each in kinds)
            )
    raise InexpressibleError("it is a constant that is not plain data of one type")
