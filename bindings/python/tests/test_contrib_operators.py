"""The operators for which MXNet on a CPU gives no result to compare with."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import mxloom as mx

contrib = mx.nd.contrib


@pytest.fixture(autouse=True)
def seeded():
    mx.random.seed(0)


def gradient_of(function, array):
    array.attach_grad()
    with mx.autograd.record():
        result = function(array)
    result.backward()
    return array.grad.asnumpy()


def test_warp_ctc_has_the_gradient_of_the_ctc_loss():
    scores, labels = mx.nd.random.normal(shape=(5, 2, 4)), mx.nd.array([[1, 3, 3], [2, 0, 0]])
    settings = {"label_length": 3, "input_length": 5}
    warped = gradient_of(
        lambda x: mx.nd.WarpCTC(x.reshape(10, 4), labels.reshape(6), **settings), scores.copy()
    )
    assert_allclose(warped, gradient_of(lambda x: mx.nd.ctc_loss(x, labels), scores), atol=1e-6)


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_a_quantized_convolution_is_close_to_the_real_one(dtype):
    data, weight, bias = (mx.nd.random.uniform(shape=s) for s in ((1, 3, 6, 6), (2, 3, 3, 3), 2))
    parts = [
        contrib.quantize_v2(data, out_type=dtype),
        *map(contrib.quantize_v2, (weight, bias * 5)),
    ]
    operands = [part[0] for part in parts] + [limit for part in parts for limit in part[1:]]
    sums = contrib.quantized_conv(*operands, kernel=(3, 3), num_filter=2)
    real = mx.nd.Convolution(data, weight, bias * 5, kernel=(3, 3), num_filter=2)
    assert_allclose(contrib.dequantize(*contrib.requantize(*sums)).asnumpy(), real.asnumpy(), 0.03)


def test_a_quantized_lstm_is_close_to_the_real_one():
    data, rest = (
        mx.nd.random.normal(shape=(4, 2, 3)),
        [mx.nd.random.normal(shape=56), *[mx.nd.zeros((1, 2, 2))] * 2],
    )
    settings = {"state_size": 2, "num_layers": 1, "mode": "lstm"}
    integers, *scale_and_shift = contrib.quantize_asym(data)
    result = contrib.quantized_rnn(integers, *rest, *scale_and_shift, **settings)
    assert_allclose(result.asnumpy(), mx.nd.RNN(data, *rest, **settings).asnumpy(), atol=0.02)


def test_an_edge_may_have_the_id_zero():
    graph = mx.nd.sparse.csr_matrix(([0, 1, 2], [1, 2, 0], [0, 2, 2, 3]), (3, 3), dtype="int64")
    starts, ends = mx.nd.array([0, 1, 2]), mx.nd.array([1, 1, 0])
    assert contrib.edge_id(graph, starts, ends).asnumpy().tolist() == [0, -1, 2]
    assert contrib.getnnz(graph, axis=1).asnumpy().tolist() == [2, 0, 1]
    _, mapping = contrib.dgl_subgraph(graph, mx.nd.array([0, 2]), return_mapping=True)
    assert (mapping.stype, mapping.asnumpy().tolist()) == ("csr", [[0, 1], [2, 0]])
    with pytest.raises(mx.MXNetError, match="every vertex must be from 0 to 2"):
        contrib.dgl_subgraph(graph, mx.nd.array([3]), return_mapping=False)


def test_group_adagrad_touches_only_the_stored_rows():
    weight, history = mx.nd.ones((3, 2)), mx.nd.full((3, 1), 12)
    gradient = mx.nd.sparse.row_sparse_array(([[2, -2]], [1]), (3, 2))
    contrib.group_adagrad_update(weight, gradient, history, lr=1, epsilon=0, out=weight)
    assert weight.asnumpy().tolist() == [[1, 1], [0.5, 1.5], [1, 1]]
    assert history.asnumpy().tolist() == [[12], [16], [12]]


@pytest.mark.parametrize("scale", [0, np.nan, np.inf])
def test_adamw_skips_a_step_without_a_usable_scale(scale):
    arrays = [mx.nd.ones(2) for _ in range(4)]
    contrib.adamw_update(*arrays, scale, lr=1, eta=1, wd=1, out=arrays[0])
    assert np.all([array.asnumpy() == 1 for array in arrays])


def dense(x, w):
    return mx.nd.Activation(mx.nd.FullyConnected(x, w, w[:, 0], num_hidden=3), "tanh").sum(axis=1)


def convolved(x, w):
    return mx.nd.Convolution(
        x.reshape(1, 1, 3, 3),
        w.reshape(1, 1, 3, 3),
        kernel=(3, 3),
        pad=(1, 1),
        num_filter=1,
        no_bias=True,
    ).tanh()


@pytest.mark.parametrize(
    "layer",
    [
        dense,
        convolved,
        lambda x, w: mx.nd.dot(x, w).relu().square(),
        lambda x, w: (x.T * w + x.sum(axis=0)).sin().mean(),
    ],
)
def test_a_gradient_penalty_matches_finite_differences(layer):
    x, w, direction = (mx.nd.random.normal(shape=(3, 3), dtype="float64") for _ in range(3))

    def penalty(weight):
        x.attach_grad()
        with mx.autograd.record():
            return mx.autograd.grad(layer(x, weight), [x], create_graph=True)[0].square().sum()

    slope = (penalty(w + 1e-6 * direction) - penalty(w - 1e-6 * direction)).asscalar() / 2e-6
    assert np.vdot(gradient_of(penalty, w), direction.asnumpy()) == pytest.approx(slope, 1e-5)
