"""Parses JSON from a file, and rejects values that the runtime could not use or write back."""

from __future__ import annotations

import json
from typing import Any

from mxloom_runtime.core.errors import MXNetError
from mxloom_runtime.core.limits import MAX_JSON_BYTES, MAX_NESTING


def require_size(size: int, label: str) -> None:
    if size > MAX_JSON_BYTES:
        raise MXNetError(f"{label} has more than {MAX_JSON_BYTES} bytes, the limit for JSON")


def parse(text: bytes, label: str) -> Any:
    require_size(len(text), label)
    try:
        level = [document := json.loads(text)]
        for _ in range(MAX_NESTING + 1):
            if not (level := _inner_values(level)):
                return document
    except ValueError as error:
        raise MXNetError(f"{label} is not valid JSON: {error}") from None
    except RecursionError:
        pass
    raise MXNetError(f"{label} is nested more than {MAX_NESTING} deep")


def _inner_values(level: list[Any]) -> list[Any]:
    inner: list[Any] = []
    for value in level:
        if type(value) is str:
            if not value.isascii() and any("\ud800" <= each <= "\udfff" for each in value):
                raise ValueError(f"{value!a:.40} holds half of a surrogate pair")
        elif type(value) is int:
            if not -(2**63) <= value < 2**63:
                raise ValueError(f"the integer {value!s:.40} does not fit in 64 bits")
        elif type(value) is list:
            inner += value
        elif type(value) is dict:
            inner += value
            inner += value.values()
    return inner
