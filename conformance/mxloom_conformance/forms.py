"""The forms of each language's own syntax, such as `2 - a`, which drivers also serve."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from mxloom_toolchain import layout


@dataclass(frozen=True)
class Form:
    key: str
    name: str
    params: Mapping[str, str]
    """The type of each operand, as the spec writes it."""
    returns: str | None
    expressions: Mapping[str, str]
    """By language. An operand stands between angle brackets."""

    def written(self, language: str, operands: Mapping[str, str]) -> str:
        pattern = f"<({'|'.join(self.params)})>"
        return re.sub(pattern, lambda found: operands[found[1]], self.expressions[language])


@functools.cache
def load_forms() -> Mapping[str, Form]:
    table = json.loads((layout.driver("syntax") / "forms.json").read_text(encoding="utf-8"))
    return {key: Form(key, **fields) for key, fields in table["forms"].items()}
