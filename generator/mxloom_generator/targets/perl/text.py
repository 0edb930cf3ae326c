"""The spec's documentation as POD."""

from __future__ import annotations

import re
from functools import cache

from mxloom_generator.model import Function, Param
from mxloom_generator.rendering import wrap
from mxloom_generator.targets.perl import idioms
from mxloom_generator.targets.perl.naming import Names
from mxloom_generator.targets.perl.typemap import documented, literal
from mxloom_generator.typesystem import Primitive

_WIDTH = 100


@cache
def paragraphs(text: str) -> str:
    """Escapes the text, so that none of it becomes a POD command or a formatting code."""
    text = re.sub(r"`([^`\n]+)`", r"C<\1>", _escaped(text))
    return "\n".join(re.sub(r"^=", "Z<>=", line.lstrip()) for line in wrap(text, _WIDTH))


@cache
def code(text: str) -> str:
    if re.search(r">>|[A-Z]<", text):
        return f"C<{_escaped(text)}>"
    return f"C<< {text} >>"


def _escaped(text: str) -> str:
    return re.sub(r"[<>]", lambda found: "E<lt>" if found[0] == "<" else "E<gt>", text)


def arguments(function: Function) -> list[str]:
    """The required ones by position, and the others by name with defaults."""
    written = ["sub { ... }"] if function.returns is Primitive.SCOPE else []
    by_position = function.key not in idioms.current().named_only
    for param in function.params:
        by_position &= param.required
        if param.variadic or param.keywords:
            written.append(f"{'@' if param.variadic else '%'}{param.name}")
        elif by_position:
            written.append(f"${param.name}")
        else:
            value = f"${param.name}" if param.required else literal(param.default)
            written.append(f"{param.name} => {value}")
    return written


def usage(callee: str, function: Function) -> str:
    written = arguments(function)
    lines = [f"    {callee}{'(' if written else ''}"]
    for position, argument in enumerate(written, start=1):
        piece = f" {argument}{' )' if position == len(written) else ','}"
        if len(lines[-1] + piece) > _WIDTH:
            lines.append(" " * 7)
        lines[-1] += piece
    return "\n".join(lines)


def item(names: Names, param: Param) -> tuple[str, str]:
    return f"{code(param.name)}: {code(documented(names, param.type))}", paragraphs(param.doc)


def result(names: Names, function: Function) -> str:
    if function.returns is None:
        return ""
    if function.returns is Primitive.SCOPE:
        return "Runs the code in that scope, and returns what it returns."
    if form := idioms.current().forms.get(function.key):
        return idioms.current().form_descriptions[form]
    returns = f"Returns {code(documented(names, function.returns))}"
    return f"{returns}, or its fields in list context." if function.spread else f"{returns}."
