"""The spec's text as C#'s doc comments and literals."""

from __future__ import annotations

import json
import re
from xml.sax.saxutils import escape

from mxloom_generator.rendering import wrap
from mxloom_generator.targets.csharp import idioms
from mxloom_generator.targets.csharp.naming import parameter


def xml_text(text: str) -> str:
    verbatim = idioms.current().verbatim

    def code(match: re.Match[str]) -> str:
        is_name = re.fullmatch(r"[a-z]+(_[a-z]+)+", match[1]) and match[1] not in verbatim
        return f"<c>{parameter(match[1]) if is_name else match[1]}</c>"

    return re.sub(r"`([^`]+)`", code, escape(text))


def string(text: str) -> str:
    return json.dumps(text)


def project_text(text: str) -> str:
    """For a property of a project, in which MSBuild would expand `$(...)` and its kin."""
    return escape(re.sub(r"[%$@]", lambda found: f"%{ord(found[0]):X}", " ".join(text.split())))


def element(tag: str, text: str, indent: int, attributes: str = "") -> list[str]:
    lines = wrap(xml_text(text), 116 - indent)
    one_line = f"/// <{tag}{attributes}>{' '.join(lines)}</{tag}>"
    if len(one_line) + indent <= 120:
        return [one_line]
    return [f"/// <{tag}{attributes}>", *(f"/// {x}".rstrip() for x in lines), f"/// </{tag}>"]


def summary(text: str, indent: int) -> str:
    return "\n".join(element("summary", text, indent))
