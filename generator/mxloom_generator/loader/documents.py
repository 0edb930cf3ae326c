"""Reads one YAML file into containers that know their lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from mxloom_generator.problems import Location, Problem, SpecError

_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
# Plain scalars mean what they do in YAML 1.2, where `no` is text and `1e-3` a number.
_WORDS = {
    spelling: value
    for word, value in {"": None, "~": None, "null": None, "true": True, "false": False}.items()
    for spelling in (word, word.title(), word.upper())
}
_INTEGER = re.compile(r"[-+]?[0-9]+(_[0-9]+)*")
_INTEGER_IN_A_BASE = re.compile(r"0x[0-9a-fA-F]+|0o[0-7]+")
_REAL = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")
# Some of these end a comment in one language or another, and none can be read.
_UNPRINTABLE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029]")
MAX_NESTING = 64
_LONGEST_NUMBER = 100
# Aliases of aliases could otherwise make a few lines stand for gigabytes.
_MAX_EXPANSION, _FREE_CHARACTERS = 10, 20_000
_ADVICE = {
    "mapping values": "put text that holds ': ' in quotes",
    "tab": "indent with spaces",
    "cannot start any token": "indent with spaces, and quote text that begins with a sign",
    "',' or": "close the bracket, and quote text inside it that holds brackets or braces",
    "escape": "write a backslash twice, or use single quotes",
    "nesting depth": "a value is too deep, so flatten it",
    "end of stream": "close the quotes",
}


class Table(dict[str, Any]):
    """A YAML mapping."""

    def __init__(self, location: Location) -> None:
        super().__init__()
        self.location = location
        self.key_locations: dict[str, Location] = {}

    def at(self, key: str) -> Location:
        return self.key_locations.get(key, self.location)

    def put(self, key: str, value: Any, location: Location) -> None:
        self[key], self.key_locations[key] = value, location

    def entries(self, key: str) -> Iterator[tuple[str, Any, Location]]:
        """The names, values and places in the mapping under `key`, if there is one."""
        for name, value in self.get(key, {}).items():
            yield name, value, self[key].at(name)


def parse_value(text: str) -> Any:
    """A default, as it is written after the `=` of a parameter. Raises `SpecError`."""
    return _Builder("", text, []).document()


def read_document(path: Path, problems: list[Problem]) -> Table:
    """Raises `SpecError` if the file is of no use, and adds lesser mistakes to `problems`."""
    file = str(path)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _mistake(file, line, "this is not UTF-8; save the file in that encoding") from None
    except OSError as error:
        raise _mistake(file, 1, f"{error.strerror}; make it a readable file") from None
    document = _Builder(file, text, problems).document()
    if not isinstance(document, Table | None):
        raise _mistake(file, 1, "the file is no mapping; begin it with a section, as `functions:`")
    return document or Table(Location(file, 1))


def _mistake(file: str, line: int, cause: str) -> SpecError:
    return SpecError([Problem(Location(file, line), cause)])


def _plain(text: str) -> Any:
    if text[:1] not in "+-.0123456789" or not text:
        return _WORDS.get(text, text)
    if len(text) > _LONGEST_NUMBER:
        return text
    if _INTEGER.fullmatch(text):
        return int(text)
    if _INTEGER_IN_A_BASE.fullmatch(text):
        return int(text, 0)
    if _NOT_FINITE.fullmatch(text):
        return float(text.replace(".", ""))
    return float(text) if _REAL.fullmatch(text) else text


class _Marked(NamedTuple):
    value: Any
    size: int
    height: int


class _Builder:
    def __init__(self, file: str, text: str, problems: list[Problem]) -> None:
        self._file, self._text, self._problems = file, text, problems
        self._anchors: dict[str, _Marked] = {}
        self._size = self._depth = self._deepest = 0

    def document(self) -> Any:
        try:
            self._next = _LOADER(self._text).get_event
            self._next()
            if isinstance(self._next(), yaml.StreamEndEvent):
                return None
            root = self._value(self._next())
            self._next()
            if isinstance(further := self._next(), yaml.DocumentStartEvent):
                self._complain(further, "a second document begins here; give it a file of its own")
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            found = (advice for sign, advice in _ADVICE.items() if sign in str(error.problem))
            advice = next(found, "check the indentation, and quote text that has punctuation")
            raise _mistake(self._file, line, f"bad YAML: {error.problem}; {advice}") from None
        except yaml.reader.ReaderError as error:
            line = self._text.count("\n", 0, self._text.find(chr(error.character))) + 1
            cause = f"bad YAML: it holds the character U+{error.character:04X}; remove that"
            raise _mistake(self._file, line, cause) from None
        except ValueError as error:
            raise _mistake(self._file, 1, f"bad YAML: {error}; check the escapes") from None
        return root

    def _at(self, event: Any) -> Location:
        return Location(self._file, event.start_mark.line + 1)

    def _complain(self, event: Any, cause: str) -> None:
        self._problems.append(Problem(self._at(event), cause))

    def _count(self, event: Any, size: int, height: int) -> None:
        """Adds a value to the document as it would be with every alias written out."""
        self._size += size
        self._deepest = max(self._deepest, self._depth + height)
        if self._deepest > MAX_NESTING:
            cause = f"a value is too deep, with more than {MAX_NESTING} levels; flatten it"
            raise SpecError([Problem(self._at(event), cause)])
        if self._size > _FREE_CHARACTERS + _MAX_EXPANSION * len(self._text):
            cause = f"aliases make the file over {_MAX_EXPANSION} times as long; use fewer"
            raise SpecError([Problem(self._at(event), cause)])

    def _value(self, event: Any) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                cause = f"nothing above is marked &{event.anchor}; quote text that begins with *"
                raise SpecError([Problem(self._at(event), cause)])
            marked = self._anchors[str(event.anchor)]
            self._count(event, marked.size, marked.height)
            return marked.value
        size, deepest, self._deepest = self._size, self._deepest, 0
        self._count(event, 1 + len(getattr(event, "value", "")), 1)
        self._depth += 1
        value = self._written(event)
        self._depth -= 1
        if event.anchor:
            height = self._deepest - self._depth
            self._anchors[event.anchor] = _Marked(value, self._size - size, height)
        self._deepest = max(self._deepest, deepest)
        return value

    def _written(self, event: Any) -> Any:
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            self._complain(event, f"'{event.tag}' is read as a tag; quote text that begins with !")
        if isinstance(event, yaml.ScalarEvent):
            return _plain(event.value) if event.implicit[0] else event.value
        if isinstance(event, yaml.MappingStartEvent):
            return self._table(self._at(event))
        items = []
        while not isinstance(item := self._next(), yaml.SequenceEndEvent):
            items.append(self._value(item))
        return items

    def _table(self, location: Location) -> Table:
        table, merged = Table(location), []
        while not isinstance(event := self._next(), yaml.MappingEndEvent):
            written = self._value(event)
            key = event.value if isinstance(event, yaml.ScalarEvent) else str(written)
            value = self._value(self._next())
            if key == "doc" and isinstance(value, str) and (found := _UNPRINTABLE.search(value)):
                self._complain(event, f"the doc holds U+{ord(found[0]):04X}; remove that character")
            if key == "<<":
                merged += value if isinstance(value, list) else [value]
            elif key in table:
                line = table.at(key).line
                self._complain(event, f"'{key}' is already on line {line}; remove or rename one")
            else:
                table.put(key, value, self._at(event))
        for source in merged:
            if not isinstance(source, Table):
                self._problems.append(Problem(location, "'<<' merges mappings; give it *anchors"))
                continue
            for key in [key for key in source if key not in table]:
                table.put(key, source[key], source.at(key))
        return table
