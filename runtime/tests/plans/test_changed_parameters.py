"""A hybridized block keeps its parameters' arrays at hand, and must notice new ones."""

import numpy as np
import pytest

import mxloom as mx


def reinitialize(net):
    net.initialize(mx.init.Constant(3), force_reinit=True)


def move_away_and_back(net):
    net.collect_params().reset_ctx(mx.cpu(1))
    net.weight.set_data(mx.nd.full((2, 4), 3))
    net.collect_params().reset_ctx(mx.cpu(0))


def cast_and_back(net):
    net.weight.cast("float64")
    net.weight.data()[:] = 3
    net.weight.cast("float32")


@pytest.mark.parametrize("change", [reinitialize, move_away_and_back, cast_and_back])
def test_a_pass_uses_the_present_arrays(change):
    net, x = mx.gluon.nn.Dense(2, use_bias=False, in_units=4), mx.nd.ones((1, 4))
    net.initialize(mx.init.One())
    net.hybridize()
    assert net(x).asnumpy().tolist() == [[4, 4]]
    change(net)
    with mx.autograd.record():
        output = net(x)
    output.backward()
    assert output.asnumpy().tolist() == [[12, 12]]
    assert np.array_equal(net.weight.grad().asnumpy(), np.ones((2, 4)))
