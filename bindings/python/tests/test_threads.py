"""Every call on a shared object is atomic, none deadlocks, and unrelated ones overlap."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import mxloom as mx
from mxloom import autograd, gluon
from mxloom_runtime import sharing
from mxloom_runtime.abi import locks
from mxloom_runtime.abi.catalog import catalog

THREADS = 4


@pytest.fixture(autouse=True)
def frequent_switches():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)
    assert not locks.running


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(locks, "SECONDS_TO_ASSUME_HANDOVER", 0.1)
    monkeypatch.setattr(locks, "SECONDS_TO_REFUSE_REPEAT", 0.2)


@pytest.fixture
def without_handover(monkeypatch):
    """A call that waits at all then waits until the test fails."""
    monkeypatch.setattr(locks, "SECONDS_TO_ASSUME_HANDOVER", 1000)


def side_by_side(*functions):
    pool = ThreadPoolExecutor(len(functions))
    try:
        return [job.result(timeout=30) for job in list(map(pool.submit, functions))]
    finally:
        pool.shutdown(wait=False)


def in_another_thread(function):
    return side_by_side(function)[0]


def repeatedly(function, count=50):
    """The results of each thread, which passes its number."""
    return side_by_side(*(lambda n=n: [function(n) for _ in range(count)] for n in range(THREADS)))


def doubler(net=None):
    net = mx.sym.var("data") if net is None else net
    net = mx.sym.FullyConnected(net, num_hidden=1, no_bias=True)
    model = mx.mod.Module(net, label_names=None)
    model.bind([("data", (1, 2))])
    model.init_params(mx.init.One())
    return model


def store_with(updater):
    store = mx.kv.create()
    store.init([0, 1], [mx.nd.zeros(1), mx.nd.zeros(1)])
    store.set_updater(updater)
    return store


def pulled(store, key=0):
    store.pull(key, out := mx.nd.zeros(1))
    return out.asscalar()


def test_the_rules_name_what_exists():
    assert all(isinstance(catalog.load(path), type) for path in sharing.RULES)
    assert catalog.exports.keys() >= sharing.LOOKUPS
    heads = {key: [name] for key, name in sharing.DIFFERENTIATED.items()}
    for key, names in (sharing.WRITTEN | heads).items():
        params = {param.name for param in catalog.export(key).params}
        assert set(names) <= params | {sharing.RECEIVER}, key


def test_each_thread_gets_its_own_prediction():
    model = doubler()
    results = repeatedly(lambda n: model.predict(mx.nd.full((1, 2), n)).asscalar())
    assert list(map(set, results)) == [{2 * n} for n in range(THREADS)]


def test_predictions_over_one_iterator_are_whole():
    models, data = [doubler(), doubler()], mx.io.NDArrayIter(mx.nd.arange(10).reshape(5, 2))
    results = repeatedly(lambda n: models[n % 2].predict(data).asnumpy().ravel().tolist(), 5)
    assert results == [[[1, 5, 9, 13, 17]] * 5] * THREADS


class Pausing(gluon.HybridBlock):
    def __init__(self):
        super().__init__()
        self.inner = gluon.nn.Dense(3)

    def hybrid_forward(self, F, x):  # noqa: N803
        time.sleep(0.001)
        return self.inner(x)


@pytest.mark.parametrize("hybridized", [False, True])
@pytest.mark.parametrize("make", [lambda: gluon.nn.Dense(3), Pausing])
def test_deferred_parameters_are_initialized_once(make, hybridized):
    x = mx.nd.ones((1, 4))
    for _ in range(10):
        net = make()
        net.initialize()
        net.hybridize(hybridized)
        results = repeatedly(lambda _, net=net: net(x).asnumpy().tolist(), 1)
        assert results == [[net(x).asnumpy().tolist()]] * THREADS


@pytest.mark.parametrize(
    "increment",
    [
        lambda x, one: x.__iadd__(1),
        lambda x, one: x.reshape(2, -1).__iadd__(1),
        lambda x, one: mx.nd.elemwise_add(x, one, out=x),
        lambda x, one: mx.nd.sgd_update(x, one, lr=1, rescale_grad=-1, out=x),
        lambda x, one: mx.optimizer.SGD(learning_rate=1, rescale_grad=-1).update(0, x, one, None),
    ],
)
def test_updates_in_place_are_neither_lost_nor_seen_half_done(increment):
    x, one = mx.nd.zeros(100_000), mx.nd.ones(100_000)

    def work(number):
        if number % 2:
            increment(x, one)
        return np.ptp((x + x).asnumpy()) + np.ptp(x.asnumpy())

    assert not np.any(repeatedly(work, 25))
    assert set(x.asnumpy()) == {25 * THREADS // 2}


def test_gradients_add_up():
    weight = mx.nd.ones(10_000)
    weight.attach_grad("add")

    def work(_):
        with autograd.record():
            loss = weight * 2
        loss.backward()

    repeatedly(work, 25)
    assert set(weight.grad.asnumpy()) == {2 * 25 * THREADS}


def test_a_block_never_runs_on_half_a_step():
    net = gluon.nn.HybridSequential()
    net.add(*(gluon.nn.Dense(1, in_units=1, use_bias=False) for _ in range(4)))
    net.initialize(mx.init.One())
    net.hybridize()
    trainer = gluon.Trainer(net.collect_params(), "sgd", {"learning_rate": 1, "wd": 2})
    x = mx.nd.ones((1, 1))

    def step(number):
        if not number:  # Each step negates all four weights.
            with autograd.record():
                loss = net(x) * 0
            loss.backward()
            trainer.step(1)
        return net(x).asscalar()

    assert np.all(np.equal(repeatedly(step), 1))


def test_a_metric_and_an_iterator_lose_nothing():
    metric, labels = mx.metric.Accuracy(), [mx.nd.ones(1)]
    data = mx.io.NDArrayIter(mx.nd.arange(50 * THREADS))

    def work(_):
        metric.update(labels, labels)
        return data.next().data[0].asscalar()

    assert sorted(np.ravel(repeatedly(work))) == list(range(50 * THREADS))
    assert metric.num_inst == 50 * THREADS


@pytest.mark.usefixtures("without_handover")
def test_unrelated_models_run_at_once_although_they_read_one_array():
    x, together = mx.nd.ones((1, 2)), threading.Barrier(2, timeout=10)

    class Meeting(mx.io.DataIter):
        def next(self):
            together.wait()
            return mx.io.DataBatch([x], pad=0)

    def predict(model):
        return lambda: model.predict(Meeting(1), num_batch=1).asscalar()

    def call(block):
        return lambda: block(x).asscalar()

    assert side_by_side(predict(doubler()), predict(doubler())) == [2, 2]
    blocks, init = [gluon.nn.HybridSequential() for _ in range(2)], mx.init.One()
    for block in blocks:
        block.add(gluon.nn.Dense(1), gluon.nn.HybridLambda(lambda _, y: (together.wait(), y)[1]))
        block.initialize(init)
    assert side_by_side(*map(call, blocks)) == [2, 2]


@pytest.mark.usefixtures("without_handover")
def test_a_hook_of_fit_can_hand_the_model_to_another_thread():
    net = mx.sym.FullyConnected(mx.sym.var("data"), num_hidden=2)
    model, seen = mx.mod.Module(mx.sym.SoftmaxOutput(net, name="softmax")), []

    def hook(progress):
        seen.append(in_another_thread(lambda: (len(model.get_params()[0]), progress.nbatch)))
        in_another_thread(progress.eval_metric.get)

    data = mx.io.NDArrayIter(mx.nd.ones((2, 1)), mx.nd.ones(2))
    model.fit(data, num_epoch=1, batch_end_callback=hook)
    assert seen == [(2, 0), (2, 1)]


@pytest.mark.usefixtures("impatient")
def test_an_updater_can_wait_for_a_thread_that_uses_its_store():
    def updater(key, pushed, stored):
        stored += in_another_thread(lambda: pushed + pulled(store, 1) + 1)

    store = store_with(updater)
    store.push(0, mx.nd.ones(1))
    assert pulled(store) == 2


@pytest.mark.usefixtures("impatient")
def test_an_updater_that_waits_for_another_push_gets_an_error():
    store = store_with(lambda *_: in_another_thread(lambda: store.push(1, mx.nd.ones(1))))
    with pytest.raises(mx.MXNetError, match=r"KVStore\.push.*may be waiting for this call"):
        store.push(0, mx.nd.ones(1))


@pytest.mark.usefixtures("without_handover")
def test_updaters_that_use_each_others_stores_go_on():
    together = threading.Barrier(2, timeout=10)

    def updater_using(other):
        def updater(key, pushed, stored):
            together.wait()
            stored += pushed + pulled(stores[other], 1)

        return updater

    stores = [store_with(updater_using(1)), store_with(updater_using(0))]
    side_by_side(*(lambda store=store: store.push(0, mx.nd.ones(1)) for store in stores))
    assert list(map(pulled, stores)) == [1, 1]
