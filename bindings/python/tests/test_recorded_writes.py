"""Views, copies and in-place writes while recording, beside programs that do without them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import mxloom as mx
from mxloom import autograd, gluon, nd

pytestmark = pytest.mark.usefixtures("each_device")
SIDE = 4
COMPUTATIONS = {
    "multiply": lambda a, b: a * b,
    "add": lambda a, b: a + b,
    "tanh": lambda a, b: nd.tanh(a),
    "dot": lambda a, b: nd.dot(a.reshape((2, 2)), b.reshape((2, 2))).reshape(-1),
    "softmax": lambda a, b: nd.softmax(a) * b,
    "normalize": lambda a, b: nd.LayerNorm(a, b, b, eps=0.1),
    "gemm": lambda a, b: nd.linalg.gemm2(a.reshape((2, 2)), b.reshape((2, 2))).reshape(-1),
}
COPIES = {
    "copy": lambda a: a.copy(),
    "array": lambda a: nd.array(a),
    "widened": lambda a: nd.array(a, dtype="float64").astype("float32"),
    "moved": lambda a: a.as_in_context(mx.cpu(1)).copyto(a.context),
    "sparse": lambda a: nd.sparse.row_sparse_array(a).tostype("default"),
}
WRITES = {
    "assign": lambda target, value: target.__setitem__(slice(None), value),
    "scatter": lambda target, value: target.__setitem__(list(range(SIDE)), value),
    "copyto": lambda target, value: value.copyto(target),
    "out": lambda target, value: nd.identity(value, out=target),
}
_choice = st.integers(0, 99)
STEPS = st.one_of(
    st.tuples(st.just("compute"), st.sampled_from(list(COMPUTATIONS)), _choice, _choice),
    st.tuples(st.just("copy"), st.sampled_from(list(COPIES)), _choice, _choice),
    st.tuples(st.just("view"), st.sampled_from(["slice", "nested", "reshaped"]), _choice, _choice),
    st.tuples(st.just("write"), st.sampled_from([*WRITES, "add"]), _choice, _choice),
)


class _Pure:
    """Memory as lists of one-element arrays, which are replaced and never written."""

    def __init__(self):
        self.places = []

    def hold(self, value):
        self.places.append(([*nd.split(value, num_outputs=value.size, axis=0)], 0))

    def read(self, number):
        cells, start = self.places[number]
        return nd.concat(*cells[start : start + SIDE], dim=0)

    def write(self, number, value):
        cells, start = self.places[number]
        cells[start : start + SIDE] = nd.split(value, num_outputs=SIDE, axis=0)


def _leaves():
    leaves = [nd.array([0.5, -1, 0.25, 1]), nd.array([1, 0.75, -0.5, 0.125])]
    for leaf in leaves:
        leaf.attach_grad()
    return leaves


def _run(steps):
    """Both programs' gradients. A write that is refused is left out of both."""
    leaves, twins, pure = _leaves(), _leaves(), _Pure()
    storage = nd.arange(4 * SIDE) / 8
    with autograd.record():
        cells = [*nd.split(storage, num_outputs=storage.size, axis=0)]
        arrays = [*leaves, storage[:SIDE]]
        for twin in twins:
            pure.hold(twin)
        pure.places.append((cells, 0))
        for kind, name, first, second in steps:
            a, b = first % len(arrays), second % len(arrays)
            if kind == "compute":
                arrays.append(COMPUTATIONS[name](arrays[a], arrays[b]))
                pure.hold(COMPUTATIONS[name](pure.read(a), pure.read(b)))
            elif kind == "copy":
                arrays.append(COPIES[name](arrays[a]))
                pure.hold(pure.read(a))
            elif kind == "view":
                start = first % (3 * SIDE + 1) if name != "reshaped" else first % 4 * SIDE
                views = {
                    "slice": lambda at: storage[at : at + SIDE],
                    "nested": lambda at: storage[at:][:SIDE],
                    "reshaped": lambda at: storage.reshape((2, 2, -1))[at // 8][at // 4 % 2],
                }
                arrays.append(views[name](start))
                pure.places.append((cells, start))
            else:
                # The latest arrays are the likeliest to be views that may be written.
                a = max(a, len(arrays) - 1 - first % 2)
                try:
                    WRITES.get(name, nd.NDArray.__iadd__)(arrays[a], arrays[b])
                except mx.MXNetError as error:
                    assert "cannot be written in place" in str(error)
                    continue
                pure.write(a, pure.read(a) + pure.read(b) if name == "add" else pure.read(b))
        results = [
            [*arrays, storage],
            [*map(pure.read, range(len(arrays))), nd.concat(*cells, dim=0)],
        ]
        losses = [
            sum((nd.sin(each) * nd.arange(1, each.size + 1)).sum() for each in side)
            for side in results
        ]
    assert losses[0].asscalar() == pytest.approx(losses[1].asscalar(), rel=1e-4, abs=1e-4)
    for each in (*arrays, storage):
        each[:] = np.nan
    autograd.backward(losses)
    return [[leaf.grad.asnumpy() for leaf in side] for side in (leaves, twins)]


def test_random_programs(seeded):
    @seeded
    @given(st.lists(STEPS, min_size=3, max_size=10))
    def check(steps):
        np.testing.assert_allclose(*_run(steps), rtol=1e-3, atol=1e-3, equal_nan=False)

    check()


def _by_executor(h, training):
    if training:
        graph = mx.sym.MakeLoss(mx.sym.var("a") * 12)
        executor = graph.bind(h.context, {"a": nd.ones(1)}, {"a": h})
        executor.forward(is_train=True)
        executor.backward()
    else:
        arguments = {"data": nd.array([[12], [14]]), "n_gamma": nd.ones(1), "n_beta": nd.ones(1)}
        graph = mx.sym.BatchNorm(mx.sym.var("data"), name="n", momentum=0)
        graph.bind(h.context, arguments, aux_states=[h, nd.ones(1)]).forward(is_train=True)


def _by_store(h):
    store = mx.kv.create()
    store.init(0, nd.array([12]))
    store.pull(0, out=h)


def _by_backward(h):
    x = nd.ones(1)
    autograd.mark_variables([x], [h])
    with autograd.record():
        y = x * 12
    y.backward()


WRITERS = {
    "in place": lambda h: h.__iadd__(10),
    "a view": lambda h: h.reshape((1, 1))[0].__iadd__(10),
    "a detached array": lambda h: h.detach().__iadd__(10),
    "a sampler": lambda h: nd.random.uniform(11, 13, out=h),
    "an initializer": lambda h: mx.init.Constant(12)("h_weight", h),
    "an optimizer": lambda h: mx.optimizer.SGD(learning_rate=1).update(0, h, -nd.ones(1), None),
    "an operator's state": lambda h: nd.sgd_mom_update(nd.ones(1), nd.ones(1), h, lr=1),
    "a variadic state": lambda h: nd.multi_sgd_mom_update(
        nd.ones(1), nd.ones(1), h, lrs=[1], wds=[0], momentum=0.1
    ),
    "an executor's gradient": lambda h: _by_executor(h, True),
    "an executor's state": lambda h: _by_executor(h, False),
    "a store": _by_store,
    "backward": _by_backward,
}


@pytest.mark.parametrize("writer", WRITERS)
def test_a_gradient_uses_the_recorded_value(writer):
    w, h = nd.ones(1), nd.array([2])
    w.attach_grad()
    with autograd.record():
        y = w * h
    WRITERS[writer](h)
    y.backward()
    assert h.asscalar() != 2
    assert w.grad.asscalar() == 2


def test_trainer_steps_between_forward_and_backward():
    """The later steps repeat the first one's compiled call."""
    net, x = gluon.nn.Dense(1, in_units=1, use_bias=False), nd.ones((1, 1))
    net.initialize(mx.init.Constant(8))
    trainer = gluon.Trainer(net.collect_params(), "sgd", {"learning_rate": 1})
    x.attach_grad()
    for weight in (8, 7, 6, 5):
        with autograd.record():
            y = net(x)
        y.backward(retain_graph=True)
        trainer.step(1)
        y.backward()
        assert x.grad.asscalar() == weight


def test_a_recurrent_layer_keeps_its_dropout_masks():
    gradients = []
    for overwrites in (False, True):
        mx.random.seed(0)
        net, x = gluon.rnn.LSTM(4, num_layers=2, dropout=0.5), nd.ones((3, 2, 4))
        net.initialize()
        with autograd.record():
            y = net(x)
        if overwrites:
            x[:] = 0
        y.backward()
        gradients.append(next(iter(net.collect_params().values())).grad().asnumpy())
    np.testing.assert_array_equal(*gradients)


def test_a_second_derivative_uses_the_recorded_value():
    x = nd.array([2])
    x.attach_grad()
    with autograd.record():
        (slope,) = autograd.grad([x**3], [x], create_graph=True)
    x += 10
    slope.backward()
    assert x.grad.asscalar() == 12


def test_adding_to_a_part_while_recording():
    x = nd.ones(2)
    x.attach_grad()
    with autograd.record():
        total = nd.zeros((2, 2))
        total[1] += x * 3
    total.backward()
    assert x.grad.asnumpy().tolist() == [3, 3]


def test_retain_passes_the_gradient_of_its_rows():
    x = nd.ones((2, 1))
    x.attach_grad()
    with autograd.record():
        y = nd.sparse.retain(x.tostype("row_sparse"), nd.array([1])).tostype("default")
    y.backward()
    assert x.grad.asnumpy().tolist() == [[0], [1]]
