"""Reads one YAML file, and reports its errors with a line and a suggestion."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from mxloom_generator.loader.yaml_loader import MAX_NESTING, SpecLoader, Table
from mxloom_generator.problems import Location, Problem, SpecError

__all__ = ["MAX_NESTING", "Table", "parse_value", "read_document"]

_ADVICE = {
    "recursive": "move the alias out of its own anchor",
    "mapping values": "put text that holds ': ' in quotes",
    "tab": "indent with spaces",
    "cannot start any token": "indent with spaces, and quote text that begins with a sign",
    "',' or": "close the bracket, and quote text inside it that holds brackets or braces",
    "escape": "write a backslash twice, or use single quotes",
    "nesting depth": "a value is too deep, so flatten it",
    "end of stream": "close the quotes",
    "undefined alias": "define its &anchor above, or quote text that begins with *",
}


@cache
def parse_value(text: str) -> Any:
    """A default, as it is written after the `=` of a parameter. Raises `SpecError`."""
    return _load("", text, [])


def read_document(path: Path, problems: list[Problem]) -> Table:
    """Raises `SpecError` if the file is unusable, and adds recoverable errors to `problems`."""
    file = str(path)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise _mistake(file, line, "this is not UTF-8; save the file in that encoding") from None
    except OSError as error:
        raise _mistake(file, 1, f"{error.strerror}; make it a readable file") from None
    document = _load(file, text, problems)
    if not isinstance(document, Table | None):
        raise _mistake(file, 1, "the file is no mapping; begin it with a key, such as `functions:`")
    return document or Table(Location(file, 1))


def _load(file: str, text: str, problems: list[Problem]) -> Any:
    try:
        loader: Any = SpecLoader(file, text, problems)
        document = loader.get_data()
        if loader.check_data():
            second = Location(file, loader.peek_event().start_mark.line + 1)
            cause = "a second document begins here; give it a file of its own"
            problems.append(Problem(second, cause))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        found = (advice for sign, advice in _ADVICE.items() if sign in str(error.problem))
        advice = next(found, "check the indentation, and quote text that has punctuation")
        raise _mistake(file, line, f"bad YAML: {error.problem}; {advice}") from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        cause = f"bad YAML: it holds the character U+{error.character:04X}; remove that"
        raise _mistake(file, line, cause) from None
    except ValueError as error:
        raise _mistake(file, 1, f"bad YAML: {error}; check the escapes") from None
    return document


def _mistake(file: str, line: int, cause: str) -> SpecError:
    return SpecError([Problem(Location(file, line), cause)])
