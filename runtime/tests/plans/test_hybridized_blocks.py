"""To autograd a hybridized block is one operator, and behaves as its operators would."""

import numpy as np
import pytest

import mxloom as mx
from mxloom import autograd, gluon, nd


class Computes(gluon.HybridBlock):
    def __init__(self, function):
        super().__init__()
        self.function = function

    def hybrid_forward(self, F, *inputs):  # noqa: N803
        return self.function(F, *inputs)


def hybridized(function):
    block = Computes(function)
    block.hybridize()
    return block


def variable(*values):
    array = nd.array(values)
    array.attach_grad()
    return array


def listed(*arrays):
    return [array.asnumpy().tolist() for array in arrays]


@pytest.mark.parametrize("size", [2, 300_000])
def test_results_share_memory_with_nothing(size):
    block = hybridized(lambda f, x: (y := x * 2, y.reshape((-1, 1)), f.identity(x), f.flip(x, 0)))
    data = nd.ones(size)
    first = block(data)
    block(data * 5)
    for number, result in enumerate(first):
        result += number * 10
    assert [each.asnumpy().max() for each in (*first, data)] == [2, 12, 21, 31, 1]


def test_an_output_that_is_not_used_gives_no_gradient():
    block, x = hybridized(lambda f, x: (x * 3, f.log(x), f.MakeLoss(x * x))), variable(0, 2)
    with autograd.record():
        tripled, *_ = block(x)
    tripled.backward()
    assert listed(x.grad) == [[3, 3]]


def test_an_array_may_be_given_twice_and_used_outside():
    block, x = hybridized(lambda f, a, b: a * b), variable(2, 3)
    with autograd.record():
        y = block(x, x) + x
    y.backward()
    assert listed(x.grad) == [[5, 7]]


def test_the_head_gradient_may_be_the_gradient_array():
    block, x = hybridized(lambda f, x: f.flip(x * 2, 0) + x), variable(*range(300_000))
    x.grad[:] = x
    with autograd.record():
        y = block(x)
    y.backward(x.grad)
    np.testing.assert_array_equal(x.grad.asnumpy(), (2 * nd.flip(x, 0) + x).asnumpy())


def test_parameters_may_be_replaced_between_calls():
    dense = gluon.nn.Dense(1, use_bias=False, in_units=2)
    dense.hybridize()
    for value in (1, 2):
        dense.initialize(mx.init.Constant(value), force_reinit=True)
        with autograd.record():
            y = dense(nd.array([[value, 4]]))
        y.backward()
        assert listed(y, dense.weight.grad()) == [[[value * (value + 4)]], [[value, 4]]]


def test_a_gradient_can_be_differentiated_again():
    block, x = hybridized(lambda f, a, b: a * a * b), variable(1, 2)
    with autograd.record():
        (slope,) = autograd.grad(block(x, x), [x], create_graph=True)
    slope.backward()
    assert listed(slope, x.grad) == [[3, 12], [6, 12]]


def test_a_recorded_gradient_has_the_dropout_mask_of_its_pass():
    block, x = hybridized(lambda f, x: f.Dropout(x, p=0.5)), variable(*[1] * 200)
    with autograd.record():
        y = block(x)
        (slope,) = autograd.grad(y, [x], create_graph=True)
    assert listed(slope) == listed(y)
    assert set(*listed(y)) == {0, 2}


def test_an_error_leaves_the_block_usable():
    block = hybridized(lambda f, x, i: f.take(x * 2, i, mode="raise") + f.sum(x, name="total"))
    with pytest.raises(IndexError, match="7 is out of range"):
        block(nd.ones(3), nd.array([7]))
    with pytest.raises(mx.MXNetError, match=r"Error in operator .*plus.*shape"):
        block(nd.ones(3), nd.array([0, 1]))
    assert listed(block(nd.ones(3), nd.array([2]))) == [[5]]
