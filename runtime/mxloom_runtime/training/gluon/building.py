"""Makes built-in blocks by name, with the defaults and the checks of the spec."""

from __future__ import annotations

from typing import Any

from mxloom_runtime.abi.catalog import catalog


def new(class_name: str, /, **arguments: Any) -> Any:
    return call(f"{class_name}.new", **arguments)


def call(key: str, /, **arguments: Any) -> Any:
    export = catalog.export(key)
    assert export, key
    return export.call_by_name(arguments)
