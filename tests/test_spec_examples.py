"""The examples that the reference manual shows, through each language's binding."""

import contextlib

import pytest

from mxloom_conformance.checker import Checker
from mxloom_conformance.coverage import library
from mxloom_conformance.operators.examples import verify_example
from mxloom_conformance.protocol.session import MismatchError, Session
from mxloom_toolchain.languages import BINDINGS


@pytest.mark.parametrize(
    "name",
    [pytest.param(n, marks=() if n == "python" else pytest.mark.exhaustive) for n in BINDINGS],
)
def test_every_example_gives_its_result(name, tmp_path, skipping_if_unavailable):
    with skipping_if_unavailable():
        command = BINDINGS[name].driver_command()
    examples = [each for each in library().operators if "result" in each.example]
    failures = []
    with contextlib.closing(Session(command, 120)) as session:
        for operator in examples:
            session.reset()
            try:
                verify_example(operator, Checker(session, tmp_path, frozenset()))
            except MismatchError as error:
                failures.append(f"{operator.location}: {error}")
    assert examples and failures == []
