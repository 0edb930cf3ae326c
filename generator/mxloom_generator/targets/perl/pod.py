"""The spec's documentation as POD."""

from __future__ import annotations

import re
import textwrap

from mxloom_generator.model import Function, Param
from mxloom_generator.rendering import wrap
from mxloom_generator.targets.perl.naming import Names
from mxloom_generator.targets.perl.typemap import documented, literal
from mxloom_generator.typesystem import Primitive

_WIDTH = 100


def paragraphs(text: str) -> str:
    """Text stays text: nothing in it becomes a command or a formatting code."""
    text = re.sub(r"`([^`\n]+)`", r"C<\1>", _escaped(text))
    return "\n".join(re.sub(r"^=", "Z<>=", line.lstrip()) for line in wrap(text, _WIDTH))


def code(text: str) -> str:
    if re.search(r">>|[A-Z]<", text):
        return f"C<{_escaped(text)}>"
    return f"C<< {text} >>"


def _escaped(text: str) -> str:
    return re.sub(r"[<>]", lambda found: "E<lt>" if found[0] == "<" else "E<gt>", text)


def usage(callee: str, function: Function) -> str:
    """A call with the required arguments by position, and the others by name with defaults."""
    arguments = ["sub { ... }"] if function.returns is Primitive.SCOPE else []
    by_position = True
    for param in function.params:
        by_position &= param.required
        if param.variadic or param.keywords:
            arguments.append(f"{'@' if param.variadic else '%'}{param.name}")
        elif by_position:
            arguments.append(f"${param.name}")
        else:
            value = f"${param.name}" if param.required else literal(param.default)
            arguments.append(f"{param.name} => {value}")
    # No-break spaces keep each pair on one line.
    joined = ", ".join(argument.replace(" ", "\xa0") for argument in arguments)
    call = f"{callee}( {joined} )" if arguments else callee
    lines = textwrap.fill(call, _WIDTH, initial_indent=" " * 4, subsequent_indent=" " * 8)
    return lines.replace("\xa0", " ")


def item(names: Names, param: Param) -> tuple[str, str]:
    return f"{code(param.name)}: {code(documented(names, param.type))}", paragraphs(param.doc)


def result(names: Names, function: Function) -> str:
    if function.returns is None:
        return ""
    if function.returns is Primitive.SCOPE:
        return "Runs the code in that scope, and returns what it returns."
    returns = f"Returns {code(documented(names, function.returns))}"
    return f"{returns}, or its fields in list context." if function.spread else f"{returns}."
