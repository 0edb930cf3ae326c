"""Reads the signatures of libmxnet's functions from the spec's folder `libmxnet`."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mxloom_generator.problems import Location, Problem, SpecError

C_TYPES = {
    "bool": "bool",
    "int": "int",
    "u32": "uint32_t",
    "i64": "int64_t",
    "u64": "uint64_t",
    "size": "size_t",
    "float": "float",
    "string": "const char *",
    "bytes": "const void *",
    "pointer": "void *",
    "callback": "any_function *",
}
_SIGNATURE = re.compile(r"(\w+)\((.*)\)", re.DOTALL)
_PARAMETER = re.compile(
    r"(?:(?P<mode>out|inout|fill) )?(?P<type>\w+)(?P<optional>\?)? (?P<name>\w+)"
    r"(?P<list>\[(?P<length>\w*)(?P<adjustment>\+1|\|1)?\](?P<inner>\[\])?)?"
)


@dataclass(frozen=True)
class Parameter:
    name: str
    type: str
    mode: str
    is_optional: bool
    depth: int
    """0 for a single value, 1 for a list, 2 for a list of lists. Bytes are a single value."""
    length: str | None
    """The parameter that gives its length, or whose last item does."""
    adjustment: str | None


@dataclass(frozen=True)
class Function:
    name: str
    target: str
    parameters: Mapping[str, Parameter]

    def is_count(self, parameter: Parameter) -> bool:
        lengths = {each.length for each in self.parameters.values()}
        return parameter.name in lengths and not parameter.depth

    @property
    def inputs(self) -> list[Parameter]:
        """What the implementation is given."""
        return [
            each
            for each in self.parameters.values()
            if each.mode in ("in", "inout") and not self.is_count(each) and each.name[0] != "_"
        ]

    @property
    def results(self) -> list[Parameter]:
        """What the implementation returns."""
        return [p for p in self.parameters.values() if p.mode != "in" and not self.is_count(p)]


def read_table(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8"))
    except (OSError, ValueError) as error:
        raise SpecError([Problem(Location(str(path), 1), str(error))]) from None


def read_functions(path: Path, handles: Collection[str]) -> Iterator[Function]:
    for module, entries in read_table(path).items():
        for name, signature in entries.items():
            try:
                yield _function(name, module, signature, handles)
            except ValueError as error:
                line = path.read_text("utf-8").partition(f"\n{name} =")[0].count("\n") + 2
                raise SpecError([Problem(Location(str(path), line), f"{name}: {error}")]) from None


def _function(name: str, module: str, signature: str, handles: Collection[str]) -> Function:
    if not (match := _SIGNATURE.fullmatch(signature)):
        raise ValueError("write it as function(parameters)")
    listed = [_parameter(text.strip()) for text in match[2].split(",") if text.strip()]
    parameters = {each.name: each for each in listed}
    if len(parameters) < len(listed):
        raise ValueError("two parameters have one name")
    for each in listed:
        if each.type not in C_TYPES and each.type not in handles:
            raise ValueError(f"unknown type '{each.type}'")
        needs_length = each.type == "bytes" or (each.depth and each.mode != "out")
        if (each.length or needs_length) and each.length not in parameters:
            raise ValueError(f"no parameter gives the length of '{each.name}'")
    return Function(name, f"{module}.{match[1]}", parameters)


def _parameter(text: str) -> Parameter:
    if not (match := _PARAMETER.fullmatch(text)):
        raise ValueError(f"cannot read the parameter '{text}'")
    depth = bool(match["list"] and match["type"] != "bytes") + bool(match["inner"])
    return Parameter(
        match["name"],
        match["type"],
        match["mode"] or "in",
        bool(match["optional"]),
        depth,
        match["length"] or None,
        match["adjustment"],
    )
