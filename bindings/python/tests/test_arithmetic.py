"""Arithmetic in every dtype gives NumPy's results, but for the habits that MXNet has from C."""

import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

import mxloom as mx

pytestmark = pytest.mark.usefixtures("each_device")
NUMBERS = ["float32", "float64", "float16", "uint8", "int32", "int8", "int64"]
IN_PLACE = {
    operator.add: operator.iadd,
    operator.sub: operator.isub,
    operator.mul: operator.imul,
    operator.truediv: operator.itruediv,
    operator.mod: operator.imod,
}
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def _quotient(dividend, divisor):
    return divisor and abs(dividend) // abs(divisor) * (-1 if dividend * divisor < 0 else 1)


def _expected(sign, left, right):
    """A result has the operands' dtype, integers divide towards zero, and x % 0 is 0."""
    dtype = left.dtype
    with np.errstate(all="ignore"):
        if sign is operator.truediv and dtype.kind != "f":
            exact = np.frompyfunc(_quotient, 2, 1)(left.astype(object), right.astype(object))
            return np.asarray(exact % 2**64).astype(np.uint64).astype(dtype)
        result = sign(left, right).astype(dtype)
    return np.where(right == 0, 0, result).astype(dtype) if sign is operator.mod else result


def _on_device(values):
    return mx.nd.array(values, dtype=values.dtype) if values.ndim else values.item()


@pytest.mark.parametrize("dtype", NUMBERS)
def test_signs(dtype, seeded):
    @seeded
    @given(st.data(), st.sampled_from([*IN_PLACE, *COMPARISONS]))
    def check(data, sign):
        shapes = data.draw(
            arrays.mutually_broadcastable_shapes(num_shapes=2, max_dims=3, max_side=20)
        )
        if not shapes.result_shape:
            return
        left, right = (data.draw(arrays.arrays(dtype, shape)) for shape in shapes.input_shapes)
        expected = _expected(sign, left, right)
        results = [sign(_on_device(left), _on_device(right))]
        if sign in IN_PLACE and left.shape == expected.shape:
            results.append(IN_PLACE[sign](_on_device(left), _on_device(right)))
        for result in results:
            np.testing.assert_array_equal(result.asnumpy(), expected, strict=True)

    check()


@pytest.mark.parametrize("dtype", [*NUMBERS, "bool"])
def test_conversions_and_sums(dtype, seeded):
    @seeded
    @given(st.data(), st.sampled_from([*NUMBERS, "bool"]))
    def check(data, other):
        shape = data.draw(arrays.array_shapes())
        values = data.draw(arrays.arrays("int64", shape, elements=st.integers(0, 127)))
        values = (values / 4).astype(dtype)
        x, axis = _on_device(values), data.draw(st.integers(-len(shape), len(shape) - 1))
        np.testing.assert_array_equal(x.astype(other).asnumpy(), values.astype(other), strict=True)
        for name in ("sum", "max", "min"):
            expected = getattr(values.astype("float64"), name)(axis, keepdims=True)
            expected = expected.astype("int64" if values.dtype.kind != "f" else dtype)
            result = getattr(x, name)(axis=axis, keepdims=True).asnumpy()
            np.testing.assert_array_equal(result, expected.astype(dtype), strict=True)

    check()


def test_a_large_integer_is_not_rounded():
    x = mx.nd.array([2**60 + 1], dtype="int64")
    assert (x - (2**60 + 1)).asscalar() == 0
    assert (x == 2**60 + 1).asscalar() == 1
