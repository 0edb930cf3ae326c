"""Julia's docstrings and line breaks."""

from __future__ import annotations

import re
from functools import cache

from mxloom_generator.rendering import wrap
from mxloom_generator.targets.julia import idioms

_WIDTH = 92


def escaped(text: str) -> str:
    """For a docstring, in which `$` would interpolate."""
    return text.replace("\\", "\\\\").replace("$", "\\$").replace('"""', '\\"\\"\\"')


@cache
def _as_markdown(text: str) -> str:
    """Escapes everything but code spans. A `$` would begin a formula."""
    return re.sub(r"(`[^`]*`)|[\\$*]", lambda found: found[1] or f"\\{found[0]}", text)


def paragraph(text: str) -> str:
    return escaped("\n".join(wrap(_as_markdown(idioms.current().reworded(text)), _WIDTH)))


def bullet(subject: str, text: str) -> str:
    line = (
        f"`{subject}`: {_as_markdown(idioms.current().reworded(text))}" if text else f"`{subject}`"
    )
    return escaped("- " + "\n  ".join(wrap(line, _WIDTH - 2)))


def listed(opening: str, items: list[str], closing: str, indent: int = 0) -> str:
    """On one line if that fits, and else an item to a line. The item `;` starts the keywords."""
    cut = items.index(";") if ";" in items else len(items)
    before, after = items[:cut], items[cut + 1 :]
    line = opening + ", ".join(before) + ("; " + ", ".join(after) if after else "") + closing
    if indent + len(line) <= _WIDTH and "\n" not in line:
        return line
    rows = [f"{item}," for item in before]
    if after and rows:
        rows[-1] = f"{before[-1]};"
    elif after:
        opening += ";"
    rows += [f"{item}," for item in after]
    body = "\n".join(rows).replace("\n", "\n    ")
    return f"{opening}\n    {body}\n{closing}"


def name_list(keyword: str, names: list[str]) -> str:
    """An `export`, `public` or `using` statement."""
    return "\n    ".join(wrap(f"{keyword} {', '.join(names)}", _WIDTH - 4)) if names else ""
