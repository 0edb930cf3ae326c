"""What Python programs do with initializers besides calling them."""

from __future__ import annotations

import json
import os
from typing import Any

from mxloom._support.calls import call
from mxloom._support.objects import Object

__all__ = ["LoadIdioms", "SettingsIdioms"]


class SettingsIdioms(Object):
    def __getattr__(self, name: str) -> Any:
        if name != "_kwargs":
            raise AttributeError(f"'{type(self).__name__}' object has no attribute '{name}'")
        return json.loads(call("Initializer.dumps", self))[1]

    def init_weight(self, name: str | None, array: Any) -> None:
        """Fills a weight."""
        call("Initializer.init_weight", self, name or "", array)

    _init_weight = init_weight

    def _init_bilinear(self, name: str | None, array: Any) -> None:
        from mxloom import initializer

        initializer.Bilinear().init_weight(name, array)


class LoadIdioms(Object):
    def _construct(self, key: str, *arguments: Any) -> None:
        if key == "Load.new" and isinstance(arguments[1], str | os.PathLike):
            arguments = (arguments[0], call("nd.load", arguments[1]), *arguments[2:])
        super()._construct(key, *arguments)
