"""Compares two versions of a library, and says whose programs each change breaks."""

from __future__ import annotations

from dataclasses import replace

from mxloom_generator.compatibility import calls, declarations
from mxloom_generator.compatibility.changes import Change
from mxloom_generator.model import LANGUAGES, Library


def compare(old: Library, new: Library) -> list[Change]:
    """One change for each key, in the order of the keys."""
    found = list(declarations.compare(old, new))
    # A renamed package is one change, and not one for everything in it.
    old = replace(old, packages=new.packages, shorthand=new.shorthand)
    found += calls.compare(old, new)
    merged: dict[str, Change] = {}
    for change in found:
        broken = {*merged.get(change.key, change).breaks, *change.breaks}
        merged[change.key] = replace(change, breaks=tuple(n for n in LANGUAGES if n in broken))
    return [merged[key] for key in sorted(merged)]
