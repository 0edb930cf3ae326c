"""Reads one YAML file into containers that know their lines, and holds it to the schema."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, SequenceNode

from mxloom_generator.problems import Location, Problem, SpecError, suggestion


class Table(dict[str, Any]):
    """A YAML mapping."""

    def __init__(self, location: Location) -> None:
        super().__init__()
        self.location = location
        self.key_locations: dict[str, Location] = {}

    def at(self, key: str) -> Location:
        return self.key_locations.get(key, self.location)

    def entries(self, key: str) -> Iterator[tuple[str, Any, Location]]:
        """The names, values and places in the mapping under `key`, if there is one."""
        for name, value in self.get(key, {}).items():
            yield name, value, self[key].at(name)


def parse_value(text: str) -> Any:
    """A default, as it is written after the `=` of a parameter."""
    return _yaml().load(text)


def read_document(path: Path) -> Table:
    file = str(path)
    problems: list[Problem] = []
    try:
        root = _yaml().compose(path.read_text(encoding="utf-8-sig"))
        document = _build(root, file, problems) if root else Table(Location(file, 1))
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise SpecError([Problem(Location(file, line), f"bad YAML: {error.problem}")]) from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise SpecError([Problem(Location(file, line), "this is not UTF-8")]) from None
    except (YAMLError, OSError, RecursionError) as error:
        raise SpecError([Problem(Location(file, 1), f"cannot be read: {error}")]) from None
    for violation in _validator().iter_errors(document):
        problems += _explain(violation, document, Location(file, 1))
    if problems:
        raise SpecError(problems)
    assert isinstance(document, Table)
    return document


def _yaml() -> YAML:
    return YAML(typ="safe", pure=True)


@cache
def _constructor() -> Any:
    return _yaml().constructor


@cache
def _validator() -> Draft202012Validator:
    return Draft202012Validator(json.loads(Path(__file__).with_name("schema.json").read_text()))


def _build(node: Any, file: str, problems: list[Problem]) -> Any:
    if isinstance(node, SequenceNode):
        return [_build(item, file, problems) for item in node.value]
    if not isinstance(node, MappingNode):
        return _constructor().construct_non_recursive_object(node)
    table = Table(Location(file, node.start_mark.line + 1))
    for key_node, value_node in node.value:
        key, location = str(key_node.value), Location(file, key_node.start_mark.line + 1)
        if key in table:
            problems.append(Problem(location, f"'{key}' is already on line {table.at(key).line}"))
        table[key] = _build(value_node, file, problems)
        table.key_locations[key] = location
    return table


def _explain(violation: ValidationError, value: Any, location: Location) -> Iterator[Problem]:
    subject = "the file"
    for step in violation.absolute_path:
        if isinstance(value, Table):
            location, subject = value.at(str(step)), f"'{step}'"
        value = value[step]
    if violation.validator == "additionalProperties":
        schema: Any = violation.schema
        for key in value.keys() - schema["properties"].keys():
            hint = suggestion(key, schema["properties"])
            yield Problem(value.at(key), f"unknown key '{key}' in {subject}{hint}")
    elif "propertyNames" in violation.schema_path and violation.instance in value:
        yield Problem(value.at(violation.instance), f"'{violation.instance}' is not a valid name")
    else:
        yield Problem(location, f"in {subject}: {violation.message}")
