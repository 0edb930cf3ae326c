"""Arrays without elements or without axes, against NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, basic_indices
from numpy.testing import assert_allclose

import mxloom as mx
from mxloom import nd, sym

pytestmark = pytest.mark.usefixtures("each_device")

SHAPES = array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=2)
# The least rank, the function of `nd` or `sym`, and the same in NumPy.
FUNCTIONS = {
    "arithmetic": (0, lambda f, x: f.tanh(x) * x + 2 / x, lambda x: np.tanh(x) * x + 2 / x),
    "add_n": (0, lambda f, x: f.add_n(x, x, x), lambda x: 3 * x),
    "where": (0, lambda f, x: f.where(x > 1.5, x, -x), lambda x: np.where(x > 1.5, x, -x)),
    "sum": (0, lambda f, x: f.sum(x), lambda x: x.sum().reshape(1)),
    "norm": (0, lambda f, x: f.norm(x), lambda x: np.sqrt((x * x).sum()).reshape(1)),
    "broadcast": (0, lambda f, x: f.broadcast_mul(x, f.sum(x)), lambda x: x * x.sum().reshape(1)),
    "stack": (0, lambda f, x: f.stack(x, x * x), lambda x: np.stack([x, x * x])),
    "expand_dims": (0, lambda f, x: f.expand_dims(x, 0), lambda x: x[None]),
    "transpose": (0, lambda f, x: f.transpose(x), np.transpose),
    "reshape": (0, lambda f, x: f.reshape(x, (-1,)), np.ravel),
    "tile": (0, lambda f, x: f.tile(x, (2,)), lambda x: np.tile(x, 2)),
    "no tiles": (0, lambda f, x: f.tile(x, (0,)), lambda x: np.tile(x, 0)),
    "prod": (1, lambda f, x: f.prod(x, 0, True), lambda x: x.prod(0, keepdims=True)),
    "slice": (1, lambda f, x: f.slice(x, (1,), (None,)), lambda x: x[1:]),
    "concat": (1, lambda f, x: f.concat(x, f.slice(x, (0,), (0,)), dim=0), lambda x: x),
    "softmax": (1, lambda f, x: f.softmax(x), lambda x: np.exp(x) / np.exp(x).sum(-1)[..., None]),
    "dot": (2, lambda f, x: f.dot(x, f.transpose(x)), lambda x: np.tensordot(x, x.T, 1)),
}


@pytest.fixture(autouse=True)
def numpy_shapes():
    with mx.np_shape():
        yield


def values_of(shape):
    return np.asarray(np.random.default_rng(0).uniform(1, 2, shape))


def assert_same(array, expected):
    assert array.shape == array.asnumpy().shape == np.shape(expected)
    assert_allclose(array.asnumpy(), expected, 1e-5, 1e-6)


def gradient_of_sum(function, values):
    result = np.zeros_like(values)
    for place in np.ndindex(values.shape):
        step = np.zeros_like(values)
        step[place] = 1e-6
        result[place] = np.sum(function(values + step) - function(values - step)) / 2e-6
    return result


class Block(mx.gluon.HybridBlock):
    def hybrid_forward(self, F, x):  # noqa: N803
        return self.function(F, x)


def test_operators_agree_with_numpy(seeded):
    @seeded
    @given(SHAPES, st.sampled_from(list(FUNCTIONS)))
    def check(shape, name):
        rank, function, reference = FUNCTIONS[name]
        values = values_of(shape + (0,) * (rank - len(shape)))
        expected, gradient = reference(values), gradient_of_sum(reference, values)
        block = Block()
        block.function = function
        for hybridize in (False, True):
            block.hybridize(hybridize)
            x = nd.array(values)
            x.attach_grad()
            with mx.autograd.record():
                result = block(x)
            result.backward()
            assert_same(result, expected)
            assert_allclose(x.grad.asnumpy(), gradient, 1e-4, 1e-4, strict=False)
        executor = function(sym, sym.var("x")).simple_bind(mx.current_context(), x=values.shape)
        assert_same(executor.forward(is_train=True, x=x)[0], expected)
        executor.backward(nd.ones(np.shape(expected)))
        assert_same(executor.grad_dict["x"], x.grad.asnumpy())

    check()


def test_indexing_agrees_with_numpy(seeded):
    @seeded
    @given(st.data(), SHAPES)
    def check(data, shape):
        values, key = values_of(shape), data.draw(basic_indices(shape, allow_newaxis=True))
        array = nd.array(values)
        assert_same(array[key], values[key])
        array[key] = values[key] = 7
        array[key] += 1
        values[key] += 1
        assert_same(array, values)

    check()


@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3)])
@pytest.mark.parametrize("modes", [(True, True), (True, False), (False, True), (False, False)])
def test_a_file_keeps_the_shape_in_either_convention(shape, modes, tmp_path):
    array = nd.array(values_of(shape))
    with mx.np_shape(modes[0]):
        nd.save(tmp_path / "file", [array, array])
    with mx.np_shape(modes[1]):
        assert_same(nd.load(tmp_path / "file")[1].copy(), values_of(shape))


def test_what_has_no_result_is_refused():
    with pytest.raises(mx.base.MXNetError, match=r"\(0, 3\)"):
        nd.ones((0, 3)).max(axis=0)
    with pytest.raises(mx.base.MXNetError, match="at least one axis"):
        nd.ones(()).tostype("row_sparse")


def test_a_scalar_parameter_is_trained():
    parameter = mx.gluon.Parameter("scale", shape=(), init="ones")
    parameter.initialize()
    trainer = mx.gluon.Trainer([parameter], "sgd", {"learning_rate": 0.25, "momentum": 0.5})
    with mx.autograd.record():
        loss = parameter.data() ** 2
    loss.backward()
    trainer.step(1)
    assert_same(parameter.data(), 0.5)


def test_an_empty_batch_leaves_statistics_and_gives_zero_gradients():
    net = mx.gluon.nn.HybridSequential()
    net.add(mx.gluon.nn.Conv2D(2, 3), mx.gluon.nn.BatchNorm(), mx.gluon.nn.Dense(4))
    net.initialize()
    for hybridize in (False, True):
        net.hybridize(hybridize)
        with mx.autograd.record():
            result = net(nd.ones((0, 1, 5, 5)))
        result.backward()
        assert result.shape == (0, 4)
        assert_same(net[0].weight.grad(), np.zeros((2, 1, 3, 3)))
        assert_same(net[1].running_var.data(), np.ones(2))


def test_a_recurrent_layer_infers_its_batch():
    layer = mx.gluon.rnn.LSTM(3)
    layer.initialize()
    layer.hybridize()
    assert layer(nd.ones((4, 2, 5))).shape == (4, 2, 3)


def test_a_classic_graph_keeps_its_meaning():
    with mx.np_shape(False):
        text = (sym.var("x", shape=(0, 3)) + sym.zeros((0, 3))).tojson()
    assert sym.load_json(text).infer_shape_partial()[1] == [(-1, 3)]


@pytest.mark.parametrize("shape", [(), (0, 2)])
def test_a_custom_operator_gets_the_real_shape(shape):
    class Double(mx.operator.CustomOp):
        def forward(self, is_train, req, in_data, out_data, aux):
            self.assign(out_data[0], req[0], in_data[0] * 2)

    @mx.operator.register("double_of_any_shape")
    class Description(mx.operator.CustomOpProp):
        def create_operator(self, ctx, in_shapes, in_dtypes):
            return Double()

    result = nd.Custom(nd.ones(shape), op_type="double_of_any_shape")
    assert_same(result, np.full(shape, 2))


@pytest.mark.parametrize("make", [mx.io.NDArrayIter, mx.gluon.data.ArrayDataset])
def test_a_scalar_holds_no_samples(make):
    with pytest.raises(ValueError, match="axis of samples"):
        make(nd.ones(()))


@pytest.mark.parametrize("init", [mx.init.Xavier(factor_type="in"), mx.init.Orthogonal()])
def test_an_empty_parameter_is_initialized(init):
    parameter = mx.gluon.Parameter("weight", shape=(3, 0), init=init)
    parameter.initialize()
    assert parameter.data().shape == (3, 0)


def test_a_number_is_a_vector_to_a_classic_parameter():
    with mx.np_shape(False):
        assert mx.gluon.ParameterDict().get_constant("five", 5).shape == (1,)
