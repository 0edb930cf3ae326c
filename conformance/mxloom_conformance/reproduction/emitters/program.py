"""Puts the bodies of sequences into their language's template, with the helpers that they use."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from pathlib import Path

import jinja2

from mxloom_conformance.reproduction.emitters.statements import Body
from mxloom_conformance.reproduction.emitters.syntax import Syntax
from mxloom_conformance.reproduction.sequence import Sequence, nodes

_COMMENT_WIDTH = 97
_PACKAGE = "MXLoom."


def write(syntax: Syntax, sequences: Iterable[Sequence], comment: str) -> str:
    sequences = list(sequences)
    bodies = ["\n".join(syntax.indented(Body(syntax, each).write())) for each in sequences]
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    numbered = {f"sequence{number}": body for number, body in enumerate(bodies, 1)}
    return environment.get_template(f"{syntax.language}.jinja").render(
        comment="\n".join(f"{syntax.comment} {line}".rstrip() for line in _lines(comment)),
        bodies=numbered if bodies[1:] else {"reproduce": bodies[0]},
        checks=sum(bool(node.expectation) for each in sequences for node in nodes(each.calls)),
        used=syntax.used,
        imports=sorted(name[len(_PACKAGE) :] for name in syntax.used if name.startswith(_PACKAGE)),
        classes=syntax.classes,
        errors=syntax.table["errors"].values(),
    )


def _lines(comment: str) -> list[str]:
    """Indented ASCII lines, since some languages act on `coding:` or `line 1` in a comment."""
    lines = []
    for line in comment.split("\n"):
        plain = "".join(each if " " <= each <= "~" else ascii(each)[1:-1] for each in line)
        lines += textwrap.wrap(plain, _COMMENT_WIDTH, subsequent_indent="  > ") or [""]
    return ["A failure that mxloom's conformance suite found.", "", *lines]
