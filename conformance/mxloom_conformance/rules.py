"""The rules of behaviour, which the spec keeps as one file for each family."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from mxloom_toolchain import layout


class RuleFileError(Exception):
    """The message names the file and the cause."""


@dataclass(frozen=True)
class Rule:
    id: str
    family: str
    """The title of its file."""
    title: str
    text: str
    difference: str | None = None
    """What MXNet does instead, where mxloom departs from it on purpose."""


def load_rules(folder: Path | None = None) -> Mapping[str, Rule]:
    """By id, in the order of the manual."""
    families = [(_read(path), path) for path in (folder or layout.spec() / "rules").glob("*.yaml")]
    rules: dict[str, Rule] = {}
    for family, path in sorted(families, key=lambda pair: pair[0]["position"]):
        for rule_id, fields in family["rules"].items():
            place = f"{path}:{family['rules'].lc.key(rule_id)[0] + 1}"
            if not re.fullmatch(r"[A-Z]+-[1-9]\d*", str(rule_id)):
                raise RuleFileError(f"{place}: '{rule_id}' is not an id like KV-1")
            if rule_id in rules:
                raise RuleFileError(f"{place}: {rule_id} is declared twice")
            rules[rule_id] = Rule(rule_id, family["title"], **_checked(fields, place))
    return rules


def _read(path: Path) -> Any:
    try:
        family = YAML().load(path)
    except YAMLError as error:
        raise RuleFileError(f"{path}: {error}") from error
    match family:
        case {"title": str(), "position": int(), "rules": dict()}:
            return family
    raise RuleFileError(f"{path}:1: a file of rules needs a title, a position and rules")


def _checked(fields: object, place: str) -> dict[str, str]:
    if isinstance(fields, dict) and fields.keys() - {"difference"} == {"title", "text"}:
        return {str(name): str(text).strip() for name, text in fields.items()}
    raise RuleFileError(f"{place}: a rule has a title, a text and perhaps a difference")
