"""NumPy mode's front end, against NumPy itself, and Gluon in that mode."""

import copy
import pickle
import threading

import numpy
import pytest
from numpy.testing import assert_allclose

import mxloom as mx
from mxloom import autograd, gluon, np, npx

VALUES = {
    "a": numpy.float32([[0.3, -1.2, 0.9], [1.7, 0.1, -0.6]]),
    "b": numpy.float32([1.1, 0.4, 2.5]),
    "i": numpy.int64([[2, 0], [1, 2]]),
    "e": numpy.zeros((0, 3), "float32"),
}


@pytest.fixture(autouse=True)
def numpy_mode():
    with mx.np_shape(), mx.np_array():
        yield


def evaluated(expression, module):
    return eval(expression, {"np": module, **{k: module.array(v) for k, v in VALUES.items()}})


@pytest.mark.parametrize(
    "expression",
    [
        *("a @ b", "b ** a", "2 / b", "a % b", "-a", "abs(a)", "~(a > 0) & (b > 1)", "i * 0.5"),
        *("(a > 0) + 0.5", "np.maximum(i, 0.5)", "i >= 1.5", "a[1, 2]", "a[..., None]", "a[a > 0]"),
        *("b[i]", "a[:, ::-2]", "e.sum(0)", "e @ b", "a.sum(())", "a.std(1, ddof=1)", "i.mean()"),
        *("a.argmax()", "a.reshape(-1, 2)", "a.clip(b - 1, None)", "np.repeat(b, [1, 0, 2])"),
        *("np.pad(a, 1, 'edge')", "np.delete(b, [-1])", "np.split(b, [-1, 7])[1]", "np.unique(i)"),
        *("np.einsum('...j,j', a, b)", "np.meshgrid(b, i[0])[1]", "np.where(a > 0)[1]"),
        *("np.linalg.norm(a, 1)", "np.linalg.norm(a, np.inf, 1)", "np.nanmax(a, 0)"),
        *("np.histogram(a, 3, (-2, 2))[0]", "np.histogram(a, 2)[1]", "np.cumsum(a > 0)"),
    ],
)
def test_an_expression_gives_what_numpy_gives(expression):
    ours, theirs = evaluated(expression, np), evaluated(expression, numpy)
    assert type(ours) is np.ndarray
    assert (ours.shape, ours.dtype.kind) == (theirs.shape, theirs.dtype.kind)
    assert_allclose(ours.asnumpy(), theirs, 1e-5)


def test_a_large_integer_is_not_rounded():
    large = 2**62 + 1
    one = np.ones(1, "int64")
    results = one + large, large - one, np.maximum(one, large), one * large == large
    assert [each.item() for each in results] == [large + 1, large - 1, large, True]


def test_numpys_functions_take_the_arrays():
    a, target = np.array(VALUES["a"]), numpy.ones((2, 3), "float32")
    assert type(numpy.sum(a)) is type(numpy.exp(a)) is type(numpy.cov(a)) is np.ndarray
    target += a
    assert_allclose(target, VALUES["a"] + 1)
    with autograd.record(), pytest.raises(ValueError, match="cov, so it has no gradient"):
        numpy.cov(a)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        (numpy.float32([1, 2]), "array([1., 2.])"),
        (numpy.int32([1, 2]), "array([1, 2], dtype=int32)"),
        (numpy.array(1.0), "array(1., dtype=float64)"),
        (VALUES["e"], "array([], shape=(0, 3))"),
    ],
)
def test_an_array_is_shown_as_in_mxnet(source, text):
    assert repr(np.array(source)) == text


def test_the_two_classes_share_memory_and_gradient():
    classic = mx.nd.ones(2)
    classic.attach_grad()
    view = classic.as_np_ndarray()
    view[0] = 3
    with autograd.record():
        total = (view * view).sum().as_nd_ndarray()
    total.backward()
    assert (type(total), classic.grad.asnumpy().tolist()) == (mx.nd.NDArray, [6, 2])
    assert type(mx.nd.array(view)) is mx.nd.NDArray


def test_copies_and_files_keep_the_class_and_the_shape(tmp_path):
    scalar = np.array(2)
    with mx.np_array(False), mx.np_shape(False):
        npx.save(tmp_path / "file", {"x": scalar})
        loaded = npx.load(tmp_path / "file")["x"]
        copies = [loaded, copy.deepcopy(scalar), pickle.loads(pickle.dumps(scalar)), np.ones(2)[0]]
    assert {(type(each), each.shape) for each in copies} == {(np.ndarray, ())}


def test_a_decorator_changes_the_mode_for_its_call_alone():
    seen = []

    def report():
        seen.append((mx.is_np_shape(), mx.is_np_array()))

    def in_new_thread():
        for function in (mx.use_np(report), mx.use_np_shape(report), report):
            function()

    thread = threading.Thread(target=in_new_thread)
    thread.start()
    thread.join()
    assert seen == [(True, True), (True, False), (False, False)]


