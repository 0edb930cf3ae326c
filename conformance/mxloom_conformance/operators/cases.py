"""MXNet's recorded results: one file for each topic of the spec, and one case on each line."""

from __future__ import annotations

import dataclasses
import functools
import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mxloom_conformance.coverage import library
from mxloom_generator.model import Operator, OperatorInput

RECORD = Path(__file__).with_name("recorded")

_POSITIONS = {"indices", "index", "condition", "Embedding.data"}
_CLASS_NUMBERS = {"SoftmaxOutput.label", "softmax_cross_entropy.label"}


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

    @property
    def operator(self) -> Operator:
        return next(each for each in library().operators if each.name == self.name)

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
        for name, default in (("constants", None), ("dtypes", {})):
            if fields[name] == default:
                del fields[name]
        lines.append(json.dumps(fields, separators=(",", ":")) + "\n")
    partial = RECORD / f"{topic}.partial"
    partial.write_text("".join(lines))
    partial.replace(partial.with_suffix(".jsonl"))
