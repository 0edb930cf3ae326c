"""Lays out C text: comments, string literals and long parameter lists."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from functools import cache

from mxloom_generator.model import Constant, Param
from mxloom_generator.rendering import wrap

_WIDTH = 100


@cache
def comment(text: str, indent: int = 0) -> str:
    """A documentation comment, escaped so that the text cannot close it. `@` tags start a line."""
    text = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?\?)(?=/)", " ", text)
    prose, *tags = re.split(r"\n(?=@)", text)
    width = _WIDTH - indent - len("/**  */")
    lines = wrap(prose, width)
    if tags:
        lines += ["", *(line for tag in tags for line in wrap(tag, width))]
    if len(lines) == 1:
        return f"/** {lines[0]} */"
    return f"\n{' ' * indent}".join(["/**", *(f" * {line}".rstrip() for line in lines), " */"])


def literal(text: str) -> str:
    def escaped(byte: int) -> str:
        return chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}"

    return '"' + "".join(map(escaped, text.encode())) + '"'


def declare(c_type: str, name: str) -> str:
    return f"{c_type}{name}" if c_type.endswith("*") else f"{c_type} {name}"


def signature(head: str, parameters: Iterable[str], indent: int = 0) -> str:
    """`head(a, b)` on one line if it fits, and else with the parameters filled in below."""
    parameters = list(parameters)
    whole = f"{head}({', '.join(parameters)})"
    if indent + len(whole) < _WIDTH:
        return whole
    margin = " " * (indent + 3)
    lines = [margin]
    for parameter in parameters:
        if lines[-1] != margin and len(lines[-1]) + len(parameter) + 3 > _WIDTH:
            lines.append(margin)
        lines[-1] += f" {parameter},"
    return "\n".join([f"{head}(", *lines]).removesuffix(",") + ")"


def about(param: Param, note: str = "") -> str:
    default = "" if param.required else f"Default: {_shown(param.default)}."
    return " ".join(" ".join([param.doc, note, default]).split())


def _shown(value: Constant) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(_shown, value))})"
    return "none" if value is None else json.dumps(value, ensure_ascii=False)
