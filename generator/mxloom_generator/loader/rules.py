"""Reads the rules of behaviour, which the spec keeps as one file for each family."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from mxloom_generator.loader.documents import Table, read_document
from mxloom_generator.model import Rule
from mxloom_generator.problems import Location, Problem, SpecError


def read_rules(folder: Path) -> Mapping[str, Rule]:
    """By id, in the order of the manual. Raises `SpecError` with every mistake."""
    problems: list[Problem] = []
    families = []
    for path in sorted(folder.glob("*.yaml")):
        try:
            families.append(_read(path, problems))
        except SpecError as error:
            problems += error.problems
    rules: dict[str, Rule] = {}
    for family in sorted(families, key=lambda family: family["position"]):
        for rule_id, fields, location in family.entries("rules"):
            if not re.fullmatch(r"[A-Z]+-[1-9]\d*", rule_id):
                problems.append(Problem(location, f"'{rule_id}' is not an id like KV-1; rename it"))
            elif rule_id in rules:
                problems.append(Problem(location, f"{rule_id} is declared twice; renumber one"))
            elif not isinstance(fields, dict) or {*fields} - {"difference"} != {"title", "text"}:
                cause = "a rule has a title, a text and perhaps a difference; give it just those"
                problems.append(Problem(location, cause))
            else:
                texts = {name: str(text).strip() for name, text in fields.items()}
                rules[rule_id] = Rule(rule_id, family["title"], **texts)
    if problems:
        raise SpecError(problems)
    return rules


def _read(path: Path, problems: list[Problem]) -> Table:
    family = read_document(path, problems)
    match family:
        case {"title": str(), "position": int(), "rules": dict()}:
            return family
    cause = "a file of rules needs a title, a position and rules; add what it lacks"
    raise SpecError([Problem(Location(str(path), 1), cause)])
