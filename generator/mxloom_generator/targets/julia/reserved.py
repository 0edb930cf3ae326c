"""The names that the support code defines or uses, which the spec's names must avoid."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path

from mxloom_generator import support

_DEFINED = re.compile(
    r"^(?:(?:mutable )?struct|abstract type|const|function|macro|@enum|@runtime_type) "
    r"([\w!]+)(?![\w!.])|^([\w!]+)\(.*\) =",
    re.MULTILINE,
)


@cache
def _code(features: frozenset[str]) -> str:
    home = Path(__file__).with_name("support")
    roots = [home, *(home / f"with_{name}" for name in features)]
    files = [file for root in roots for file in root.glob("binding/src/abi/*")]
    text = "".join(file.read_text(encoding="utf-8") for file in files)
    return re.sub(r'(?s:""".*?""")|"[^"\n$]*"|#.*|{{.*?}}|{%.*?%}', "", text)


@cache
def defined(features: frozenset[str] = frozenset()) -> frozenset[str]:
    found = {first or second for first, second in _DEFINED.findall(_code(features))}
    return frozenset(found | {"eval", "include", "with", "workload", "subclass"})


@cache
def from_base(features: frozenset[str] = frozenset()) -> frozenset[str]:
    """The names that it uses from Base, which a declaration of the same name would shadow."""
    called = re.findall(r"(?<![\w.$@])([a-z][\w!]*)\(", _code(features))
    types = re.findall(r"(?<![\w.])([A-Z][a-z]\w*)", _code(features))
    known = {*called, *types, "Dims", "Module", "Base", "Core", "Main"}
    return frozenset(known - defined(features) - {*support.ERRORS.values()})
