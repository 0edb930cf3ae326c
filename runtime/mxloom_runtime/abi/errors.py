"""Converts an exception to the value from which a host builds its own error."""

from __future__ import annotations

import re
import traceback
from typing import Any

from mxloom_runtime.abi import adapting
from mxloom_runtime.abi.catalog import catalog
from mxloom_runtime.abi.failure import Axis, Failure, Part
from mxloom_runtime.abi.host import HostError
from mxloom_runtime.abi.types import MismatchError
from mxloom_runtime.abi.wire import OMITTED, Encoder

# NumPy raises MemoryError only for sizes that do not overflow.
_BEYOND_MEMORY = re.compile(
    "array is too big|Maximum allowed (size|dimension)|iterator is too large"
    "|Python int too large to convert to C"
)
_BUILT_IN_KINDS = {ValueError: "value", TypeError: "type", IndexError: "index", KeyError: "key"}


def error_value(error: BaseException) -> list[Any]:
    report = _report(error)
    if not (declared := catalog.error_fields.get(report[0])):
        return report
    values = []
    for field in declared:
        name = field.runtime or field.name
        value = getattr(error, name, OMITTED)
        value = error.fields.get(name, value) if isinstance(error, Failure) else value
        try:
            values.append(field.convert(adapting.from_package(field.type, value)))
            (trial := Encoder(catalog.class_id)).encode(values[-1])
            trial.take_back()
        except (MismatchError, Failure) as mismatch:
            cause = f"{report[1]} (its field '{field.name}' does not fit the spec: {mismatch})"
            return _report(Failure(cause, kind="library"))
    return [*report, values]


def _report(error: BaseException) -> list[Any]:
    if isinstance(error, Failure):
        return [error.kind, str(error), list(map(_wire_part, error.parts)), None]
    if isinstance(error, HostError):
        return ["error", str(error), [str(error)], error.cause]
    kind, message = _kind_and_message(error)
    return [kind, message, [message], None]


def _kind_and_message(error: BaseException) -> tuple[str, str]:
    message, classes = str(error), type(error).__mro__
    for cls in () if catalog.raises_only_failures else classes:
        if declared := catalog.error_kind(cls):
            return declared, message
    if isinstance(error, OSError):
        return "io", f"{error.filename}: {error.strerror}" if error.filename else message
    if isinstance(error, MemoryError):
        return "memory", message or "out of memory"
    if isinstance(error, ValueError | OverflowError) and _BEYOND_MEMORY.match(message):
        return "memory", f"an array of this size cannot be allocated: {message}"
    if isinstance(error, RecursionError):
        return (
            "error",
            "objects or calls are nested too deeply: the limit is Python's for recursion",
        )
    if isinstance(error, KeyboardInterrupt):
        return "interrupt", "interrupted"
    if catalog.raises_only_failures:
        report = "".join(traceback.format_exception(error))
        return "error", f"internal error; please report it:\n{report}"
    kind = next((_BUILT_IN_KINDS[cls] for cls in classes if cls in _BUILT_IN_KINDS), "error")
    frames = traceback.extract_tb(error.__traceback__)[-1:]
    place = "".join(f" (raised at {frame.filename}:{frame.lineno})" for frame in frames)
    return kind, f"{type(error).__name__}: {message}{place}"


def _wire_part(part: Part) -> Any:
    if isinstance(part, Axis):
        # An axis that is out of range has no column-major name.
        valid = -part.rank <= part.index < part.rank
        return part.index % part.rank - part.rank if valid else str(part)
    return tuple(map(int, part)) if isinstance(part, tuple) else str(part)
