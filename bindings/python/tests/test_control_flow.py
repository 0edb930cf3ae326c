"""A loop in a graph does what the same loop does on arrays."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mxloom as mx


class Scan(mx.gluon.HybridBlock):
    def __init__(self, rate=0):
        super().__init__()
        self.cell = mx.gluon.nn.HybridSequential()
        self.cell.add(
            mx.gluon.nn.Dense(3, in_units=3),
            mx.gluon.nn.BatchNorm(in_channels=3),
            mx.gluon.nn.Dropout(rate),
        )

    def hybrid_forward(self, F, x, state):  # noqa: N803
        def step(row, state):
            state = F.tanh(self.cell(row) + state)
            return state, state

        return F.contrib.foreach(step, x, state)


@pytest.mark.parametrize("training", [True, False])
def test_values_gradients_and_states_match(training):
    seen = []
    for hybridized in (False, True):
        mx.random.seed(0)
        net, x = Scan(), mx.nd.random.normal(shape=(4, 5, 3))
        net.initialize(mx.init.Normal(1))
        net.hybridize(hybridized)
        x.attach_grad()
        with mx.autograd.record(training):
            outputs, state = net(x, mx.nd.ones((5, 3)))
            loss = outputs.square().sum() + state.sum()
        loss.backward(train_mode=training)
        seen.append([outputs, x.grad, net.cell[0].weight.grad(), net.cell[1].running_mean.data()])
    for eager, compiled in zip(*seen, strict=True):
        assert_allclose(compiled.asnumpy(), eager.asnumpy(), 1e-4, 1e-5)


@pytest.mark.parametrize("training", [True, False])
def test_the_gradient_uses_the_masks_of_the_forward_pass(training):
    x = mx.sym.var("x")
    loop, _ = mx.sym.contrib.foreach(lambda row, _: (mx.sym.Dropout(row, mode="always"), []), x, [])
    executor = loop.simple_bind(mx.cpu(), x=(4, 50))
    (output,) = executor.forward(training, x=np.ones((4, 50)))
    executor.backward(mx.nd.ones((4, 50)))
    assert len({row.tobytes() for row in output.asnumpy()}) == 4
    assert_allclose(executor.grad_dict["x"].asnumpy(), output.asnumpy())


@pytest.mark.parametrize(("start", "rows"), [(1, [1, 2, 4, 0]), (9, [0, 0, 0, 0])])
def test_steps_that_are_not_taken_give_zeros(start, rows):
    outputs, _ = mx.sym.contrib.while_loop(
        lambda x: x < 5, lambda x: (x, x * 2), mx.sym.var("x"), 4
    )
    assert outputs.eval(x=mx.nd.array([start]))[0].asnumpy().ravel().tolist() == rows


def test_a_mask_decides_the_shape_in_a_graph():
    x = mx.sym.var("x")
    executor = mx.sym.contrib.boolean_mask(x, x > 1).square().simple_bind(mx.cpu(), x=(3,))
    for values, gradient in (([1, 2, 3], [0, 4, 6]), ([5, 0, 0], [10, 0, 0])):
        (output,) = executor.forward(True, x=np.array(values))
        executor.backward(mx.nd.ones_like(output))
        assert executor.grad_dict["x"].asnumpy().tolist() == gradient


def test_a_state_must_keep_its_shape():
    x, state = mx.sym.var("x"), mx.sym.var("state")
    _, last = mx.sym.contrib.foreach(lambda row, s: ([], mx.sym.concat(s, row, dim=0)), x, state)
    with pytest.raises(mx.MXNetError, match=r"\(2,\) and \(4,\) differ"):
        last.infer_shape(x=(3, 2), state=(2,))
