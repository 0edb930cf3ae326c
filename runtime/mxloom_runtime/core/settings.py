"""Attributes stored in an object's `settings` dict, which is saved or passed on as a whole."""

from __future__ import annotations

from typing import Any


class Setting:
    """If the owner has a `check_settings`, a new value is stored only after passing it."""

    def __init__(self, key: str = "") -> None:
        self._key = key

    def __set_name__(self, owner: type, name: str) -> None:
        self._key = self._key or name

    def __get__(self, instance: Any, owner: type) -> Any:
        return self if instance is None else instance.settings[self._key]

    def __set__(self, instance: Any, value: Any) -> None:
        settings = {**instance.settings, self._key: value}
        if check := getattr(instance, "check_settings", None):
            check(settings)
        instance.settings = settings
