"""MXNet's recorded results: one file for each topic of the spec, and one case on each line."""

from __future__ import annotations

import dataclasses
import functools
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mxloom_conformance.coverage import library
from mxloom_conformance.packing import as_line
from mxloom_generator.model import Operator, OperatorInput

RECORD = Path(__file__).with_name("recorded")

_LEFT_OUT: dict[str, object] = {
    "dtype": "float32",
    "training": False,
    "constants": None,
    "dtypes": {},
    "core": False,
    "own": False,
    "hard": {},
}
_POSITIONS = {"indices", "index", "condition", "Embedding.data"}
_CLASS_NUMBERS = {"SoftmaxOutput.label", "softmax_cross_entropy.label"}


@functools.cache
def operators() -> Mapping[str, Operator]:
    return {operator.name: operator for operator in library().operators}


def holds_integers(operator: Operator, name: str) -> bool:
    return not (_POSITIONS | _CLASS_NUMBERS).isdisjoint((name, f"{operator.name}.{name}"))


@dataclass(frozen=True)
class Expected:
    outputs: list[Any]
    dtypes: list[str]
    """The dtypes of the outputs."""
    states: dict[str, Any]
    """The auxiliary inputs afterwards."""
    gradients: dict[str, Any]
    smooth: bool = False
    """Whether finite differences can check the gradients: not for a loss, or at a kink."""
    inferred: bool = True
    """Whether a graph knows the outputs' shapes before it has the values."""


@dataclass(frozen=True)
class Case:
    name: str
    settings: dict[str, Any]
    inputs: dict[str, Any]
    """Nested lists by name. Those of a variadic input are numbered."""
    dtype: str = "float32"
    training: bool = False
    """Whether it runs in training mode, and is differentiated."""
    expected: Expected | None = None
    """None if MXNet refused it."""
    constants: list[str] | None = None
    """The inputs that are not differentiated; by default those that hold integers."""
    dtypes: dict[str, str] = dataclasses.field(default_factory=dict)
    """The dtypes of the inputs that differ from `dtype`."""
    core: bool = False
    """Whether every run tries it. In the core cases together, every setting changes the result."""
    own: bool = False
    """Whether the result is mxloom's, because it is random or MXNet cannot give it."""
    hard: dict[str, list[str]] = dataclasses.field(default_factory=dict)
    """MXNet's packed results for each kind of hard values."""

    @property
    def operator(self) -> Operator:
        return operators()[self.name]

    @property
    def variadic(self) -> OperatorInput | None:
        return next((each for each in self.operator.inputs if each.variadic), None)

    @property
    def states(self) -> list[str]:
        return [each.name for each in self.operator.inputs if each.auxiliary]

    @property
    def arguments(self) -> list[str]:
        return [name for name in self.inputs if name not in self.states]

    @property
    def differentiated(self) -> list[str]:
        constants = self.constants
        if constants is None:
            constants = [name for name in self.arguments if holds_integers(self.operator, name)]
        return [name for name in self.arguments if self.training and name not in constants]


@functools.cache
def load_cases() -> Mapping[str, Sequence[Case]]:
    cases = defaultdict(list)
    texts = (path.read_text() for path in sorted(RECORD.glob("*.jsonl")))
    for fields in map(json.loads, "".join(texts).splitlines()):
        expected = fields.pop("expected")
        cases[fields["name"]].append(Case(**fields, expected=expected and Expected(**expected)))
    return dict(cases)


def save_cases(topic: str, cases: Iterable[Case]) -> None:
    lines = []
    for case in cases:
        fields = dataclasses.asdict(case)
        for name, default in _LEFT_OUT.items():
            if fields[name] == default:
                del fields[name]
        if case.expected and case.expected.inferred:
            del fields["expected"]["inferred"]
        lines.append(as_line(_without_zero_fractions(fields)))
    partial = RECORD / f"{topic}.partial"
    partial.write_text("".join(lines))
    partial.replace(partial.with_suffix(".jsonl"))


def _without_zero_fractions(fields: dict[str, Any]) -> dict[str, Any]:
    """An element's dtype is recorded apart from it, so `1` will do for `1.0`."""
    arrays = json.dumps({name: fields[name] for name in ("inputs", "expected")})
    return fields | dict(json.loads(re.sub(r"(?<=\d)\.0\b", "", arrays)))
