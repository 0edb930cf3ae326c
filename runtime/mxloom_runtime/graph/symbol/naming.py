"""The names and attributes that scopes give to new nodes."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Mapping

from mxloom_runtime.core import scope
from mxloom_runtime.core.scope import Scope

RESERVED = ("ctx_group", "lr_mult", "wd_mult", "force_mirroring", "mirror_stage")
"""Attributes that are stored between double underscores, and may be written without."""

# Threads outside any name scope share one counter.
_counting = threading.Lock()


def is_free_form(key: str) -> bool:
    return len(key) > 4 and key.startswith("__") and key.endswith("__")


def stored_attributes(attributes: Mapping[str, str]) -> dict[str, str]:
    return {f"__{key}__" if key in RESERVED else key: text for key, text in attributes.items()}


def attributes_in_scope(own: Mapping[str, str] | None) -> dict[str, str]:
    return {**scope.current().attributes, **stored_attributes(own or {})}


def counted(hint: str, counts: Counter[str]) -> str:
    with _counting:
        number = counts[hint]
        counts[hint] = number + 1
    return f"{hint}{number}"


def name_in_scope(name: str | None, hint: str) -> str:
    current = scope.current()
    return current.name_prefix + (name or counted(hint, current.name_counts))


def attr_scope(attributes: Mapping[str, str]) -> Scope:
    return scope.changed(attributes=attributes_in_scope(attributes))


def prefixed(prefix: str) -> Scope:
    return scope.changed(name_prefix=prefix, name_counts=Counter())


def restarted() -> Scope:
    return prefixed("")
