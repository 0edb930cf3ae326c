"""Reads the rules of behaviour, which the spec keeps as one file for each family."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from mxloom_generator.model import Rule
from mxloom_generator.problems import Location, Problem, SpecError


def read_rules(folder: Path) -> Mapping[str, Rule]:
    """By id, in the order of the manual."""
    families = [(_read(path), path) for path in sorted(folder.glob("*.yaml"))]
    rules: dict[str, Rule] = {}
    for family, path in sorted(families, key=lambda pair: pair[0]["position"]):
        for rule_id, fields in family["rules"].items():
            line = family["rules"].lc.key(rule_id)[0] + 1
            if not re.fullmatch(r"[A-Z]+-[1-9]\d*", str(rule_id)):
                raise _mistake(path, line, f"'{rule_id}' is not an id like KV-1")
            if rule_id in rules:
                raise _mistake(path, line, f"{rule_id} is declared twice")
            if not isinstance(fields, dict) or fields.keys() - {"difference"} != {"title", "text"}:
                raise _mistake(path, line, "a rule has a title, a text and perhaps a difference")
            texts = {str(name): str(text).strip() for name, text in fields.items()}
            rules[rule_id] = Rule(rule_id, family["title"], **texts)
    return rules


def _read(path: Path) -> Any:
    try:
        family = YAML().load(path)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        cause = str(getattr(error, "problem", error))
        raise _mistake(path, mark.line + 1 if mark else 1, cause) from error
    match family:
        case {"title": str(), "position": int(), "rules": dict()}:
            return family
    raise _mistake(path, 1, "a file of rules needs a title, a position and rules")


def _mistake(path: Path, line: int, cause: str) -> SpecError:
    return SpecError([Problem(Location(str(path), line), cause)])