@pytest.mark.parametrize(
    ("name", "parameters", "mean", "variance"),
    [
        ("uniform", (1, 4), 2.5, 0.75),
        ("normal", (1, 2), 1, 4),
        ("lognormal", (0, 0.5), 1.1331, 0.3647),
        ("logistic", (1, 0.5), 1, 0.8225),
        ("gumbel", (0, 1), 0.5772, 1.6449),
        ("exponential", (2,), 2, 4),
        ("rayleigh", (2,), 2.5066, 1.7168),
        ("weibull", (2,), 0.8862, 0.2146),
        ("pareto", (12,), 1 / 11, 12 / 1210),
        ("power", (3,), 0.75, 0.0375),
        ("gamma", (2, 3), 6, 18),
        ("beta", (2, 3), 0.4, 0.04),
        ("chisquare", (3,), 3, 6),
        ("randint", (2, 5), 3, 2 / 3),
        ("choice", (3,), 1, 2 / 3),
    ],
)
def test_a_distribution_has_its_moments(name, parameters, mean, variance):
    npx.random.seed(0)
    draws = getattr(np.random, name)(*parameters, size=40_000)
    assert_allclose([float(draws.mean()), float(draws.var())], [mean, variance], 0.06)


@pytest.mark.parametrize("name", ["normal", "gumbel", "rayleigh", "weibull", "pareto"])
def test_a_draw_has_the_gradient_of_its_parameter(name):
    def drawn(parameter):
        npx.random.seed(0)
        return getattr(np.random, name)(*[0] * (name in ("normal", "gumbel")), parameter)

    parameter = np.array([1.5, 3])
    parameter.attach_grad()
    with autograd.record():
        draws = drawn(parameter)
    draws.backward()
    slopes = (drawn(parameter + 0.01) - drawn(parameter - 0.01)) / 0.02
    assert_allclose(parameter.grad.asnumpy(), slopes.asnumpy(), 1e-2)


@pytest.mark.parametrize("hybrid", [False, True])
def test_gluon_trains_on_and_gives_numpy_arrays(hybrid):
    class Net(gluon.HybridBlock):
        def __init__(self):
            super().__init__()
            self.rnn, self.weight = (
                gluon.rnn.GRU(4, layout="NTC"),
                self.params.get("weight", shape=(0, 2), allow_deferred_init=True),
            )

        def hybrid_forward(self, F, x, weight):  # noqa: N803
            return F.np.dot(self.rnn(x[:, :, None])[:, -1], weight)

    npx.random.seed(0)
    net, loss = Net(), gluon.loss.SoftmaxCrossEntropyLoss()
    net.initialize(mx.init.Xavier())
    net.hybridize(hybrid)
    trainer = gluon.Trainer(net.collect_params(), "adam", {"learning_rate": 0.1})
    samples = gluon.data.ArrayDataset(numpy.float32([[0, 1], [1, 0]] * 2), [0, 1] * 2)
    for _ in range(20):
        for x, y in gluon.data.DataLoader(samples, batch_size=4):
            with autograd.record():
                losses = loss(net(x), y)
            losses.backward()
            trainer.step(np.ones(4).sum())
    given = [x, y, losses, net.weight.data(), net.weight.grad(), *net.rnn.begin_state(1)]
    given += gluon.utils.split_and_load(numpy.ones(2), [mx.cpu(0), mx.cpu(1)])
    assert {type(each) for each in given} == {np.ndarray}
    assert net(x).argmax(1).tolist() == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: np.ones(3) + np.ones(2), mx.MXNetError, "cannot be broadcast"),
        (lambda: np.ones(3).reshape(2, -1), ValueError, r"shape \(3,\) to \(2, -1\)"),
        (lambda: np.ones(0).max(), mx.MXNetError, "no result"),
        (lambda: np.ones(2) & 1, mx.MXNetError, "needs integers"),
        (lambda: np.add(np.ones(2), 1, np.ones(2, "int32")), TypeError, "does not fit"),
        (lambda: np.einsum("ij,j->k", np.ones((1, 2)), np.ones(2)), mx.MXNetError, "'k'"),
        (lambda: np.linalg.eigvals(np.array([[0, 1], [-1, 0]])), mx.MXNetError, "complex"),
        (lambda: np.nanmax(mx.sym.var("x").as_np_ndarray()), TypeError, "in a graph"),
        (lambda: np.zeros((2**40, 2**40)), MemoryError, "cannot be allocated"),
    ],
)
def test_a_wrong_call_says_why(call, error, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.parametrize(
    ("name", "inputs", "settings", "expected"),
    [
        ("resize", [[1, 2]], {"new_shape": (3,)}, [1, 2, 1]),
        ("unravel_index", [[1, 5]], {"shape": (2, 3)}, [[0, 1], [1, 2]]),
        ("mvn", [[3], [[1e-20]]], {"size": 2}, [[3], [3]]),
        ("empty_like", [[1]], {"dtype": "int32", "order": "C", "subok": False, "shape": 2}, [0, 0]),
    ],
)
def test_a_fallback_is_a_custom_operator_too(name, inputs, settings, expected):
    assert mx.numpy_op_fallback.register is mx.operator.register
    result = mx.nd.Custom(*map(np.array, inputs), op_type=f"{name}_fallback", **settings)
    assert result.tolist() == expected
