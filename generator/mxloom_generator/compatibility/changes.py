"""A difference between two versions, and the file that waives one."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from mxloom_generator.model import LANGUAGES
from mxloom_generator.problems import Location, Problem, SpecError

ALL = tuple(LANGUAGES)


@dataclass(frozen=True)
class Change:
    key: str
    """`KIND:SUBJECT`. It holds no line number, so a waiver of it stays valid."""
    text: str
    breaks: tuple[str, ...] = ()
    """The languages in which a program may stop compiling, or behave otherwise."""


def read_waivers(file: Path) -> dict[str, str]:
    """The reasons by key. A line is a key and then its reason, or a comment after `#`."""
    waivers, problems = {}, []
    lines = file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    for number, line in enumerate(lines, start=1):
        match line.split(maxsplit=1):
            case [key, *_] if key.startswith("#"):
                continue
            case [key, reason] if ":" in key:
                waivers[key] = reason.strip()
            case [_, *_]:
                cause = "this is no waiver; write a key that `mxloom diff` shows, and then a reason"
                problems.append(Problem(Location(str(file), number), cause))
    if problems:
        raise SpecError(problems)
    return waivers
