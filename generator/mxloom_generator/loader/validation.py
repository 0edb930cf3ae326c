"""Validates a document against the schema, and drops invalid entries so that checks can go on."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jsonschema_rs import Draft202012Validator, ValidationError

from mxloom_generator.loader.documents import Table
from mxloom_generator.problems import Location, Problem, advice_for_type, suggestion

_TYPES = {
    "string": "text",
    "object": "a mapping",
    "array": "a list",
    "boolean": "true or false",
    "number": "a finite number",
    "integer": "an integer",
}


@cache
def _schema() -> Any:
    return json.loads(Path(__file__).with_name("schema.json").read_text(encoding="utf-8"))


@cache
def _validator() -> Draft202012Validator:
    return Draft202012Validator(_schema())


def validate(document: Table, problems: list[Problem]) -> set[str]:
    """Removes what is invalid from the document, and returns the names of the removed entries."""
    violations = [_Violation(document, error) for error in _validator().iter_errors(document)]
    problems += (problem for violation in violations for problem in violation.explain())
    removed: set[str] = set()
    while violations:
        for violation in violations:
            removed.update(violation.repair())
        violations = [_Violation(document, error) for error in _validator().iter_errors(document)]
    return removed


class _Place(NamedTuple):
    holder: Table
    """The mapping that holds the value, or that holds the list which does."""
    key: str | None
    value: Any


def _places(start: _Place, path: Sequence[str | int]) -> Iterator[_Place]:
    """The values that an error path may mean.

    Older validators omit an empty key from the path, and report the key `007` as 7.
    """
    value = start.value
    if not path:
        yield start
    if isinstance(value, Table):
        for key, item in value.items():
            if not key:
                yield from _places(_Place(value, key, item), path)
            if path and _is_step(key, path[0]):
                yield from _places(_Place(value, key, item), path[1:])
    elif isinstance(value, list) and path and path[0] in range(len(value)):
        yield from _places(start._replace(value=value[int(path[0])]), path[1:])


def _is_step(key: str, step: str | int) -> bool:
    return key == step if isinstance(step, str) else bool(re.fullmatch(rf"\+?0*{step}", key))


class _Violation:
    def __init__(self, document: Table, error: ValidationError) -> None:
        self._error = error
        self._kind: Any = error.kind
        self._schema = _schema()
        for step in error.schema_path[:-1]:
            self._schema = self._schema[step]
        places = list(_places(_Place(document, None, document), error.instance_path))
        self._holder, self._key, self._value = next(
            (place for place in places if place.value == error.instance), places[-1]
        )

    def explain(self) -> Iterator[Problem]:
        subject = "the file" if self._key is None else f"'{self._key}'"
        match self._kind.name:
            case "additionalProperties":
                for key in self._kind.unexpected:
                    hint = suggestion(key, self._schema["properties"], list_all=True)
                    if self._value[key] is None and "did you mean" not in hint:
                        hint = "; inside braces, put text that has a comma in quotes"
                    yield Problem(self._value.at(key), f"unknown key '{key}' in {subject}{hint}")
            case "propertyNames":
                name = self._kind.error.instance
                cause = f"'{name}' is not a valid name; use {self._schema['description']}"
                yield Problem(self._value.at(name), cause)
            case _:
                yield Problem(self._location(), f"{subject} {self._cause()}")

    def _location(self) -> Location:
        return self._holder.at(self._key or "")

    def _cause(self) -> str:
        value, schema = self._value, self._schema
        match self._kind.name:
            case "required":
                return f"has no '{self._kind.property}'; add that key"
            case "type":
                types = [schema["type"]] if isinstance(schema["type"], str) else schema["type"]
                wanted = " or ".join(_TYPES.get(name, name) for name in types)
                given = "is empty" if value is None else f"is {value!r:.40}"
                return f"{given}, but must be {wanted}{advice_for_type(value, types[0])}"
            case "enum":
                hint = suggestion(str(value), map(str, schema["enum"]), list_all=True)
                return f"cannot be {value!r}{hint}"
            case "pattern":
                return f"cannot hold {value!r}; use {schema.get('description', schema['pattern'])}"
            case "minLength":
                return "is empty; write a sentence"
            case "minItems":
                return f"is too short; give it at least {schema['minItems']}"
            case "uniqueItems":
                again = next(item for item in value if value.count(item) > 1)
                return f"has {again!r} twice; remove one"
        return f"is wrong: {self._error.message}; see schema.json"

    def repair(self) -> list[str]:
        match self._kind.name:
            case "additionalProperties":
                table, keys = self._value, self._kind.unexpected
            case "propertyNames":
                table, keys = self._value, [self._kind.error.instance]
            case "required" if self._kind.property == "doc":
                self._value["doc"] = "Undocumented."
                return []
            case _:
                table, keys = self._holder, [self._key or ""]
        lost = [table.pop(key, None) for key in keys]
        # Removing a section removes all of its entries.
        sections = [each for each in lost if isinstance(each, Table) and self._key is None]
        return [*keys, *(name for section in sections for name in section)]
