"""The spec's `positional` lists, and the forms that Haskell makes of them."""

from dataclasses import replace
from pathlib import Path

import pytest

from mxloom_generator.loader import load_library
from mxloom_generator.loader.checks import check
from mxloom_generator.model import Typing
from mxloom_mxnet.haskell import positional


@pytest.fixture(scope="module")
def library():
    return load_library(Path(__file__).parents[2] / "spec")


@pytest.mark.parametrize(
    ("name", "order", "cause"),
    [
        ("one_hot", ("deph", "indices"), "did you mean 'depth'?"),
        ("one_hot", ("indices",), "lacks the required parameter 'depth'"),
        ("one_hot", ("indices", "depth"), "reorder it"),
        ("one_hot", ("depth",), "reorder it"),
        ("topk", ("data",), "has one result"),
    ],
)
def test_a_wrong_list_is_reported_at_its_operator(library, name, order, cause):
    (operator,) = (replace(op, positional=order) for op in library.operators if op.name == name)
    (problem,) = check(replace(library, operators=(operator,)))
    assert problem.location == operator.location and cause in problem.cause


def test_only_operators_without_weights_or_chance_become_expressions(library):
    forms = {form.name: form for form in positional.forms(library.offered_to(Typing.STATIC))}
    assert all(forms[name].lift for name in ("relu", "dot", "pooling", "softmax", "concat"))
    assert not any(
        forms[name].lift for name in ("dropout", "leakyRelu", "convolution", "batchNorm")
    )
    assert "sgdUpdate" not in forms
