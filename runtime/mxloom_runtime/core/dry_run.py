"""Shows what passes between a binding and the runtime, without the work behind it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mxloom_runtime.abi.callbacks import HostFunction
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.exports import Export
from mxloom_runtime.abi.failure import Failure
from mxloom_runtime.abi.host import HostValue
from mxloom_runtime.abi.wrappers import overrides
from mxloom_runtime.core import scope


def dry_run(keys: Sequence[str], objects: Mapping[str, Any] | None) -> scope.Scope:
    def shown(value: object) -> object:
        if isinstance(value, np.ndarray | np.generic):
            return {"array": value.tolist()}
        if isinstance(value, bytes):
            return {"array": list(value)}
        if isinstance(value, HostFunction | HostValue):
            return {"function": None}
        return {
            "object": next((name for name, each in (objects or {}).items() if each is value), None)
        }

    def intercept(export: Export, values: list[Any]) -> None:
        if export.key in keys:
            arguments = export.bind(values[export.takes_receiver :]).values()
            named = {param.name: each for param, each in zip(export.params, arguments, strict=True)}
            if export.role in ("method", "getter", "setter"):
                named = {"self": values[0], **named}
            elif export.extensible and values and isinstance(values[0], list | tuple):
                named = {"overrides": values[0][1], **named}
            raise Failure(
                f"a dry run of {export.key}: {json.dumps(named, default=shown)}", kind="runtime"
            )

    return scope.changed(intercept=intercept)


def call_override(instance: object, key: str, arguments: list[Any]) -> object:
    export = catalog.export(key)
    if not (export and export.overridable and overrides(instance, export.target)):
        raise Failure(f"a {type(instance).__name__} does not override '{key}'", kind="value")
    member = getattr(instance, export.target)
    return member if export.role == "getter" else member(**export.bind(arguments))
