"""Settings as the strings that graphs store, in the spellings of every MXNet front end."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from mxloom_runtime.abi import types

_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def to_text(value: Any) -> str:
    return str(tuple(value) if isinstance(value, list) else value)


def from_text(text: str, type_: types.Type) -> Any:
    """Text that does not parse is returned unchanged, for the type check to reject."""
    text = text.strip()
    if isinstance(type_, types.Optional):
        return None if text == "None" else from_text(text, type_.item)
    if isinstance(type_, types.List):
        items = [] if text == "None" else text.strip("()[]").split(",")
        return [from_text(item, type_.item) for item in items if item.strip()]
    if type_ is types.BOOL:
        return _BOOLEANS.get(text.lower(), text)
    if type_ in (types.INT, types.FLOAT):
        digits = text.removesuffix("L")
        with suppress(ValueError):
            if -(2**63) <= int(digits) < 2**63:
                return int(digits)
        with suppress(ValueError):
            return float(digits)
    return text
