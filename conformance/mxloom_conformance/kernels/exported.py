"""Each operator's ONNX form must give the operator's results in ONNX Runtime."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

from mxloom_conformance.checker import Checker
from mxloom_conformance.operators.cases import Case, load_cases, operators
from mxloom_conformance.operators.in_onnx import verify_in_onnx
from mxloom_conformance.scenarios import Scenario

_DEPEND_ON_TRAINING = ("BatchNorm", "Dropout", "LeakyReLU", "RNN")


def scenarios() -> Iterator[Scenario]:
    for name, operator in operators().items():
        cases = [c for c in load_cases().get(name, ()) if c.core and c.expected and not c.own]
        if cases and operator.onnx:
            yield Scenario(f"{name} in ONNX", (), functools.partial(_verify, cases))


def _verify(cases: list[Case], check: Checker) -> None:
    for case in cases:
        with check.session.transcript.aside():
            verify_in_onnx(check, case, _expected(case))


def _expected(case: Case) -> list[Any] | None:
    """A file computes as outside training, where the recording may not apply."""
    assert case.expected
    if case.training and any(name in case.name for name in _DEPEND_ON_TRAINING):
        return None
    return list(map(np.array, case.expected.outputs, case.expected.dtypes))
