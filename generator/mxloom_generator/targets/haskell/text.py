"""Haskell's comments and line breaks."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache

from mxloom_generator.rendering import wrap

_WIDTH = 100


@cache
def markup(text: str) -> str:
    """The spec's text as Haddock, with everything escaped but code spans."""
    escaped = re.sub(
        r"""[\\/"@<#$]|\[(?=[^]]*]\()|(?<!\w)'|_(?=_)|^[\[*=>|^-]""",
        r"\\\g<0>",
        text,
        flags=re.MULTILINE,
    )
    return re.sub(r"`([^`]*)`", r"@\1@", escaped)


@cache
def haddock(text: str, indent: int = 0) -> str:
    margin = " " * indent
    first, *rest = wrap(text, _WIDTH - indent - len("-- | ")) or [""]
    lines = [f"{margin}-- | {first}", *(f"{margin}-- {line}" for line in rest)]
    return "\n".join(line.rstrip() for line in lines)


def names_in(code: str) -> set[str]:
    """The identifiers outside comments."""
    return set(re.findall(r"\w+", re.sub(r"(?m)^ *--.*", "", code)))


def bracketed(items: Iterable[object], brackets: str, indent: int) -> str:
    """A list or a tuple that starts in column `indent`: on one line, or an item a line."""
    spelled = [str(item) for item in items]
    opening, closing = brackets[0], brackets[1]
    line = f"{opening}{', '.join(spelled)}{closing}"
    if indent + len(line) + len(" =>") <= _WIDTH:
        return line
    margin = "\n" + " " * indent
    return f"{opening} {f',{margin}  '.join(spelled)}{margin}{closing}"
