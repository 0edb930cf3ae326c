"""Python's docstrings and line breaks."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from mxloom_generator.model import Param
from mxloom_generator.rendering import wrap
from mxloom_generator.targets.python import naming

WIDTH = 100


def docstring(text: str, indent: int, params: Sequence[Param] = ()) -> str:
    def escaped(doc: str) -> str:
        return doc.replace("\\", "\\\\").replace('"', '\\"')

    lines = wrap(escaped(text), WIDTH - indent - 6)
    if documented := [param for param in params if param.doc]:
        lines += ["", "Args:"]
        for param in documented:
            first, *rest = wrap(
                f"{naming.parameter(param.name)}: {escaped(param.doc)}", WIDTH - indent - 8
            )
            lines += [f"    {first}", *(f"        {line}" for line in rest)]
    if len(lines) == 1:
        return f'"""{lines[0]}"""'
    return '"""' + "\n".join(lines) + '\n"""'


def bracketed(head: str, items: Sequence[str], tail: str, indent: int) -> str:
    joined = ", ".join(items)
    if "\n" not in joined and indent + len(head + joined + tail) <= WIDTH:
        return head + joined + tail
    if "\n" not in joined and indent + 4 + len(joined) <= WIDTH:
        return f"{head}\n    {joined}\n{tail}"
    return head + "\n" + textwrap.indent(",\n".join(items), "    ") + f",\n{tail}"
