"""Whole elementwise expressions, on the fast path and step by step."""

import numpy as np
import pytest

from mxloom_runtime.array import expressions
from mxloom_runtime.array.fused_arithmetic import BLOCK
from mxloom_runtime.array.ndarray import NDArray
from mxloom_runtime.core.context import current_context
from mxloom_runtime.core.errors import BadValueError


def array(values):
    return NDArray(values.copy(), current_context())


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("size", [0, 1, BLOCK, BLOCK + 1, 3 * BLOCK - 7])
@pytest.mark.parametrize("target", [None, "new", "operand"])
def test_it_agrees_with_numpy(dtype, size, target):
    a, b = np.random.default_rng(0).normal(size=(2, size)).astype(dtype)
    operands = [array(a), array(b), 2.5]
    out = {None: None, "new": array(np.zeros_like(a)), "operand": operands[0]}[target]
    text = "multiply 0 1;tanh 0;stretch 4 1;subtract 2 5;divide 3 6"
    result = expressions.evaluate(text, operands, out)
    assert result.dtype == dtype and (out is None or result is out)
    np.testing.assert_allclose(result.dense(), a * b / (2.5 - np.tanh(a)), rtol=1e-5)
    np.testing.assert_array_equal(operands[1].dense(), b)


def test_the_result_is_never_an_operand():
    x = array(np.ones(3, "float32"))
    assert not np.shares_memory(expressions.evaluate("stretch 0 0", [x], None).dense(), x.dense())


@pytest.mark.parametrize("text", ["", "tanh", "tanh 2", "tanh -1", "add 0", "Custom 0", "tanh 1"])
def test_a_bad_step_is_named(text):
    with pytest.raises(BadValueError, match="step"):
        expressions.evaluate(text, [array(np.ones(3, "float32")), 1.0], None)
