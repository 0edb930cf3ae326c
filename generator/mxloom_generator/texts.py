"""Tells whether text is safe to give to a function that may take it for a path."""

from __future__ import annotations

import re

_ELSEWHERE = re.compile(r"(?<![A-Za-z0-9])/|\.\.|~|\$")


def names_no_other_place(text: str | bytes) -> bool:
    """Whether it would stay inside the working folder, and is no URL."""
    return not _ELSEWHERE.search(text if isinstance(text, str) else text.decode("latin-1"))
