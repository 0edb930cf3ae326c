"""Each operator's example, and MXNet's recorded results, from an ONNX file in ONNX Runtime."""

import contextlib
import dataclasses

import numpy as np
import pytest

import mxloom as mx
from mxloom_conformance.checker import Checker
from mxloom_conformance.coverage import library
from mxloom_conformance.operators import running
from mxloom_conformance.operators.cases import load_cases
from mxloom_conformance.operators.examples import example_case
from mxloom_conformance.operators.in_onnx import verify_in_onnx
from mxloom_conformance.operators.verifying import spellings
from mxloom_conformance.protocol.session import MismatchError, Session
from mxloom_toolchain.languages import BINDINGS

SUPPORTED = set(mx.onnx.get_operator_support())
EXPORTABLE = [each for each in library().operators if each.name in SUPPORTED]
DEPEND_ON_TRAINING = ("BatchNorm", "Dropout", "LeakyReLU", "RNN")


@pytest.fixture(scope="module")
def session():
    with contextlib.closing(Session(BINDINGS["python"].driver_command(), 120)) as started:
        yield started


def cases(operator):
    if "result" in operator.example:
        # The example's result is the library's, as another test shows.
        yield example_case(operator)[0], None
    for case in (each for each in load_cases().get(operator.name, ()) if not each.own):
        if case.training and any(name in case.name for name in DEPEND_ON_TRAINING):
            yield from [(case, None)] * bool(case.expected)
        elif case.expected:
            yield case, list(map(np.array, case.expected.outputs, case.expected.dtypes))


@pytest.mark.parametrize("most", [2, pytest.param(None, marks=pytest.mark.exhaustive)])
def test_every_form_gives_the_operators_results(most, session, tmp_path):
    failures = []
    for operator in EXPORTABLE:
        verified = 0
        for case, expected in cases(operator):
            session.reset()
            try:
                verified += verify_in_onnx(Checker(session, tmp_path, frozenset()), case, expected)
            except Exception as error:
                failures.append(f"{case.name} {case.settings} {case.dtype}: {error}")
            if verified == most:
                break
        if not verified:
            failures.append(f"{operator.name}: no case was exported")
    assert len(EXPORTABLE) > 250
    assert not failures, "\n".join(failures)


@pytest.mark.exhaustive
@pytest.mark.parametrize("dtype", ["float16", "float64", "int32", "int64", "uint8"])
def test_every_example_in_another_dtype(dtype, session, tmp_path):
    verified = 0
    for operator in (each for each in EXPORTABLE if "result" in each.example):
        session.reset()
        case, check = example_case(operator)[0], Checker(session, tmp_path, frozenset())
        inputs = {name: np.abs(values).astype(dtype) for name, values in case.inputs.items()}
        case = dataclasses.replace(case, dtype=dtype, inputs=inputs)
        try:
            node = running.attempt_node(check, case, spellings(check, case)[1][0]).handle()
            running.in_graph(check, case, node)
        except MismatchError:
            continue  # The operator does not take this dtype.
        verified += verify_in_onnx(check, case, None)
    assert verified > 200
