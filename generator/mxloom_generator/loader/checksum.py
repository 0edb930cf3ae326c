"""A digest of everything that a binding and the library must agree on. Docs play no part."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Iterator

from mxloom_generator.model import Library, Param


def checksum(library: Library) -> str:
    return hashlib.sha256("\n".join(sorted(_signatures(library))).encode()).hexdigest()[:16]


def _written(params: Iterable[Param]) -> str:
    return ", ".join(
        f"{p.name}: {p.type}" + ("" if p.required else f" = {p.default}") for p in params
    )


def _signatures(library: Library) -> Iterator[str]:
    for function in library.all_functions():
        yield f"{function.role} {function.key}({_written(function.params)}) {function.returns}"
    for cls in library.objects.values():
        yield f"class {cls.name} {cls.parent} {cls.extensible}" + "".join(
            f" {name}" for name in cls.interfaces
        )
    for enum in library.enums.values():
        yield f"enum {enum.name} {enum.values}"
    for union in library.unions.values():
        yield f"union {union.name} {' | '.join(map(str, union.alternatives))}"
    for record in library.records.values():
        yield f"record {record.name}({_written(record.fields)})"
    for callback in library.callbacks.values():
        yield f"callback {callback.name}({_written(callback.params)}) {callback.returns}"
    for kind, error in library.errors.items():
        yield f"error {kind}" + f"({_written(error.fields)})" * bool(error.fields)
