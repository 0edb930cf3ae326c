"""Between datetimes and the text in which they cross the ABI."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from mxloom._api.errors import BY_KIND

_MAX_DEPTH = 64

parsed = datetime.fromisoformat


def written(value: Any, depth: int = 0) -> Any:
    """The value with each datetime in it as text. One without a zone is in local time."""
    if isinstance(value, datetime):
        try:
            return (value if value.tzinfo else value.astimezone()).isoformat()
        except (ValueError, OverflowError):
            raise BY_KIND["value"](f"{value} needs a time zone") from None
    if depth > _MAX_DEPTH:
        raise BY_KIND["value"]("an argument is nested too deeply, or contains itself")
    if isinstance(value, Mapping):
        return {key: written(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        items = [written(item, depth + 1) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return value


def in_result(function: Any) -> Any:
    return (lambda *values: written(function(*values))) if callable(function) else function
